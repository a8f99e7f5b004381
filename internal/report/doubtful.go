package report

import (
	"hash/maphash"
	"maps"
	"slices"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/classify/sideeffect"
)

// Doubtful groups by pattern the links and requests that were sent without the login, or not at all.
type Doubtful struct {
	SkipLinks bool // count only requests, since no link was to be followed

	rows rowsByName
	seen map[uint64]bool // by a hash of the URL, since the same links are on every page
	seed maphash.Seed
}

// NewDoubtful returns an empty Doubtful.
func NewDoubtful() *Doubtful {
	return &Doubtful{rows: rowsByName{}, seen: map[uint64]bool{}, seed: maphash.MakeSeed()}
}

// Add counts a page's problems.
func (d *Doubtful) Add(page *archive.Page) {
	const examples = 3
	for _, p := range page.Problems {
		if p.Pattern == "" || d.SkipLinks && p.Type == "link" {
			continue
		}
		example := sideeffect.WithoutTokens(p.URL)
		key := maphash.String(d.seed, example)
		if d.seen[key] {
			continue
		}
		d.seen[key] = true
		row := d.rows.at(clip(p.Pattern))
		row.URLs++
		if row.Reason == "" {
			row.Reason = clip(p.Reason)
		}
		if len(row.Examples) < examples {
			row.Examples = append(row.Examples, clip(example))
		}
	}
}

// Rows returns the patterns, those with the most URLs first.
func (d *Doubtful) Rows() []*Row { return slices.SortedFunc(maps.Values(d.rows), largerFirst) }
