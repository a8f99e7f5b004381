package frontier

import "context"

// maxFacts bounds what is kept of one site, since every task carries it.
const maxFacts = 1000

// Facts returns what the site's pages have shown so far.
func (tx *Tx) Facts(ctx context.Context, site string) (facts []string, err error) {
	if tx.factCounts[site] == 0 {
		return nil, nil
	}
	add := func(fact string, _ int) { facts = append(facts, fact) }
	err = tx.queryCounts(context.WithoutCancel(ctx), add, `SELECT fact, 0 FROM frontier_facts WHERE site = ?`, site)
	return facts, err
}

// AddFacts adds to a site's facts.
func (tx *Tx) AddFacts(ctx context.Context, site string, facts []string) error {
	for _, fact := range facts {
		if tx.factCounts[site] >= maxFacts {
			return nil
		}
		result, err := tx.result(ctx, `INSERT OR IGNORE INTO frontier_facts VALUES (?, ?)`, site, fact)
		if err != nil {
			return err
		}
		added, _ := result.RowsAffected() // the driver always knows
		tx.factCounts[site] += int(added)
	}
	return nil
}
