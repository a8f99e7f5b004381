package report

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/crawl/frontier"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// A Row is one line of the statistics: a seed, a host, a status, a format, a trap or a cause of failure.
type Row struct {
	Name     string `json:"name"`
	Complete int    `json:"complete,omitempty"`
	Partial  int    `json:"partial,omitempty"`
	Blocked  int    `json:"blocked,omitempty"`
	Failed   int    `json:"failed,omitempty"`
	Skipped  int    `json:"skipped,omitempty"`
	Queued   int    `json:"queued,omitempty"`

	URLs     int      `json:"urls,omitempty"`  // fetched or, for a trap or variants, cut
	Bytes    int64    `json:"bytes,omitempty"` // as stored
	Examples []string `json:"examples,omitempty"`
	Reason   string   `json:"reason,omitempty"` // why a pattern of links is doubtful, and what was done; a failure in plain words
	Next     string   `json:"next,omitempty"`   // what to do about it

	Omission frontier.Omission `json:"why,omitempty"` // if a crawl has left the URLs out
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

// Incomplete counts the pages that are partial, blocked or failed.
func (r *Row) Incomplete() int { return r.Partial + r.Blocked + r.Failed }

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
	return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), b.URLs-a.URLs, b.Incomplete()-a.Incomplete(), cmp.Compare(a.Name, b.Name))
}

// statistics holds a collection's counts and sizes.
type statistics struct {
	dir                                string
	Total                              Row
	Revisits                           int
	Saved                              int64
	hosts, statuses, formats, failures rowsByName
	skipped                            rowsByName
	doubtful                           *Doubtful
	seed                               *card // the latest
	hasManySeeds                       bool
}

// Site returns the seed that names the collection, if it has just one.
func (s *statistics) Site() *card {
	if s.hasManySeeds {
		return nil
	}
	return s.seed
}

// Hosts returns the names of the first few hosts that have pages.
func (s *statistics) Hosts() string {
	const shown = 3
	var names []string
	for _, row := range slices.SortedFunc(maps.Values(s.hosts), largerFirst) {
		if row.Complete+row.Incomplete() > 0 {
			names = append(names, row.Name)
		}
	}
	if len(names) > shown {
		return strings.Join(names[:shown], ", ") + " and " + count(len(names)-shown, "other host")
	}
	return strings.Join(names, ", ")
}

func newStatistics(dir string) *statistics {
	return &statistics{
		dir: dir, Total: Row{Name: "all"}, hosts: rowsByName{}, statuses: rowsByName{}, formats: rowsByName{}, failures: rowsByName{},
		skipped: rowsByName{}, doubtful: NewDoubtful(),
	}
}

var (
	urlInReason   = regexp.MustCompile(`https?://\S*[^\s:,;]`)
	countInReason = regexp.MustCompile(` \(and \d+ more\)`)
)

// generalReason removes the URLs and counts from a reason, so that similar failures share a row.
func generalReason(reason string) string {
	return countInReason.ReplaceAllString(urlInReason.ReplaceAllString(reason, "a URL"), "")
}

func (s *statistics) addPage(p *archive.Page) {
	if p.Replaced {
		return
	}
	if p.Seed {
		s.hasManySeeds = s.hasManySeeds || s.seed != nil && s.seed.fullURL != p.URL
		s.seed = newCard(p)
	}
	s.Total.addPages(p.Outcome, 1)
	s.doubtful.Add(p)
	s.hosts.at(hostOf(p.URL)).addPages(p.Outcome, 1)
	switch p.Outcome {
	case archive.Complete:
	case archive.Skipped:
		advice := adviceOnSkipped(p)
		row := s.skipped.at(advice.What)
		row.URLs++
		row.Next = advice.Next
		row.addExample(p.URL)
	default:
		advice := AdviceOn(p)
		row := s.failures.at(generalReason(p.Reason))
		row.addPages(p.Outcome, 1)
		row.Reason, row.Next = advice.What, advice.Next
		row.addExample(p.URL)
	}
}

func (r *Row) addExample(url string) {
	const examples = 3
	if len(r.Examples) < examples {
		r.Examples = append(r.Examples, url)
	}
}

func (s *statistics) addRecords(ctx context.Context, collection *archive.Reader) (err error) {
	for e, err := range collection.Entries(ctx) {
		if err != nil {
			return err
		}
		if e.Type == "resource" {
			continue
		}
		if e.Type == "revisit" {
			s.Revisits++
		}
		if e.NotModified {
			e.Status = http.StatusNotModified
		}
		host := s.hosts.at(hostOf(e.URL))
		status := s.statuses.at(strconv.Itoa(e.Status))
		format := s.formats.at(cmp.Or(e.MIME, "unstated"))
		for _, row := range []*Row{&s.Total, host, status, format} {
			row.URLs++
			row.Bytes += e.Length
		}
	}
	s.Saved, err = collection.Saved(ctx)
	return err
}

// merge takes over what addRecords has put in other.
func (s *statistics) merge(other *statistics) {
	s.Total.URLs, s.Total.Bytes = other.Total.URLs, other.Total.Bytes
	s.Revisits, s.Saved = other.Revisits, other.Saved
	s.statuses, s.formats = other.statuses, other.formats
	for name, row := range other.hosts {
		s.hosts.at(name).URLs, s.hosts.at(name).Bytes = row.URLs, row.Bytes
	}
}

func hostOf(url string) string {
	if u, err := weburl.Parse(url); err == nil {
		return u.Authority()
	}
	return "unreadable"
}

// seeds streams, since there may be millions.
func (s *statistics) seeds(ctx context.Context, each func(*Row)) error {
	return frontier.SeedTotals(ctx, s.dir, func(seed frontier.SeedTotal) {
		row := &Row{Name: seed.URL, Queued: seed.Queued, Bytes: seed.Bytes}
		for outcome, pages := range seed.Outcomes {
			row.addPages(outcome, pages)
		}
		each(row)
	})
}

// cut returns the rows of the traps or the variants that list reads.
func (s *statistics) cut(list func(context.Context, string) ([]frontier.Trap, error)) func(context.Context, func(*Row)) error {
	return func(ctx context.Context, each func(*Row)) error {
		families, err := list(ctx, s.dir)
		for _, family := range families {
			each(&Row{Name: family.Pattern, URLs: family.Cut, Examples: family.Examples})
		}
		return err
	}
}

// HasDoubtful reports whether any link or request was in doubt.
func (s *statistics) HasDoubtful() bool { return len(s.doubtful.rows) > 0 }
