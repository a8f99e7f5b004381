package catalog

import (
	"context"
	"path/filepath"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/crawl/coordinator"
	"github.com/copal-archive/copal/internal/crawl/scope"
)

const (
	maxOpen  = 32
	openFor  = time.Minute // after which a file that was lost, or restored, is noticed
	maxUsers = 4           // of one collection at a time, since each needs a connection to its database
)

// A collection is opened by its first user, and closed after its last.
type collection struct {
	*archive.Reader
	canon scope.Canon

	open   func() error
	opened time.Time
	users  sync.WaitGroup
	turns  chan struct{}
}

// openCollections keeps those open that were used last.
type openCollections struct {
	dir     string
	mu      sync.Mutex
	byID    *lru.Cache[string, *collection]
	closing sync.WaitGroup
}

func newOpenCollections(dir string) *openCollections {
	o := &openCollections{dir: dir}
	o.byID, _ = lru.NewWithEvict(maxOpen, func(_ string, c *collection) { o.closing.Go(c.close) }) // fails only for a size below 1
	return o
}

func (c *collection) close() {
	c.users.Wait()
	if c.Reader != nil {
		_ = c.Close() // nothing was written
	}
}

func (o *openCollections) use(id string, do func(*collection) error) error {
	c := o.acquire(id)
	defer c.users.Done()
	if err := c.open(); err != nil {
		o.forget(id)
		return err
	}
	c.turns <- struct{}{}
	defer func() { <-c.turns }()
	return do(c)
}

func (o *openCollections) acquire(id string) *collection {
	o.mu.Lock()
	defer o.mu.Unlock()
	c, isOpen := o.byID.Get(id)
	if !isOpen || time.Since(c.opened) > openFor {
		o.byID.Remove(id)
		c = newCollection(filepath.Join(o.dir, id))
		o.byID.Add(id, c)
	}
	c.users.Add(1)
	return c
}

func newCollection(dir string) *collection {
	c := &collection{opened: time.Now(), turns: make(chan struct{}, maxUsers)}
	c.open = sync.OnceValue(func() (err error) {
		if rules, err := coordinator.StoredRules(context.Background(), dir); err == nil { // a single page has none
			c.canon = rules.Canon
		}
		c.Reader, err = archive.Read(dir)
		return err
	})
	return c
}

func (o *openCollections) forget(id string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.byID.Remove(id)
}

func (o *openCollections) closeAll() {
	o.mu.Lock()
	o.byID.Purge()
	o.mu.Unlock()
	o.closing.Wait()
}
