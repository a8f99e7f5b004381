// Package automode learns, during a crawl, which pages need the browser.
//
// A site's pages are grouped by their scripts. A hook is something in a page's markup that those scripts may act on.
// A page with a hook that is not yet proven harmless is a sample: it goes to the browser, and what the browser
// finds is compared with what the markup names. The other pages go classic, but for a spot check now and then.
package automode

import (
	"context"
	"fmt"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/copal-archive/copal/internal/format/extract"
)

const maxGroups = 5000

// A Router is safe for concurrent use.
type Router struct {
	mu     sync.Mutex
	groups *lru.Cache[string, *group]
}

// New returns a Router that knows nothing.
func New() *Router {
	groups, _ := lru.New[string, *group](maxGroups) // fails only for a size below 1
	return &Router{groups: groups}
}

// A Choice is the way of one page.
type Choice struct {
	Browser bool
	Reason  string
	Sample  *Sample // if set, it must be told what came of the page
}

// Choose routes a page. While samples that may prove its hooks are out, it waits for them, or for ctx.
func (r *Router) Choose(ctx context.Context, name string, shape *extract.Shape) Choice {
	r.mu.Lock()
	defer r.mu.Unlock()
	g := r.group(name)
	unproven := g.unproven(g.interests.hooksOf(shape))
	for g.awaitsProofOf(unproven) && ctx.Err() == nil {
		sampled := g.sampled
		r.mu.Unlock()
		select {
		case <-sampled:
		case <-ctx.Done():
		}
		r.mu.Lock()
		unproven = g.unproven(g.interests.hooksOf(shape))
	}
	var reason string
	switch {
	case g.dynamic:
		return Choice{Browser: true, Reason: "pages like it have needed the browser"}
	case len(unproven) > 0:
		reason = g.reasonToSample(unproven)
	case g.isCheckDue():
		reason = "it is a spot check of pages like it"
	default:
		g.noteClassic(g.interests.hooksOf(shape))
		return Choice{Reason: fmt.Sprintf("the browser added nothing to %d pages like it", g.agreed)}
	}
	g.countSampling(unproven, 1)
	return Choice{Browser: true, Reason: reason, Sample: &Sample{router: r, group: g, shape: shape, unproven: unproven}}
}

// Distrust sends all of a group's pages to the browser from now on.
func (r *Router) Distrust(name string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.group(name).dynamic = true
}

func (r *Router) group(name string) *group {
	g, ok := r.groups.Get(name)
	if !ok {
		g = newGroup()
		r.groups.Add(name, g)
	}
	return g
}

// A Sample is a page that went to the browser so as to be compared.
type Sample struct {
	router   *Router
	group    *group
	shape    *extract.Shape
	unproven []string
}

// Findings are what a sample showed in the browser.
type Findings struct {
	Additions []string // the resources and links that only the browser found
	Lookups   []string // the CSS selectors that its scripts looked for
	Whole     bool     // a page that did not load whole proves nothing harmless
}

// Report says whether the page could have gone classic, and whether the group's classic pages can no longer be trusted.
func (s *Sample) Report(found Findings) (simple, disproved bool) {
	s.router.mu.Lock()
	defer s.router.mu.Unlock()
	g := s.group
	g.countSampling(s.unproven, -1)
	close(g.sampled)
	g.sampled = make(chan struct{})

	g.interests.learn(s.shape, found)
	simple = g.weigh(g.interests.hooksOf(s.shape), found)
	disproved = !g.dynamic && g.hasManyOddPages()
	g.dynamic = g.dynamic || disproved
	return simple, disproved
}
