// Package novelty measures how much of a page's text a crawl has not seen before.
package novelty

import (
	"sync"

	"github.com/copal-archive/copal/internal/storage/bloom"
)

const (
	filterWords = 1 << 20 // of 64 bits: 8 MiB a generation
	capacity    = 4 << 20 // runs of words in a generation, at under 1 false hit in 100
)

// MinOwn is the least Count.Own of a page with content.
const MinOwn = 5

// A Meter remembers the runs of three words that it has been shown lately. Its zero value is ready, and safe for concurrent use.
type Meter struct {
	mu                sync.Mutex
	current, previous *bloom.Filter // two generations; each is nil until it is needed
	added             int           // to current
}

// A Count is of the runs of words in one text.
type Count struct {
	All int
	New int
	// Own leaves out the new runs that cross from one line to the next, which putting old lines in a new order makes.
	// A new line that is too short for a run counts as one.
	Own int
	// Passage is the most new runs in a row within one line: a paragraph has many, and a row of a table few.
	Passage int
}

// Measure counts the runs of words in the text of the page at url, and remembers them.
func (m *Meter) Measure(text, url string) Count {
	runs := runsOf(text, url)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.add(mix(hash(url)))
	return runs.count(m.add)
}

// Restates reports whether a page's text has next to nothing that other pages did not have. It remembers nothing.
// It is false for a page that has been measured before, since the words may be its own.
func (m *Meter) Restates(text, url string) bool {
	runs := runsOf(text, url)
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.isNew(mix(hash(url))) && runs.count(m.isNew).Own < MinOwn
}

func (m *Meter) isNew(run uint64) bool {
	return (m.current == nil || !m.current.Has(run)) && (m.previous == nil || !m.previous.Has(run))
}

func (m *Meter) add(run uint64) (isNew bool) {
	if m.current == nil {
		m.current = bloom.New(filterWords)
	} else if m.added == capacity {
		m.previous, m.current = m.current, bloom.New(filterWords)
		m.added = 0
	}
	if !m.current.Add(run) {
		return false
	}
	m.added++
	return m.previous == nil || !m.previous.Has(run)
}
