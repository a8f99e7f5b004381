package frontier

import (
	"hash/maphash"

	"github.com/copal-archive/copal/internal/crawl/scope"
)

const maxRecent = 100_000

// recentLinks saves database lookups for the links that are on every page of a site.
type recentLinks struct {
	depths map[[2]uint64]int32 // by two hashes, so that no link is ever taken for another
	seeds  [2]maphash.Seed
	last   [2]uint64
}

type scopedLink struct {
	scope        scope.Scope
	link         string
	noNewContent bool
	visit        int
}

// add reports whether p may be the best path to link so far.
func (r *recentLinks) add(link string, p path) bool {
	if r.depths == nil {
		*r = recentLinks{depths: map[[2]uint64]int32{}, seeds: [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}}
	} else if len(r.depths) == maxRecent {
		clear(r.depths)
	}
	entry := scopedLink{p.scope, link, p.staleReferer != nil, p.visit}
	key := [2]uint64{maphash.Comparable(r.seeds[0], entry), maphash.Comparable(r.seeds[1], entry)}
	if depth, ok := r.depths[key]; ok && int(depth) <= p.depth {
		return false
	}
	r.depths[key] = int32(p.depth)
	r.last = key
	return true
}

// forgetLast has the link that was added last looked up again the next time.
func (r *recentLinks) forgetLast() { delete(r.depths, r.last) }
