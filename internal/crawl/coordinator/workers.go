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
	order, board := *c.cfg.Cluster, redis.Registry(cluster.CrawlRegistry)
	c.workers.run = rand.Text()
	if order.Options.Archive.Store, err = c.collection.Store(); err != nil {
		return nil, err
	}
	order.RunID = c.workers.run
	post := func() error {
		order.Flush = c.workers.flush.Load()
		notice, err := json.Marshal(order)
		if err != nil {
			return err
		}
		return board.Post(ctx, c.queueName(), notice, cluster.HeartbeatTimeout)
	}
	return func() error {
		for {
			select {
			case <-time.After(cluster.HeartbeatInterval):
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

// checkWorkers counts the workers' slots, and takes back the tasks and the files that none of them claims.
func (r redisDispatcher) checkWorkers(ctx context.Context) error {
	c, q := r.coordinator, r.queue
	if c.cfg.Cluster == nil {
		return nil
	}
	claimed, err := c.readClaims(ctx, r.redis)
	if err != nil {
		return err
	}
	var tasks, files []string
	for id, e := range c.workers.tasks {
		if claimed[cluster.TaskKey(c.queueName(), id)] {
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
	return c.reclaim(ctx, tasks, files)
}

func (c *coordinator) readClaims(ctx context.Context, redis *queue.Redis) (claimed map[string]bool, err error) {
	notices, strangers, err := redis.Registry(cluster.WorkerRegistry).All(ctx)
	for name, why := range strangers {
		c.warn("a worker is refused", name+": "+why.Error())
	}
	claimed, c.workers.count = map[string]bool{}, 0
	c.hosts.SetSlots(c.cfg.Concurrency)
	for _, notice := range notices {
		var claims cluster.Heartbeat
		_ = json.Unmarshal(notice, &claims) // what it does not say, it does not have
		for _, held := range claims.Held {
			claimed[held] = true
		}
		slots := claims.Slots[c.cfg.Cluster.Options.Mode]
		c.workers.count += min(slots, 1)
		c.hosts.SetSlots(c.hosts.Slots() + slots)
	}
	return claimed, err
}

func (c *coordinator) reclaim(ctx context.Context, tasks, files []string) (err error) {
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
			c.endLease(id)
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
func (c *coordinator) adopt(ctx context.Context, results []taskResult) (replies []taskResult, files []string) {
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
