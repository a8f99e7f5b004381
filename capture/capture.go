package capture

import (
	"context"
	"errors"

	"github.com/copal-archive/copal/internal/net/recorder"
)

// Capture captures one page. Whatever goes wrong with the page is in the Result.
// An error means that ctx ended, that r.URL is none, or that no page can be captured.
func (c *Capturer) Capture(ctx context.Context, r Request) (*Result, error) {
	if c.collection == nil {
		return nil, errors.New("a capture needs a collection to go into")
	}
	if r.Probe != "" {
		return c.probe(ctx, r)
	}
	if r.Restore {
		if result, err := c.restore(ctx, r); result != nil || err != nil {
			return result, err
		}
	}
	p, err := c.newPageCapture(r, liveSource{c.collection})
	if err != nil {
		return nil, err
	}
	p.openFormLink()
	p.chooseIdentity()
	p.result.Resource = r.Expect == ExpectAlternate || r.Expect == ExpectNoPage // until it answers otherwise
	defer p.reportSample()                                                      // other pages wait for it, also if this one is abandoned
	_, err = p.run(ctx, recorder.Page{Decide: p.guard.Decide},
		p.identifyResource, p.readRepository, p.readLinksAhead, p.route, p.readChoices, p.render,
		p.checkSession, p.followForms, p.findSitemaps)
	if err != nil {
		return nil, err
	}
	p.reportSample()
	if p.isPage() && !p.unchanged {
		if err := p.keepTexts(); err != nil {
			return nil, err
		}
	}
	result := p.buildResult()
	if r.OnFetched != nil {
		r.OnFetched(result)
	}
	if !p.isPage() && !result.Broken || result.Unchanged {
		return result, c.collection.Sync()
	}
	return result, c.collection.WritePage(&result.Page)
}
