package jobs

import (
	"slices"
	"sync"
)

// A ChangeLog remembers which jobs have changed lately, for the API's stream of events. Its zero value is ready to use.
type ChangeLog struct {
	mu     sync.Mutex
	recent []string // job ids, oldest first
	total  int64
}

// Add notes that a job has changed.
func (c *ChangeLog) Add(id string) {
	const kept = 1000
	c.mu.Lock()
	defer c.mu.Unlock()
	c.recent = append(c.recent[max(0, len(c.recent)-kept):], id)
	c.total++
}

// Since returns the jobs that have changed since a position, and the position to continue from.
func (c *ChangeLog) Since(position int64) (ids []string, next int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	ids = slices.Clone(c.recent[max(0, len(c.recent)-int(c.total-position)):])
	slices.Sort(ids)
	return slices.Compact(ids), c.total
}
