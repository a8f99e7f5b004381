package flash

import (
	"context"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/copal-archive/copal/internal/net/http1"
	"github.com/copal-archive/copal/internal/net/httpclient"
	"github.com/copal-archive/copal/internal/net/proxy"
	"github.com/copal-archive/copal/internal/net/recorder"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// PolicyPath is where a host says which movies may read from it.
const PolicyPath = "/crossdomain.xml"

var (
	grantedDomain = regexp.MustCompile(`(?is)<!--.*?-->|<allow-access-from\s[^>]*?\bdomain\s*=\s*["']([^"']*)`)
	// The plug-in showed and played these from any host.
	shownFreely = regexp.MustCompile(`(?i)^(image/(png|jpeg|gif)|audio/|video/|application/x-shockwave-flash)|` +
		`\.(swf|flv|f4v|mp3|mp4|jpe?g|png|gif)$`)
)

// serveAcrossOrigins lets Ruffle, which obeys CORS, load what the plug-in could under crossdomain.xml.
// Only what Chrome is shown changes.
func (s *Shim) serveAcrossOrigins(ctx context.Context, r *httpclient.Request, origin string) (*proxy.Reply, error) {
	grant := http1.Header{{Name: "Access-Control-Allow-Origin", Value: origin}}
	if r.Method == http.MethodOptions && s.policyAllows(ctx, r.URL, origin) {
		grant = grant.With("Access-Control-Allow-Headers", r.Header.Get("Access-Control-Request-Headers"))
		return &proxy.Reply{Status: http.StatusNoContent, Header: grant, Body: http.NoBody}, nil
	}
	reply, err := s.recording.Serve(ctx, r)
	if err != nil || reply.Hijack != nil || reply.Header.Get(grant[0].Name) != "" {
		return reply, err
	}
	isRedirect := reply.Header.Get("Location") != ""
	isShownFreely := shownFreely.MatchString(reply.Header.MediaType()) || shownFreely.MatchString(r.URL.Path())
	if s.policyAllows(ctx, r.URL, origin) || isRedirect || isShownFreely {
		reply.Header = slices.Concat(reply.Header, grant)
	}
	return reply, nil
}

// policyAllows fetches, and so archives, the policy of u's host.
func (s *Shim) policyAllows(ctx context.Context, u *weburl.URL, origin string) bool {
	location, err := u.Resolve(PolicyPath)
	if err != nil {
		return false
	}
	x := s.recording.Get(recorder.FetchRequest{URL: location, Kind: recorder.Data})
	if response, err := x.AwaitResponse(ctx); err != nil || response.Status != http.StatusOK {
		return false
	}
	body, err := x.Body(ctx)
	if err != nil {
		return false
	}
	defer body.Close()
	policy, _ := io.ReadAll(io.LimitReader(body, 1<<20)) // a part can only grant less
	host := ""
	if asker, err := weburl.Parse(origin); err == nil {
		host = asker.Host
	}
	grants := grantedDomain.FindAllStringSubmatch(strings.ToLower(string(policy)), -1)
	return slices.ContainsFunc(grants, func(match []string) bool {
		parent, wild := strings.CutPrefix(match[1], "*.")
		return match[1] == "*" || parent != "" && (host == parent || wild && strings.HasSuffix(host, "."+parent))
	})
}
