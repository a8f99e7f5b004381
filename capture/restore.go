package capture

import (
	"context"
	"slices"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/net/recorder"
)

// restore returns the result of a page that the collection has complete, with the links of its stored markup.
// It returns nil for any other, and for one that went to the browser, which finds more links than the markup has.
func (c *Capturer) restore(ctx context.Context, r Request) (*Result, error) {
	collection, err := archive.Read(c.collection.Dir())
	if err != nil {
		return nil, err
	}
	defer collection.Close()
	stored, err := latestPage(collection, r.URL)
	if err != nil || stored == nil || stored.Outcome != archive.Complete || stored.Route != string(Classic) || stored.Form != nil {
		return nil, err
	}
	r.ID, r.Robots = stored.ID, false
	p, err := c.newPageCapture(r, &archiveSource{ReplayRequest: ReplayRequest{Archive: collection, Page: stored}})
	if err != nil {
		return nil, err
	}
	if _, err := p.run(ctx, recorder.Page{Decide: p.guard.Decide}, p.followForms); err != nil || p.page.Outcome != archive.Complete {
		return nil, err
	}
	result := p.buildResult()
	result.Page, result.Fetches, result.Unasked = *stored, nil, true
	return result, nil
}

func latestPage(collection *archive.Reader, url string) (*archive.Page, error) {
	recordURL := "urn:pageinfo:" + url
	records, err := collection.Lookup(recordURL)
	for _, record := range slices.Backward(records) {
		if record.URL == recordURL {
			return collection.Page(record.PageID)
		}
	}
	return nil, err
}
