package lookup

import (
	"slices"
	"strings"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/net/httpclient"
)

const maxVariants = 12 // that are read for one request

var (
	// ofTheBrowser are the fields in which a reader's browser differs from the capture's, whatever the page asks for.
	ofTheBrowser = []string{"*", "accept-encoding", "accept-language", "user-agent", "cookie", "origin", "referer", "host", "authorization"}
	// undeclared are those by which servers choose a type without saying so in Vary.
	undeclared = []string{"accept", "x-requested-with"}
)

// variantFor returns best, unless it was captured for another kind of request and one of the others for r's kind.
func (p *PageReplay) variantFor(r *httpclient.Request, best *Response, others []archive.Entry) (*Response, error) {
	if strings.HasPrefix(best.Entry.MIME, "image/") { // any format will do
		return best, nil
	}
	fields := slices.DeleteFunc(best.HTTP.Header.Tokens("Vary"), func(name string) bool {
		return slices.Contains(ofTheBrowser, name) || strings.HasPrefix(name, "sec-")
	})
	others = slices.DeleteFunc(slices.Clone(others), func(e archive.Entry) bool {
		isVariant := e.MIME != best.Entry.MIME || len(fields) > 0 && e.Digest != best.Entry.Digest && p.isOwn(e)
		return !isVariant || e.Status != best.Entry.Status || p.page.Rejects(e)
	})
	if slices.ContainsFunc(others, func(e archive.Entry) bool { return e.MIME != best.Entry.MIME }) {
		fields = append(fields, undeclared...)
	}
	if len(others) == 0 {
		return best, nil
	}
	fewest := p.differences(r, best.Entry, fields)
	for _, other := range others[:min(len(others), maxVariants)] {
		if fewest == 0 {
			break
		}
		count := p.differences(r, other, fields)
		if count >= fewest {
			continue
		}
		response, err := p.open(other)
		if err != nil {
			return nil, err
		}
		if response != nil {
			best, fewest = response, count
		}
	}
	return best, nil
}

// differences counts the fields in which r is not like the request that e answered. With no record of that, e's type must tell.
func (p *PageReplay) differences(r *httpclient.Request, e archive.Entry, fields []string) (count int) {
	then, _ := p.reader.RequestHeader(e) // one that cannot be read is like none
	if then == nil && firstChoice(r.Header.Get("Accept")) == e.MIME {
		return 0
	} else if then == nil {
		return 1
	}
	for _, name := range fields {
		now, was := r.Header.Get(name), then.Get(name)
		if name == "accept" {
			now, was = firstChoice(now), firstChoice(was)
		}
		if now != was {
			count++
		}
	}
	return count
}

// firstChoice returns the first type in an Accept field. The rest differs between browsers.
func firstChoice(accept string) string {
	first, _, _ := strings.Cut(accept, ",")
	first, _, _ = strings.Cut(first, ";")
	return strings.TrimSpace(first)
}
