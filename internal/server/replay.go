package server

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/copal-archive/copal/internal/replay/viewer"
	"github.com/copal-archive/copal/internal/server/desk"
)

const (
	linkLifetime   = 5 * time.Minute
	replayLifetime = 12 * time.Hour
)

// tickets let a token's bearer into replay, where archived scripts run and so the token itself must not go.
type tickets struct{ key []byte }

func newTickets() tickets { return tickets{[]byte(rand.Text())} }

func (t tickets) sign(claim string) string {
	mac := hmac.New(sha256.New, t.key)
	mac.Write([]byte(claim))
	return fmt.Sprintf("%s.%x", claim, mac.Sum(nil))
}

func (t tickets) issue(tokenID string, lifetime time.Duration) string {
	return t.sign(fmt.Sprint(tokenID, ".", time.Now().Add(lifetime).Unix()))
}

// holder returns the id of a good ticket's token, or "".
func (t tickets) holder(ticket string) string {
	id, rest, _ := strings.Cut(ticket, ".")
	expiry, _, _ := strings.Cut(rest, ".")
	if until, _ := strconv.ParseInt(expiry, 10, 64); time.Now().Unix() > until || !hmac.Equal([]byte(ticket), []byte(t.sign(id+"."+expiry))) {
		return ""
	}
	return id
}

// A link is where a page is replayed.
type link struct {
	URL string `json:"url" doc:"For a browser to open within five minutes."`
}

func (c *Console) replayLink(ctx context.Context, in desk.Ref) (*link, error) {
	if err := viewer.Ready(); err != nil {
		return nil, desk.Problemf(http.StatusServiceUnavailable, "On the server, %v.", err)
	}
	page, key, err := c.desk.PackForReplay(ctx, in)
	if err != nil {
		return nil, err
	}
	target := url.Values{"url": {page.URL}, "ts": {strings.Replace(page.Time.Format("20060102150405.000"), ".", "", 1)}}
	return &link{fmt.Sprintf("%s/enter/%s?ticket=%s#%s", c.far, key, c.tickets.issue(bearerOf(ctx).ID, linkLifetime), target.Encode())}, nil
}

// Replay serves the viewer.
func (c *Console) Replay() http.Handler {
	holder := func(r *http.Request, ticket string) *desk.Token {
		return c.desk.Token(r.Context(), c.tickets.holder(ticket))
	}
	refuse := func(w http.ResponseWriter, status int) {
		http.Error(w, "This replay has expired, or is not open to you. Open the page again from the console at "+c.own.String(), status)
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /enter/{key}", func(w http.ResponseWriter, r *http.Request) {
		bearer := holder(r, r.FormValue("ticket"))
		if bearer == nil {
			refuse(w, http.StatusUnauthorized)
			return
		}
		setCookie(w, c.cookieName("replay"), c.tickets.issue(bearer.ID, replayLifetime), c.far)
		http.Redirect(w, r, "/view/"+url.PathEscape(r.PathValue("key"))+"/", http.StatusSeeOther)
	})
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		if !slices.ContainsFunc(r.CookiesNamed(c.cookieName("replay")), func(cookie *http.Cookie) bool { return holder(r, cookie.Value) != nil }) {
			refuse(w, http.StatusUnauthorized)
			return
		}
		key, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/view/"), "/")
		viewer, err := viewer.New(c.desk.Packed(key))
		if err != nil {
			refuse(w, http.StatusNotFound)
			return
		}
		http.StripPrefix("/view/"+key, viewer).ServeHTTP(w, r)
	})
	return viewer.WithoutRebinding(mux, c.far.Hostname())
}
