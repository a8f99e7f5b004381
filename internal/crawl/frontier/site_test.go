package frontier

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/classify/novelty"
	"github.com/copal-archive/copal/internal/crawl/scope"
)

const origin = "http://a.test"

// A page is what a site in memory answers. A link that begins with ~ has rel=nofollow.
type page struct {
	text              string
	links             []string
	canonical         string
	noIndex, noFollow bool
	isSitemap         bool
}

// A site gives the page for a path and query, and false for one that it does not have.
type site func(target string) (page, bool)

func siteOf(pages map[string]page) site {
	return func(target string) (page, bool) {
		p, ok := pages[target]
		return p, ok
	}
}

// words returns a line of so many that no other name gives.
func words(count int, name string) string {
	var seed [32]byte
	copy(seed[:], name)
	random := rand.New(rand.NewChaCha8(seed))
	var line strings.Builder
	for range count {
		for range 7 {
			line.WriteByte(byte('a' + random.IntN(26)))
		}
		line.WriteByte(' ')
	}
	return line.String() + "\n"
}

// A simulation crawls a site through a real frontier and a real meter. Its pages end in a random order.
type simulation struct {
	dir     string
	options Options
	atOnce  int
	random  *rand.Rand

	meter    novelty.Meter
	captured []string // in order
}

func newSimulation(t *testing.T) *simulation {
	return &simulation{dir: t.TempDir(), atOnce: 4, random: rand.New(rand.NewPCG(1, 1))}
}

// crawl starts at the root, or resumes, and must come to an end.
func (s *simulation) crawl(t *testing.T, pages site) {
	t.Helper()
	const most = 5000
	queued := 0
	s.options.Depth, s.options.OnQueue = -1, func(_ string, change int) { queued += change }
	f, err := Open(t.Context(), s.dir, s.options)
	must(t, err)
	defer f.Close()
	must(t, f.AddSeeds(t.Context(), parsed(slices.Values([]string{origin + "/"})), scope.Host))
	must(t, f.Update(t.Context(), func(tx *Tx) error {
		var running []Lease
		for {
			for more := true; more; {
				more, err = tx.Follow(t.Context())
				must(t, err)
			}
			running = s.start(t, tx, running, &queued)
			if len(running) == 0 {
				return nil
			}
			if len(s.captured) > most {
				t.Fatalf("the crawl has not ended, and is at %s", running[0].URL)
			}
			next := s.random.IntN(len(running))
			must(t, tx.Finish(t.Context(), running[next], s.capture(running[next], pages)))
			running = slices.Delete(running, next, next+1)
		}
	}))
	if queued != 0 {
		t.Errorf("%d URLs are still announced", queued)
	}
}

func (s *simulation) start(t *testing.T, tx *Tx, running []Lease, queued *int) []Lease {
	for *queued > 0 && len(running) < s.atOnce {
		lease, err := tx.Lease(t.Context(), "a.test", 0, len(running) > 0)
		if errors.Is(err, ErrTooEarly) {
			break
		}
		if !errors.Is(err, ErrDropped) {
			must(t, err)
			running = append(running, lease)
		}
	}
	return running
}

func (s *simulation) capture(lease Lease, pages site) Result {
	s.captured = append(s.captured, lease.URL.Target)
	p, ok := pages(lease.URL.Target)
	count := s.meter.Measure(p.text, lease.URL.String())
	result := Result{
		Page: &archive.Page{Outcome: archive.Complete, Status: 200}, NoNewContent: count.New < MinNovelty,
		Evidence: Evidence{
			IsKnown: true, Own: count.Own, Words: count.All, Passage: count.Passage,
			NoIndex: p.noIndex, NoFollow: p.noFollow, IsSitemap: p.isSitemap,
		},
	}
	if !ok {
		result.Page.Status = 404
	}
	if p.canonical != "" {
		result.Evidence.Canonical = origin + p.canonical
	}
	for _, link := range p.links {
		link, noFollow := strings.CutPrefix(link, "~")
		result.Links = append(result.Links, origin+link)
		if noFollow {
			result.Evidence.NoFollowLinks = append(result.Evidence.NoFollowLinks, origin+link)
		}
	}
	return result
}

// count returns how many captured pages have part in their target.
func (s *simulation) count(part string) (pages int) {
	for _, target := range s.captured {
		if strings.Contains(target, part) {
			pages++
		}
	}
	return pages
}

func (s *simulation) wantAll(t *testing.T, targets []string) {
	t.Helper()
	missing := slices.DeleteFunc(slices.Clone(targets), func(target string) bool { return slices.Contains(s.captured, target) })
	if len(missing) > 0 {
		t.Errorf("%d pages were not captured, such as %s; variants: %v; traps: %v", len(missing), missing[0], s.variants(t), s.traps(t))
	}
}

func (s *simulation) variants(t *testing.T) []string { return s.cut(t, "variant") }
func (s *simulation) traps(t *testing.T) []string    { return s.cut(t, "cut") }

func (s *simulation) cut(t *testing.T, state string) (patterns []string) {
	t.Helper()
	families, err := cutFamilies(t.Context(), s.dir, state)
	must(t, err)
	for _, family := range families {
		patterns = append(patterns, strings.TrimPrefix(family.Pattern, "a.test"))
	}
	return patterns
}
