package report

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/crawl/frontier"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// A Row is one line of the figures: a seed, a host, a status, a format, a trap or a cause of failure.
type Row struct {
	Name     string `json:"name"`
	Complete int    `json:"complete,omitempty"`
	Partial  int    `json:"partial,omitempty"`
	Blocked  int    `json:"blocked,omitempty"`
	Failed   int    `json:"failed,omitempty"`
	Skipped  int    `json:"skipped,omitempty"`
	Queued   int    `json:"queued,omitempty"`

	URLs     int      `json:"urls,omitempty"`  // fetched or, for a trap, cut
	Bytes    int64    `json:"bytes,omitempty"` // as stored
	Examples []string `json:"examples,omitempty"`
	Reason   string   `json:"reason,omitempty"` // why a pattern of links is doubtful, and what was done
}

func (r *Row) addPages(outcome archive.Outcome, pages int) {
	switch outcome {
	case archive.Complete:
		r.Complete += pages
	case archive.Partial:
		r.Partial += pages
	case archive.Blocked:
		r.Blocked += pages
	case archive.Failed:
		r.Failed += pages
	case archive.Skipped:
		r.Skipped += pages
	}
}

// Lacking counts the pages that did not end well.
func (r *Row) Lacking() int { return r.Partial + r.Blocked + r.Failed }

type rowsByName map[string]*Row

func (rows rowsByName) at(name string) *Row {
	if rows[name] == nil {
		rows[name] = &Row{Name: name}
	}
	return rows[name]
}

func (rows rowsByName) largestFirst(_ context.Context, each func(*Row)) error {
	for _, row := range slices.SortedFunc(maps.Values(rows), largerFirst) {
		each(row)
	}
	return nil
}

func largerFirst(a, b *Row) int {
	return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), b.URLs-a.URLs, b.Lacking()-a.Lacking(), cmp.Compare(a.Name, b.Name))
}

// A harvest is a collection's figures.
type harvest struct {
	dir                                string
	Total                              Row
	Revisits                           int
	Saved                              int64
	hosts, statuses, formats, failures rowsByName
	doubtful                           *Doubtful
}

func newHarvest(dir string) *harvest {
	return &harvest{
		dir: dir, Total: Row{Name: "all"}, hosts: rowsByName{}, statuses: rowsByName{}, formats: rowsByName{}, failures: rowsByName{},
		doubtful: NewDoubtful(),
	}
}

// particulars are what keeps like reasons apart.
var particulars = regexp.MustCompile(`https?://\S*[^\s:,;]| \(and \d+ more\)`)

func (h *harvest) addPage(p *archive.Page) {
	h.Total.addPages(p.Outcome, 1)
	h.doubtful.Add(p)
	h.hosts.at(hostOf(p.URL)).addPages(p.Outcome, 1)
	if p.Outcome == archive.Complete || p.Outcome == archive.Skipped {
		return
	}
	const examples = 3
	row := h.failures.at(particulars.ReplaceAllStringFunc(p.Reason, func(text string) string { return map[bool]string{true: "a URL"}[text[0] == 'h'] }))
	if row.addPages(p.Outcome, 1); len(row.Examples) < examples {
		row.Examples = append(row.Examples, p.URL)
	}
}

func (h *harvest) addRecords(ctx context.Context, collection *archive.Reader) (err error) {
	for e, err := range collection.Entries(ctx) {
		if err != nil {
			return err
		} else if e.Type == "resource" {
			continue
		} else if e.Type == "revisit" {
			h.Revisits++
		}
		if e.NotModified {
			e.Status = http.StatusNotModified
		}
		for _, row := range []*Row{&h.Total, h.hosts.at(hostOf(e.URL)), h.statuses.at(strconv.Itoa(e.Status)), h.formats.at(cmp.Or(e.MIME, "unstated"))} {
			row.URLs, row.Bytes = row.URLs+1, row.Bytes+e.Length
		}
	}
	h.Saved, err = collection.Saved(ctx)
	return err
}

// merge takes over what addRecords has put in another harvest.
func (h *harvest) merge(other *harvest) {
	h.Total.URLs, h.Total.Bytes, h.Revisits, h.Saved = other.Total.URLs, other.Total.Bytes, other.Revisits, other.Saved
	h.statuses, h.formats = other.statuses, other.formats
	for name, row := range other.hosts {
		h.hosts.at(name).URLs, h.hosts.at(name).Bytes = row.URLs, row.Bytes
	}
}

func hostOf(url string) string {
	if u, err := weburl.Parse(url); err == nil {
		return u.Authority()
	}
	return "unreadable"
}

// seeds streams, since there may be millions.
func (h *harvest) seeds(ctx context.Context, each func(*Row)) error {
	return frontier.SeedTotals(ctx, h.dir, func(seed frontier.SeedTotal) {
		row := &Row{Name: seed.URL, Queued: seed.Queued, Bytes: seed.Bytes}
		for outcome, pages := range seed.Outcomes {
			row.addPages(outcome, pages)
		}
		each(row)
	})
}

func (h *harvest) traps(ctx context.Context, each func(*Row)) error {
	traps, err := frontier.Traps(ctx, h.dir)
	for _, trap := range traps {
		each(&Row{Name: trap.Pattern, URLs: trap.Cut, Examples: trap.Examples})
	}
	return err
}

// HasDoubtful reports whether any link or request was in doubt.
func (h *harvest) HasDoubtful() bool { return len(h.doubtful.rows) > 0 }
