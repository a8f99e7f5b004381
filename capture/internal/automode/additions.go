package automode

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"

	"github.com/copal-archive/copal/capture/internal/resources"
	"github.com/copal-archive/copal/internal/classify/trackers"
	"github.com/copal-archive/copal/internal/net/recorder"
	"github.com/copal-archive/copal/internal/net/weburl"
	"github.com/copal-archive/copal/internal/replay/lookup"
)

// Additions returns what the browser found on a sample page that reading its responses would not have.
func Additions(f *resources.Fetcher) []string {
	named := f.Named
	var additions []string
	for _, x := range f.Recording.Exchanges(0) {
		state, u := x.State(), x.Request.URL
		switch {
		case state.Response == nil || state.Response.Status >= http.StatusBadRequest:
		case state.Kind == recorder.Beacon || trackers.Match(u):
		case state.Response.Location() != "":
			if next, err := u.Resolve(state.Response.Location()); err == nil && (state.Own || named[u.String()]) {
				named[next.String()] = true
			}
		case !x.Request.Repeatable():
			body := sha256.New()
			_, _ = io.Copy(body, x.Request.BodyReader()) // it has been read once
			additions = append(additions, fmt.Sprintf("%s %x", u, body.Sum(nil)))
		case !named[u.String()] && (!state.Own || f.ReasonFor(x).InBrowserOnly) && u.String() != f.Favicon:
			additions = append(additions, lookup.FuzzyKey(u.String()))
		}
	}
	for _, link := range f.AllLinks() {
		if u, err := weburl.Parse(link); !named[link] && err == nil && u.Site() == f.Main.Request.URL.Site() {
			additions = append(additions, "link "+link) // those to other sites are mostly for sharing the page
		}
	}
	return additions
}
