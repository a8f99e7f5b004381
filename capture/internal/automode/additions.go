package automode

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"

	"github.com/copal-archive/copal/capture/internal/resources"
	"github.com/copal-archive/copal/capture/internal/yield"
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
		case yield.IsTracking(x, f.Main.Request.URL) || isCounter(x):
		case state.Response.Location() != "":
			if next, err := u.Resolve(state.Response.Location()); err == nil && (state.Own || named[u.String()]) {
				named[next.String()] = true
			}
		case !x.Request.Repeatable():
			body := sha256.New()
			_, _ = io.Copy(body, x.Request.BodyReader()) // it has been read once
			additions = append(additions, fmt.Sprintf("%s %x", u, body.Sum(nil)))
		case !named[u.String()] && (!state.Own || f.ReasonFor(x).InBrowserOnly) && u.String() != f.Favicon:
			additions = append(additions, prefixOf(state)+lookup.FuzzyKey(u.String()))
		}
	}
	return append(additions, addedLinks(f)...)
}

// codePrefix marks an addition that is a part of the site's software, and no content.
const codePrefix = "code "

func prefixOf(state recorder.State) string {
	switch state.Kind {
	case recorder.Script, recorder.Style, recorder.Font:
		return codePrefix
	default:
		return ""
	}
}

// isCounter reports whether a request was only there to be counted, or to hear that there is no news.
func isCounter(x *recorder.Exchange) bool {
	const pixelSize = 50 // bytes
	state := x.State()
	isPixel := state.Response.Header.MediaType() == "image/gif" && !state.Shared && x.Received() < pixelSize
	return isPixel || state.Response.Status == http.StatusNoContent || state.Response.Status == http.StatusNotModified
}

// addedLinks leaves out those to other sites, which are mostly for sharing the page, and those to the page itself.
func addedLinks(f *resources.Fetcher) (additions []string) {
	page := f.Main.Request.URL
	for _, link := range f.AllLinks() {
		if f.Named[link] || link == page.String() || link == f.URL.String() {
			continue
		}
		if u, err := weburl.Parse(link); err == nil && u.Site() == page.Site() {
			additions = append(additions, "link "+link)
		}
	}
	return additions
}
