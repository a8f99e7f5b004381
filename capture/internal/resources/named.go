package resources

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/copal-archive/copal/internal/format/extract"
	"github.com/copal-archive/copal/internal/net/recorder"
)

// earlyKinds are what a page is drawn with. Media and linked files wait for FollowUp: they are
// large enough to slow the page, and what its players ask for decides which are wanted.
var earlyKinds = []extract.Kind{extract.Style, extract.Script, extract.Font, extract.Image, extract.Icon}

// FetchNamed starts to fetch what the documents and style sheets that have come so far name, and does not wait.
// It is for a page that is still in the browser, so that these files never wait behind the behaviors.
func (f *Fetcher) FetchNamed() {
	for _, document := range f.rendered {
		f.followEarly(document, Reason{Referer: f.Main.Request.URL, InBrowserOnly: true})
	}
	for _, x := range f.Recording.Exchanges(0) {
		state, why := x.State(), f.reasons[x]
		isReadable := state.Entry != nil && state.Failure == nil && state.Response.Status == http.StatusOK
		if f.readEarly[x] || !isReadable || why.Need == Auxiliary || x != f.Main && state.Kind != recorder.Style {
			continue
		}
		if f.readEarly == nil {
			f.readEarly = map[*recorder.Exchange]bool{}
		}
		f.readEarly[x] = true
		document := f.Parse(f.ctx, x)
		why.Referer, why.encoding = x.Request.URL, cmp.Or(document.Encoding, why.encoding)
		f.followEarly(document, why)
	}
}

func (f *Fetcher) followEarly(document *extract.Document, from Reason) {
	early := &extract.Document{}
	for _, ref := range document.Refs {
		if slices.Contains(earlyKinds, ref.Kind) {
			early.Refs = append(early.Refs, ref)
		}
	}
	f.follow(early, from)
}
