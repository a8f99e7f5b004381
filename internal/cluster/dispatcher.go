package cluster

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"iter"
	"sync/atomic"
	"time"

	"github.com/copal-archive/copal/capture"
	"github.com/copal-archive/copal/queue"
)

// A Dispatcher is the coordinator's end of one connection to Redis: it sends tasks over asynq, and receives results.
// Results, WorkLocally, ServeLookups and KeepConfigPublished each run in a goroutine of their own.
type Dispatcher struct {
	redis  *queue.Redis
	queue  *queue.Queue
	crawl  string // the name of its queue
	leases *Leases

	config       CrawlConfig // zero until it is published
	flush        atomic.Bool
	flushChanged chan struct{}
}

// OpenDispatcher makes the crawl's queue, and drops whatever an earlier run left in it.
func OpenDispatcher(ctx context.Context, redis *queue.Redis, crawl string, leases *Leases) (*Dispatcher, error) {
	q, err := redis.Open(ctx, crawl)
	if err != nil {
		return nil, err
	}
	return &Dispatcher{redis: redis, queue: q, crawl: crawl, leases: leases, flushChanged: make(chan struct{}, 1)}, nil
}

// PublishConfig begins a new run, which workers on other machines can join. Call it once, before Send.
func (d *Dispatcher) PublishConfig(ctx context.Context, config CrawlConfig) error {
	d.config = config
	d.config.RunID = rand.Text()
	if config.HasBlockLists {
		lists, _ := json.Marshal(config.BlockLists) // names and bytes always encode
		if err := d.redis.Registry(blockListRegistry).Post(ctx, d.crawl, lists, 0); err != nil {
			return err
		}
	}
	return d.postConfig(ctx)
}

// blockListRegistry has entries that do not expire. The crawl's next run replaces one that a kill has left.
const blockListRegistry = "block-lists"

// KeepConfigPublished renews the config until ctx ends, and then removes it.
func (d *Dispatcher) KeepConfigPublished(ctx context.Context) error {
	for {
		select {
		case <-time.After(HeartbeatInterval):
		case <-d.flushChanged:
		case <-ctx.Done():
			d.redis.Registry(CrawlRegistry).Remove(context.WithoutCancel(ctx), d.crawl)
			d.redis.Registry(blockListRegistry).Remove(context.WithoutCancel(ctx), d.crawl)
			return nil
		}
		if err := d.postConfig(ctx); err != nil && ctx.Err() == nil {
			return err
		}
	}
}

func (d *Dispatcher) postConfig(ctx context.Context) error {
	config := d.config
	config.Flush = d.flush.Load()
	entry, err := json.Marshal(config)
	if err != nil {
		return err
	}
	return d.redis.Registry(CrawlRegistry).Post(ctx, d.crawl, entry, HeartbeatTimeout)
}

// SetFlush asks the workers to upload their files at once, or stops asking.
func (d *Dispatcher) SetFlush(flush bool) {
	if d.flush.Swap(flush) == flush {
		return
	}
	select {
	case d.flushChanged <- struct{}{}:
	default:
	}
}

// ServeLookups answers the workers' deduplication lookups until ctx ends.
func (d *Dispatcher) ServeLookups(ctx context.Context, lookup func(request []byte) []byte) {
	d.queue.ServeCalls(ctx, lookup)
}

// WorkLocally runs the tasks of the crawl's own queue in this process, until ctx ends or a capture fails.
func (d *Dispatcher) WorkLocally(
	ctx context.Context, concurrency int, capturePage func(context.Context, capture.Request) (*capture.Result, error),
) error {
	return d.redis.Work(ctx, d.crawl, concurrency, Handler(func(ctx context.Context, _ queue.Task, task Task) (Reply, error) {
		result, err := capturePage(ctx, task.Request)
		if err != nil {
			return Reply{}, err
		}
		return Reply{Result: *result}, nil
	}))
}

// An Assignment is a page to be sent.
type Assignment struct {
	ID        string
	QueueName string // of a shared queue; "" for the crawl's own
	Request   capture.Request
}

// Send puts the pages on their queues.
func (d *Dispatcher) Send(ctx context.Context, pages ...Assignment) error {
	messages := make([]queue.Task, len(pages))
	for i, page := range pages {
		payload, err := json.Marshal(Task{Request: page.Request, Cookies: page.Request.Cookies, RunID: d.config.RunID})
		if err != nil {
			return fmt.Errorf("writing the task for %s: %w", page.Request.URL, err)
		}
		messages[i] = queue.Task{ID: page.ID, Lane: page.QueueName, Payload: payload}
	}
	return d.queue.Send(ctx, messages...)
}

// Results yields results in batches, until ctx ends or it has yielded an error.
func (d *Dispatcher) Results(ctx context.Context) iter.Seq2[[]Result, error] {
	return func(yield func([]Result, error) bool) {
		for messages, err := range d.queue.Results(ctx) {
			if err != nil {
				yield(nil, err)
				return
			}
			results, err := decodeResults(messages)
			if !yield(results, err) || err != nil {
				return
			}
		}
	}
}

// Ack lets Redis forget results. Call it once they are stored.
func (d *Dispatcher) Ack(ctx context.Context, results ...Result) error {
	messages := make([]queue.Result, len(results))
	for i, result := range results {
		messages[i] = result.message
	}
	return d.queue.Ack(ctx, messages...)
}

// Unacknowledged returns the results that have not been passed to Ack. A coordinator that stops collects them last.
func (d *Dispatcher) Unacknowledged(ctx context.Context) ([]Result, error) {
	messages, err := d.queue.Unacknowledged(ctx)
	if err != nil {
		return nil, err
	}
	return decodeResults(messages)
}

// CancelPending removes from the shared queues the tasks that no worker has started.
func (d *Dispatcher) CancelPending() error {
	for _, task := range d.leases.tasks {
		if _, err := d.queue.Cancel(task.Task); err != nil {
			return err
		}
	}
	return nil
}

// RemoveQueue deletes the crawl's own queue and its results from the server.
func (d *Dispatcher) RemoveQueue(ctx context.Context) error { return d.queue.Remove(ctx) }
