package lookup

import (
	"cmp"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/net/formurl"
	"github.com/copal-archive/copal/internal/net/httpclient"
	"github.com/copal-archive/copal/internal/net/surt"
)

const formType = "application/x-www-form-urlencoded"

// A lookupKey is a request as the index knows it.
type lookupKey struct {
	method, url, body string
	upgrade           bool // to a WebSocket
}

func (p *PageReplay) keyOf(r *httpclient.Request) lookupKey {
	q := lookupKey{method: r.Method, url: r.URL.String(), upgrade: r.Upgrades()}
	if action, body, namesPost := formurl.Split(r.URL); namesPost && r.Method == http.MethodGet {
		if p.page.Form != nil && p.page.URL == q.url {
			body = p.page.Form.Body
		}
		return lookupKey{method: http.MethodPost, url: action.String(), body: surt.BodyQuery(formType, []byte(body))}
	}
	if r.Repeatable() {
		return q
	}
	body, _ := io.ReadAll(r.BodyReader()) // a part matches nothing
	q.body = surt.BodyQuery(r.Header.Get("Content-Type"), body)
	return q
}

// filter filters the captures of q's URL. A WebSocket may share that with a page.
func (q lookupKey) filter(entries []archive.Entry) []archive.Entry {
	isSocket := func(e archive.Entry) bool { return e.Status == http.StatusSwitchingProtocols }
	wantsSocket := q.upgrade && slices.ContainsFunc(entries, isSocket)
	return slices.DeleteFunc(entries, func(e archive.Entry) bool {
		method := cmp.Or(e.Method, http.MethodGet)
		return e.Status == http.StatusNotModified || isSocket(e) != wantsSocket ||
			q.upgrade && !wantsSocket && e.PageID == "" || // other tools keep no handshakes
			method != q.method && (q.method != http.MethodHead || method != http.MethodGet)
	})
}

// fuzzy returns the key without what differs each time that a page asks it.
func (q lookupKey) fuzzy() string {
	path, query, _ := strings.Cut(surt.Key(q.url), "?")
	parameters := strings.FieldsFunc(query+"&"+strings.ToLower(q.body), func(r rune) bool { return r == '&' })
	return q.method + " " + path + "?" + strings.Join(slices.DeleteFunc(parameters, isBuster), "&")
}

// FuzzyKey returns a text that is the same for URLs which differ only in their cache busters.
func FuzzyKey(url string) string { return lookupKey{url: url}.fuzzy() }
