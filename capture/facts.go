package capture

import (
	"slices"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
)

const (
	factSites    = 10_000
	factsPerSite = 1000
)

// A factCache holds what pages have shown of their sites, for the captures that no crawl hands it to.
type factCache struct {
	mu     sync.Mutex
	bySite *lru.Cache[string, []string]
}

func newFactCache() *factCache {
	bySite, _ := lru.New[string, []string](factSites) // fails only for a size below 1
	return &factCache{bySite: bySite}
}

func (c *factCache) of(site string) []string {
	facts, _ := c.bySite.Get(site)
	return facts
}

func (c *factCache) add(site string, learned []string) {
	if len(learned) == 0 {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	facts := slices.Clone(c.of(site))
	for _, fact := range learned {
		if len(facts) < factsPerSite && !slices.Contains(facts, fact) {
			facts = append(facts, fact)
		}
	}
	c.bySite.Add(site, facts)
}

// knownFacts returns those of the page's site. Some may come twice.
func (j *job) knownFacts() []string {
	return slices.Concat(j.request.Facts, j.facts.of(j.url.Site()))
}
