package frontier

import (
	"context"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/copal-archive/copal/internal/classify/sitefacts"
)

// maxFactSites is how many sites' facts are kept in memory.
const maxFactSites = 1000

func (tx *Tx) loadFactSites(ctx context.Context) error {
	tx.hasFacts = map[string]bool{}
	tx.factSets, _ = lru.New[string, *sitefacts.Set](maxFactSites) // fails only for a size below 1
	return tx.queryCounts(ctx, func(site string, _ int) { tx.hasFacts[site] = true }, `SELECT DISTINCT site, 0 FROM frontier_facts`)
}

// Facts returns what the site's pages have shown so far. The caller must not change it.
func (tx *Tx) Facts(ctx context.Context, site string) ([]string, error) {
	if !tx.hasFacts[site] {
		return nil, nil
	}
	set, err := tx.factSet(ctx, site)
	if err != nil {
		return nil, err
	}
	return set.List(), nil
}

// AddFacts adds to a site's facts, and deletes those that the new ones replace.
func (tx *Tx) AddFacts(ctx context.Context, site string, facts []string) error {
	if len(facts) == 0 {
		return nil
	}
	set, err := tx.factSet(ctx, site)
	if err != nil {
		return err
	}
	tx.hasFacts[site] = true
	added, removed := set.Add(facts)
	for _, fact := range added {
		if err := tx.exec(ctx, `INSERT OR IGNORE INTO frontier_facts VALUES (?, ?)`, site, fact); err != nil {
			return err
		}
	}
	for _, fact := range removed {
		if err := tx.exec(ctx, `DELETE FROM frontier_facts WHERE site = ? AND fact = ?`, site, fact); err != nil {
			return err
		}
	}
	return nil
}

func (tx *Tx) factSet(ctx context.Context, site string) (*sitefacts.Set, error) {
	if set, ok := tx.factSets.Get(site); ok {
		return set, nil
	}
	var stored []string
	add := func(fact string, _ int) { stored = append(stored, fact) }
	if err := tx.queryCounts(context.WithoutCancel(ctx), add, `SELECT fact, 0 FROM frontier_facts WHERE site = ?`, site); err != nil {
		return nil, err
	}
	set := new(sitefacts.Set)
	set.Add(stored)
	tx.factSets.Add(site, set)
	return set, nil
}
