// Package formurl writes the POST of a form as a URL, so that its result can be queued and recorded as a page.
package formurl

import (
	"bytes"
	"compress/flate"
	"encoding/base64"
	"fmt"
	"io"
	"strings"

	"github.com/copal-archive/copal/internal/net/weburl"
)

const (
	// postMark is how replay tools write a POST as a URL: the body follows it.
	postMark = "__wb_method=POST&"
	linkMark = postMark + "__form="

	// indexedBody is how much of a body the indexes of replay tools hold.
	indexedBody = 4096
	maxPayload  = 16 << 20
)

// A Post is one way of sending a form.
type Post struct {
	Action *weburl.URL
	ID     string // the same for all posts that lead to the same result
	Kind   string // the same for all uses of one control, such as "Next"
	List   string // names the list that the result is a page of
	Label  string // of the control, on one line
	Body   string // URL-encoded
}

// Name returns the URL of the result's page, which tells it from all others.
func (p Post) Name() string { return withQuery(p.Action, linkMark+p.ID) }

// Link returns the Name with all the rest in its fragment, which is no part of a URL's identity in a crawl.
// A page's own links lose their fragments, so no page can forge one.
func (p Post) Link() string {
	var packed bytes.Buffer
	w, _ := flate.NewWriter(&packed, flate.BestSpeed) // fails only for an unknown level
	fmt.Fprint(w, strings.Join([]string{p.Kind, p.List, p.Label, p.Body}, "\n"))
	_ = w.Close() // a buffer takes everything
	return p.Name() + "#" + base64.RawURLEncoding.EncodeToString(packed.Bytes())
}

// IsLink reports whether u has the form of a Post's Link.
func IsLink(u *weburl.URL) bool {
	return strings.Contains(u.Query(), linkMark) && u.WithFragment() != u.String()
}

// ParseLink is the reverse of Link.
func ParseLink(u *weburl.URL) (Post, bool) {
	action, id, ok := cut(u, linkMark)
	if !ok {
		return Post{}, false
	}
	_, fragment, _ := strings.Cut(u.WithFragment(), "#")
	packed := base64.NewDecoder(base64.RawURLEncoding, strings.NewReader(fragment))
	payload, err := io.ReadAll(io.LimitReader(flate.NewReader(packed), maxPayload))
	parts := strings.Split(string(payload), "\n")
	if err != nil || len(payload) == maxPayload || len(parts) != 4 {
		return Post{}, false
	}
	return Post{Action: action, ID: id, Kind: parts[0], List: parts[1], Label: parts[2], Body: parts[3]}, true
}

// WithoutPayload returns the Name of a Post's link, and any other URL as it is.
func WithoutPayload(link string) string {
	if name, _, _ := strings.Cut(link, "#"); strings.Contains(name, linkMark) {
		return name
	}
	return link
}

// QueryOfName returns what stands for the body in a Name, to the tools that take a URL with a POST in it for one.
func QueryOfName(name string) string {
	_, query, _ := strings.Cut(name, postMark)
	return query
}

// IndexedBody returns as much of the body as replay tools look a request up by.
func (p Post) IndexedBody() string { return p.Body[:min(len(p.Body), indexedBody)] }

// MayBeCut reports whether the Body may be only an IndexedBody.
func (p Post) MayBeCut() bool { return len(p.Body) == indexedBody }

// Join writes a POST as replay tools do.
func Join(action *weburl.URL, body string) string { return withQuery(action, postMark+body) }

// Split is the reverse of Join.
func Split(u *weburl.URL) (action *weburl.URL, body string, ok bool) { return cut(u, postMark) }

func withQuery(u *weburl.URL, query string) string {
	if strings.Contains(u.Target, "?") {
		return u.String() + "&" + query
	}
	return u.String() + "?" + query
}

func cut(u *weburl.URL, mark string) (action *weburl.URL, rest string, ok bool) {
	before, rest, ok := strings.Cut(u.String(), mark)
	if !ok {
		return nil, "", false
	}
	action, err := weburl.Parse(before[:len(before)-1])
	return action, rest, err == nil
}
