package facts

import (
	"github.com/copal-archive/copal/behaviors"
	"github.com/copal-archive/copal/internal/net/recorder"
	"github.com/copal-archive/copal/internal/replay/lookup"
)

// Novelty implements behaviors.Memory.
func (c *Controls) Novelty() behaviors.Novelty {
	var all, data []string
	isNovel, showsPicture := false, false
	for _, x := range c.recording.Exchanges(c.counted) {
		state, url := x.State(), lookup.WithoutCacheBusters(x.Request.URL.String())
		if state.Own || state.Kind == recorder.Beacon || state.Decision.HoldBack || isEmpty(x) {
			continue
		}
		isNovel = isNovel || state.Entry == nil || !state.Shared && state.Entry.Type != "revisit"
		showsPicture = showsPicture || state.Kind == recorder.Image || state.Kind == recorder.Media
		all = append(all, url)
		if state.Kind == recorder.Data {
			data = append(data, url)
		}
	}
	if c.standing.IsMinor() {
		return behaviors.Novelty{Novel: isNovel, Known: !isNovel && len(data) > 0}
	}
	// That other pages have the data is not enough: a viewer may have loaded a picture ahead, and never have shown it.
	hasSameData := c.cache.addRequests("data", data)
	hasSameRequests := c.cache.addRequests("all", all)
	return behaviors.Novelty{Novel: isNovel, Known: !isNovel && hasSameData, Repeated: !isNovel && hasSameRequests && !showsPicture}
}

// isEmpty reports whether a response has no body, as that of a poll for news has.
func isEmpty(x *recorder.Exchange) bool {
	response := x.State().Response
	return response != nil && response.Framing(x.Request.Method) == 0
}
