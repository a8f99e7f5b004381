package qa

import (
	"cmp"
	"errors"
	"iter"
	"regexp"
	"strings"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/format/extract"
)

// selectPages returns the pages to check, and counts them in the summary.
func (r *run) selectPages() (iter.Seq2[*archive.Page, error], error) {
	all, total, err := r.allPages()
	if err != nil {
		return nil, err
	}
	if r.Sample > 0 && r.Sample < total {
		all, total = sampleCandidates(all, total)
	}
	wanted := min(cmp.Or(r.Sample, total), total)
	r.summary.Of = wanted
	return func(yield func(*archive.Page, error) bool) {
		position := 0
		for page, err := range all {
			position++
			if !inSample(position, wanted, total) {
				continue
			}
			if err == nil && (page.Outcome == archive.Skipped || page.Replaced && r.Pages == nil) {
				r.updateSummary(func(s *Summary) { s.Of-- })
			} else if !yield(page, err) {
				return
			}
		}
	}, nil
}

// sampleCandidates leaves out what would waste a place in a sample, unless there is nothing else.
func sampleCandidates(all iter.Seq2[*archive.Page, error], total int) (iter.Seq2[*archive.Page, error], int) {
	candidates := func(yield func(*archive.Page, error) bool) {
		for page, err := range all {
			if isCandidate(page, err) && !yield(page, err) {
				return
			}
		}
	}
	count := 0
	for page, err := range all {
		if isCandidate(page, err) {
			count++
		}
	}
	if count == 0 {
		return all, total
	}
	return candidates, count
}

// isCandidate keeps a page that could not be read, so that the error is reported.
func isCandidate(page *archive.Page, readErr error) bool {
	return readErr != nil || page.Outcome != archive.Skipped && !page.Replaced && !isAlternate(page)
}

var dataType = regexp.MustCompile(`[/+](json|xml|oembed)$`)

// isAlternate reports whether a page is a feed or an API's response that nobody asked for, as older collections list them.
func isAlternate(page *archive.Page) bool {
	return !page.Seed && dataType.MatchString(page.MIME) && !extract.IsPage(page.MIME, nil) && !strings.HasPrefix(page.MIME, "image/")
}

// inSample chooses wanted of total positions, evenly spaced. Positions start at 1.
func inSample(position, wanted, total int) bool {
	return wanted >= total || position*wanted/total != (position-1)*wanted/total
}

// allPages returns the pages that the Config names, or else those of the archive.
func (r *run) allPages() (pages iter.Seq2[*archive.Page, error], total int, err error) {
	if r.URLs != nil {
		if r.Pages, err = r.pagesOfURLs(); err != nil {
			return nil, 0, err
		}
	}
	if r.Pages == nil {
		total, err = r.Archive.PageCount()
		return r.Archive.Pages(), total, err
	}
	return func(yield func(*archive.Page, error) bool) {
		for _, page := range r.Pages {
			if !yield(page, nil) {
				return
			}
		}
	}, len(r.Pages), nil
}

// pagesOfURLs returns the latest page of each URL, since a replay needs its date, seed and resources.
// For a URL that has no page record, it makes a page whose ID is the URL.
func (r *run) pagesOfURLs() (pages []*archive.Page, err error) {
	latest := map[string]*archive.Page{}
	for _, url := range r.URLs {
		if latest[url] != nil {
			continue
		}
		entries, err := r.Archive.Lookup(url)
		if err != nil {
			return nil, err
		}
		page := &archive.Page{ID: url, URL: url, Time: time.Now()}
		if len(entries) > 0 {
			page.Time = entries[len(entries)-1].Time
		}
		latest[url] = page
		pages = append(pages, page)
	}
	for page, err := range r.Archive.Pages() {
		if errors.Is(err, archive.ErrStore) {
			return nil, err
		}
		if err == nil && latest[page.URL] != nil && page.Outcome != archive.Skipped { // a damaged record counts as none
			*latest[page.URL] = *page
		}
	}
	return pages, nil
}
