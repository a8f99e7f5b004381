package report

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/crawl/frontier"
	"github.com/copal-archive/copal/internal/crawl/scope"
	"github.com/copal-archive/copal/internal/net/weburl"
)

const (
	maxForecastPatterns = 5000 // that are counted apart; later ones count for their host
	maxShown            = 40   // hosts, and patterns of each
	maxExamples         = 3
)

// A Forecast is what a test crawl shows of the real one.
type Forecast struct {
	Total    PageCounts      `json:"total"`
	Hosts    []*HostForecast `json:"hosts"`               // those with the most pages
	HeldBack []*Row          `json:"held_back,omitempty"` // what a rule or a doubt has kept Copal from asking for, and what failed
}

// PageCounts count the pages that a test has found, by what came of them.
type PageCounts struct {
	Tried    int `json:"tried"`    // and captured
	Queued   int `json:"queued"`   // the real crawl would go on with these, and with all that they lead to
	Missed   int `json:"missed"`   // dead, forbidden, blocked or failed
	Cut      int `json:"cut"`      // as a trap, or as variants
	Excluded int `json:"excluded"` // by a pattern
}

// A HostForecast is what would be taken from one host.
type HostForecast struct {
	Host string `json:"host"`
	PageCounts
	Files    int                `json:"files"`              // that the tried pages have loaded from it
	Patterns []*PatternForecast `json:"patterns,omitempty"` // those with the most pages
}

// A PatternForecast is what would be taken of the pages with similar URLs.
type PatternForecast struct {
	Pattern string `json:"pattern"`
	Regexp  string `json:"regexp"` // that excludes them
	PageCounts
	Others   int      `json:"others,omitempty"` // the pages of other patterns that it excludes too
	Examples []string `json:"examples"`
}

// All counts the pages of every kind.
func (c PageCounts) All() int { return c.Tried + c.Queued + c.Missed + c.Cut + c.Excluded }

func (c *PageCounts) add(page frontier.Found) {
	switch {
	case page.Outcome.HasPage():
		c.Tried++
	case page.Outcome != "":
		c.Missed++
	case page.Omission == frontier.StillQueued:
		c.Queued++
	case page.Omission == frontier.Excluded:
		c.Excluded++
	default:
		c.Cut++
	}
}

type forecaster struct {
	Forecast
	hosts    map[string]*HostForecast
	patterns map[string]*PatternForecast
}

// ForecastFrom reads the test crawl in dir.
func ForecastFrom(ctx context.Context, dir string) (*Forecast, error) {
	f := forecaster{hosts: map[string]*HostForecast{}, patterns: map[string]*PatternForecast{}}
	if err := frontier.EachFound(ctx, dir, f.addFound); err != nil {
		return nil, err
	}
	if err := f.addRecords(dir); err != nil {
		return nil, err
	}
	f.Hosts = slices.SortedFunc(maps.Values(f.hosts), func(a, b *HostForecast) int {
		return cmp.Or(b.All()-a.All(), b.Files-a.Files, cmp.Compare(a.Host, b.Host))
	})
	f.Hosts = f.Hosts[:min(len(f.Hosts), maxShown)]
	for _, host := range f.Hosts {
		slices.SortStableFunc(host.Patterns, func(a, b *PatternForecast) int { return b.All() - a.All() })
		shown := host.Patterns[:min(len(host.Patterns), maxShown)]
		for _, pattern := range shown {
			if err := pattern.countOthers(host.Patterns); err != nil {
				return nil, err
			}
		}
		host.Patterns = shown
	}
	return &f.Forecast, nil
}

// countOthers finds those below the pattern, as /en/news/* is below /en/*.
func (p *PatternForecast) countOthers(all []*PatternForecast) error {
	excludes, err := regexp.Compile(p.Regexp)
	if err != nil {
		return err
	}
	for _, other := range all {
		if other != p && slices.ContainsFunc(other.Examples, excludes.MatchString) {
			p.Others += other.All()
		}
	}
	return nil
}

func (f *forecaster) hostOf(u *weburl.URL) *HostForecast {
	name := scope.HostOf(u)
	if f.hosts[name] == nil {
		f.hosts[name] = &HostForecast{Host: name}
	}
	return f.hosts[name]
}

func (f *forecaster) addFound(page frontier.Found) error {
	u, err := weburl.Parse(page.URL)
	if err != nil {
		return err
	}
	host, name := f.hostOf(u), frontier.PatternOf(u)
	f.Total.add(page)
	host.add(page)
	if f.patterns[name] == nil && len(f.patterns) < maxForecastPatterns {
		f.patterns[name] = &PatternForecast{Pattern: name, Regexp: frontier.RegexpOf(name)}
		host.Patterns = append(host.Patterns, f.patterns[name])
	}
	if pattern := f.patterns[name]; pattern != nil {
		pattern.add(page)
		pattern.Examples = withExample(pattern.Examples, page.URL)
	}
	return nil
}

func withExample(examples []string, url string) []string {
	if len(examples) == maxExamples {
		return examples
	}
	return append(examples, clip(url))
}

// addRecords takes in what the pages have loaded, and why some were missed.
func (f *forecaster) addRecords(dir string) error {
	collection, err := archive.Read(dir)
	if err != nil {
		return err
	}
	defer collection.Close()
	doubtful := NewDoubtful()
	for page, err := range collection.Pages() {
		if err != nil {
			return err
		}
		doubtful.Add(page)
		for url, resource := range page.Resources {
			if u, err := weburl.Parse(url); err == nil && !resource.Shared && url != page.URL {
				f.hostOf(u).Files++
			}
		}
		if page.Outcome == archive.Skipped {
			f.addMissed(adviceOnSkipped(page), page)
		} else if page.Outcome.LacksPage() {
			f.addMissed(AdviceOn(page), page)
		}
	}
	rows := doubtful.Rows()
	f.HeldBack = append(f.HeldBack, rows[:min(len(rows), maxShown)]...)
	return nil
}

func (f *forecaster) addMissed(why Advice, page *archive.Page) {
	i := slices.IndexFunc(f.HeldBack, func(row *Row) bool { return row.Name == why.What })
	if i < 0 {
		i = len(f.HeldBack)
		f.HeldBack = append(f.HeldBack, &Row{Name: why.What})
	}
	f.HeldBack[i].URLs++
	f.HeldBack[i].Examples = withExample(f.HeldBack[i].Examples, page.URL)
}
