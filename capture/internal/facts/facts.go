// Package facts remembers what pages have shown of their sites, such as which controls they share and which change a preference.
package facts

import (
	"hash/maphash"
	"slices"
	"strings"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/copal-archive/copal/internal/classify/sitefacts"
)

const (
	maxSites   = 2000
	maxActions = 20_000
)

var requestsSeed = maphash.MakeSeed()

// A Cache holds what pages have shown of their sites, for the captures that no crawl hands it to.
type Cache struct {
	mu     sync.Mutex
	bySite *lru.Cache[string, *sitefacts.Set]

	actions *lru.Cache[uint64, struct{}] // a hash of the requests that each one made
}

// NewCache returns an empty one.
func NewCache() *Cache {
	bySite, _ := lru.New[string, *sitefacts.Set](maxSites) // fails only for a size below 1
	actions, _ := lru.New[uint64, struct{}](maxActions)
	return &Cache{bySite: bySite, actions: actions}
}

// addRequests takes in the URLs of some kind that one action asked for, and reports whether an earlier one asked for just the same.
func (c *Cache) addRequests(kind string, urls []string) (repeated bool) {
	if len(urls) == 0 {
		return false
	}
	all := kind + strings.Join(slices.Compact(slices.Sorted(slices.Values(urls))), "\n")
	repeated, _ = c.actions.ContainsOrAdd(maphash.String(requestsSeed, all), struct{}{})
	return repeated
}

// Of returns a site's facts. The caller must not change them.
func (c *Cache) Of(site string) []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	if set, ok := c.bySite.Get(site); ok {
		return set.List()
	}
	return nil
}

// Add takes in what a page has shown.
func (c *Cache) Add(site string, learned []string) {
	if len(learned) == 0 {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	set, ok := c.bySite.Get(site)
	if !ok {
		set = new(sitefacts.Set)
		c.bySite.Add(site, set)
	}
	set.Add(learned)
}
