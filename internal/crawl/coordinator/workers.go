package coordinator

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"sync/atomic"
	"time"

	"github.com/copal-archive/copal/internal/cluster"
	"github.com/copal-archive/copal/internal/crawl/frontier"
	"github.com/copal-archive/copal/queue"
)

// maxMisses is at how many roll calls in a row something may go unclaimed. A claim takes a beat to appear.
const maxMisses = 4

// workers is what a coordinator knows of other machines.
type workers struct {
	run   string
	count int
	tasks map[string]*errand // by id
	files map[string]int     // that pages are held for, with their misses

	adopted  map[string]bool // a page's result may come after its file's receipt
	warned   map[string]time.Time
	flush    atomic.Bool
	flushNow chan struct{}
}

// An errand is a task that has been sent to the workers.
type errand struct {
	queue.Task
	misses int
}

func newWorkers() *workers {
	return &workers{
		tasks: map[string]*errand{}, files: map[string]int{}, adopted: map[string]bool{}, warned: map[string]time.Time{},
		flushNow: make(chan struct{}, 1),
	}
}

// summon posts the crawl's order, and returns a function that keeps it up until ctx ends.
func (c *coordinator) summon(ctx context.Context, redis *queue.Redis) (keepUp func() error, err error) {
	order, board := *c.cfg.Order, redis.Registry(cluster.CrawlBoard)
	c.workers.run = rand.Text()
	if order.Options.Archive.Store, err = c.collection.Store(); err != nil {
		return nil, err
	}
	order.Run = c.workers.run
	post := func() error {
		order.Flush = c.workers.flush.Load()
		notice, err := json.Marshal(order)
		if err != nil {
			return err
		}
		return board.Post(ctx, c.queueName(), notice, cluster.Lifetime)
	}
	return func() error {
		for {
			select {
			case <-time.After(cluster.Beat):
			case <-c.workers.flushNow:
			case <-ctx.Done():
				board.Remove(context.WithoutCancel(ctx), c.queueName())
				return nil
			}
			if err := post(); err != nil && ctx.Err() == nil {
				return err
			}
		}
	}, post()
}

func (w *workers) askToFlush(flush bool) {
	if flush = flush && len(w.files) > 0; w.flush.Swap(flush) != flush {
		select {
		case w.flushNow <- struct{}{}:
		default:
		}
	}
}

// callRoll counts the workers' slots, and takes back the tasks and the files that none of them claims.
func (r overRedis) callRoll(ctx context.Context) error {
	c, q := r.coordinator, r.queue
	if c.cfg.Order == nil {
		return nil
	}
	claimed, err := c.readClaims(ctx, r.redis)
	if err != nil {
		return err
	}
	var tasks, files []string
	for id, e := range c.workers.tasks {
		if claimed[cluster.TaskClaim(c.queueName(), id)] {
			e.misses = 0
		} else if c.draining && q.Withdraw(e.Task) {
			tasks = append(tasks, id)
		} else if e.misses++; e.misses > 1 && q.IsWaiting(e.Task) {
			e.misses = 0
		} else if e.misses >= maxMisses {
			tasks = append(tasks, id)
		}
	}
	for file := range c.workers.files {
		if c.workers.files[file]++; claimed[file] {
			c.workers.files[file] = 0
		} else if c.workers.files[file] >= maxMisses {
			files = append(files, file)
		}
	}
	if len(tasks)+len(files) == 0 {
		return nil
	}
	return c.takeBack(ctx, tasks, files)
}

func (c *coordinator) readClaims(ctx context.Context, redis *queue.Redis) (claimed map[string]bool, err error) {
	notices, strangers, err := redis.Registry(cluster.WorkerBoard).All(ctx)
	for name, why := range strangers {
		c.warn("a worker is refused", name+": "+why.Error())
	}
	claimed, c.workers.count, c.hosts.slots = map[string]bool{}, 0, c.cfg.Concurrency
	for _, notice := range notices {
		var claims cluster.Claims
		_ = json.Unmarshal(notice, &claims) // what it does not say, it does not have
		for _, held := range claims.Held {
			claimed[held] = true
		}
		slots := claims.Slots[c.cfg.Order.Options.Mode]
		c.workers.count, c.hosts.slots = c.workers.count+min(slots, 1), c.hosts.slots+slots
	}
	return claimed, err
}

func (c *coordinator) takeBack(ctx context.Context, tasks, files []string) (err error) {
	var shipped map[string]bool
	if len(files) > 0 {
		if shipped, err = c.collection.AdoptAll(ctx); err != nil { // the files may well be there
			c.warn("the store cannot be read", err.Error())
			files = nil
		}
	}
	lost := 0
	err = c.frontier.Update(ctx, func(tx *frontier.Tx) (err error) {
		for _, id := range tasks {
			err = errors.Join(err, tx.Release(ctx, c.running[id], false))
			c.end(id)
		}
		for _, file := range files {
			if delete(c.workers.files, file); shipped[file] {
				err = errors.Join(err, tx.MarkUploaded(ctx, file))
				continue
			}
			pages, forfeitErr := tx.RequeueLost(ctx, file)
			lost, err = lost+pages, errors.Join(err, forfeitErr)
		}
		return err
	})
	if lost > 0 || len(tasks) > 0 && !c.draining {
		c.cfg.Log.WarnContext(ctx, "a worker is lost, and its pages are taken again", "running", len(tasks), "unshipped", lost)
	}
	return err
}

// adopt indexes the files that receipts tell of, and returns the other results.
func (c *coordinator) adopt(ctx context.Context, results []arrival) (replies []arrival, files []string) {
	for _, result := range results {
		if result.reply != nil {
			replies = append(replies, result)
		} else if file, err := c.collection.Adopt(ctx, result.raw.Payload); err != nil { // then it goes unclaimed, and is looked for
			c.warn("a worker's file could not be adopted", err.Error())
		} else {
			files, c.workers.adopted[file] = append(files, file), true
			delete(c.workers.files, file)
		}
	}
	return replies, files
}

// warn says one thing no more than once a minute.
func (c *coordinator) warn(what, why string) {
	if time.Since(c.workers.warned[what]) > time.Minute {
		c.workers.warned[what] = time.Now()
		c.cfg.Log.Warn(what, "reason", why)
	}
}
