package capture

import (
	"context"
	"slices"
	"strings"

	"github.com/copal-archive/copal/behaviors"
	"github.com/copal-archive/copal/internal/classify/sitefacts"
	"github.com/copal-archive/copal/internal/net/recorder"
)

// indexedFact says that some of a site's pages may be indexed, so that noindex on another one means something.
const indexedFact = "has-indexed-pages"

func (r *rendering) standing() behaviors.Standing {
	isNoIndex := r.rendered.markup != nil && r.rendered.markup.Robots.NoIndex
	if !isNoIndex {
		r.result.Learned = append(r.result.Learned, indexedFact)
	}
	switch {
	case r.request.Seed || r.request.Referer == "":
		return behaviors.SeedPage
	case !isNoIndex || !slices.Contains(r.knownFacts(), indexedFact):
		return behaviors.LaterPage
	case r.restatesOthers():
		return behaviors.VariantPage
	}
	return behaviors.MinorPage
}

// restatesOthers reports whether the page, as it has loaded, has no text, picture or data of its own.
func (r *rendering) restatesOthers() bool {
	isOwn := func(x *recorder.Exchange) bool {
		state := x.State()
		if state.Entry == nil || state.Shared || x == r.main {
			return false
		}
		isData := state.Kind == recorder.Data && state.Entry.Type == "response" && x.Received() > 0
		return isData || isContent(x, r.main)
	}
	return !slices.ContainsFunc(r.recording.Exchanges(0), isOwn) && r.novelty.Restates(r.page.Title+"\n"+r.text, r.url.String())
}

// explore tries the page's controls, but for those that the site's other pages have shown to be shared.
func (r *rendering) explore(ctx context.Context) error {
	if !r.source.isLive() {
		return r.explorer.Explore(ctx)
	}
	target := strings.TrimPrefix(r.url.String(), r.url.Origin())
	standing := r.standing()
	triesAll := sitefacts.IsSpotCheck(target) && !standing.IsMinor() || r.request.Urgent
	siteFacts := r.knownFacts() // read only now, since other pages may have ended meanwhile
	controls := r.facts.NewControls(siteFacts, r.recording, standing, triesAll)
	r.explorer.Remember(controls)
	err := r.explorer.Explore(ctx)

	if standing.IsMinor() {
		return err
	}
	finished := err == nil && len(r.explorer.Report().Limits) == 0
	learned, revoked := controls.Learn(sitefacts.Page{URL: r.url.String(), Title: r.page.Title}, r.supervisor.Describe, finished)
	r.result.Learned = append(r.result.Learned, learned...)
	if revoked > 0 {
		r.options.Log.WarnContext(ctx, "a control that earlier pages skipped as shared does something else here", "url", r.page.URL)
		r.log.Note("A control that other pages have skipped as shared did something else here. Later pages try it again.")
	}
	return err
}
