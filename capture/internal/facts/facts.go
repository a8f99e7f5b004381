// Package facts remembers what pages have shown of their sites, such as which controls change a preference.
package facts

import (
	"slices"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
)

const (
	maxSites   = 10_000
	maxPerSite = 1000
)

// A Cache holds what pages have shown of their sites, for the captures that no crawl hands it to.
type Cache struct {
	mu     sync.Mutex
	bySite *lru.Cache[string, []string]
}

// NewCache returns an empty one.
func NewCache() *Cache {
	bySite, _ := lru.New[string, []string](maxSites) // fails only for a size below 1
	return &Cache{bySite: bySite}
}

// Of returns a site's facts.
func (c *Cache) Of(site string) []string {
	facts, _ := c.bySite.Get(site)
	return facts
}

// Add takes in what a page has shown.
func (c *Cache) Add(site string, learned []string) {
	if len(learned) == 0 {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	facts := slices.Clone(c.Of(site))
	for _, fact := range learned {
		if len(facts) < maxPerSite && !slices.Contains(facts, fact) {
			facts = append(facts, fact)
		}
	}
	c.bySite.Add(site, facts)
}
