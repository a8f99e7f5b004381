// Package automode learns, during a crawl, which pages need the browser.
//
// A site's pages are grouped by their scripts. The first of a group are samples: they go to the browser,
// and what it finds is compared with what the markup names. Once two agree, the group goes classic, but for
// a sample now and then, and for any page with a hook that no agreeing sample had.
package automode

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
)

const (
	proof       = 2 // agreeing samples
	maxGroups   = 20_000
	maxShared   = 2000
	maxHooks    = 2000
	maxSuspects = 20
)

// sampleGaps are the classic pages between one sample and the next. The last gap repeats.
var sampleGaps = []int{24, 96, 256}

// A Router is safe for concurrent use.
type Router struct {
	mu     sync.Mutex
	groups *lru.Cache[string, *group]
}

type hooks = map[string]bool

type group struct {
	agreed, sampling int
	tried            bool // a sample has come back
	dynamic          bool // a page like the agreeing samples needed the browser
	safe             hooks
	shared           map[string]bool // what the browser has added to samples, and the archive so has
	suspects         []hooks         // of samples that needed the browser
	classic, checks  int             // pages since the last routine sample, and such samples
	sampled          chan struct{}   // closed, and replaced, when a sample comes back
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

// Choose routes a page. While the first samples of its group are out, it waits for them, or for ctx.
func (r *Router) Choose(ctx context.Context, name string, has hooks) Choice {
	r.mu.Lock()
	defer r.mu.Unlock()
	g := r.group(name)
	for g.agreed < proof && g.agreed+g.sampling >= proof && len(g.suspects) == 0 && !g.dynamic && ctx.Err() == nil {
		sampled := g.sampled
		r.mu.Unlock()
		select {
		case <-sampled:
		case <-ctx.Done():
		}
		r.mu.Lock()
	}
	sample := func(reason string) Choice {
		g.sampling++
		return Choice{true, reason, &Sample{r, g, has}}
	}
	switch novel := g.novel(has); {
	case g.dynamic:
		return Choice{Browser: true, Reason: "pages like it have needed the browser"}
	case g.agreed < proof && len(g.suspects) > 0:
		return sample("pages with its scripts have needed the browser")
	case g.agreed < proof:
		return sample("it is among the first with its scripts")
	case novel != "":
		return sample(fmt.Sprintf("no page that did without the browser had its %s", novel))
	case g.classic >= sampleGaps[min(g.checks, len(sampleGaps)-1)]:
		g.classic, g.checks = 0, g.checks+1
		return sample("it is a spot check of pages like it")
	}
	g.classic++
	return Choice{Reason: fmt.Sprintf("the browser added nothing to %d pages like it", g.agreed)}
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
		g = &group{safe: hooks{}, shared: map[string]bool{}, sampled: make(chan struct{})}
		r.groups.Add(name, g)
	}
	return g
}

// novel returns one of the hooks that no agreeing sample had, or "".
func (g *group) novel(has hooks) (first string) {
	for hook := range has {
		if !g.safe[hook] && (first == "" || hook < first) {
			first = hook
		}
	}
	return first
}

// A Sample is a page that went to the browser so as to be compared.
type Sample struct {
	router *Router
	group  *group
	hooks  hooks
}

// Report takes the resources and links that only the browser found. A page that did not load whole proves nothing.
// It says whether the page could have gone classic, and whether the group's classic pages can no longer be trusted.
func (s *Sample) Report(additions []string, whole bool) (simple, disproved bool) {
	s.router.mu.Lock()
	defer s.router.mu.Unlock()
	g := s.group
	g.sampling--
	close(g.sampled)
	g.sampled = make(chan struct{})

	own := slices.DeleteFunc(slices.Clone(additions), func(addition string) bool { return g.shared[addition] })
	for _, addition := range own[:min(len(own), maxShared-len(g.shared))] {
		g.shared[addition] = true
	}
	switch first := !g.tried; {
	case len(own) > 0 && first: // there is no telling yet what all pages share
	case len(own) > 0:
		g.suspects = append(g.suspects[max(0, len(g.suspects)-maxSuspects+1):], s.hooks)
	case whole:
		g.agreed++
		if len(g.safe) < maxHooks {
			maps.Copy(g.safe, s.hooks)
		}
	}
	g.tried = true
	if !g.dynamic && g.agreed >= proof && slices.ContainsFunc(g.suspects, func(has hooks) bool { return g.novel(has) == "" }) {
		g.dynamic = true
		return false, true
	}
	return whole && len(own) == 0, false
}
