package lookup

import (
	"strings"

	"github.com/copal-archive/copal/internal/net/httpclient"
)

const (
	largestPixel    = 70 // bytes
	maxCounterTries = 3
)

// IsCounter reports whether the page's capture shows that r's path only takes reports: it answered with nothing, or with a pixel.
// A report differs on every visit, so no archive has the one that a replay sends.
func (p *PageReplay) IsCounter(r *httpclient.Request) bool {
	path, tried := r.URL.Origin()+r.URL.Path(), 0
	for url := range p.page.Resources {
		if held, _, _ := strings.Cut(url, "?"); held != path || url == r.URL.String() && r.Repeatable() {
			continue
		}
		if !p.hasNoContent(url) {
			return false
		}
		tried++
		if tried == maxCounterTries {
			break
		}
	}
	return tried > 0
}

func (p *PageReplay) hasNoContent(url string) bool {
	entries, _ := p.reader.Lookup(url) // with none, there is no evidence
	for _, e := range entries {
		if e.URL != url || e.Status/100 != 2 {
			continue
		}
		response, _ := p.open(e)
		return response != nil && (response.size() == 0 || e.MIME == "image/gif" && response.size() <= largestPixel)
	}
	return false
}
