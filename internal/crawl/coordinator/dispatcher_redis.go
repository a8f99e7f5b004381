package coordinator

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"time"

	"github.com/copal-archive/copal/internal/cluster"
	"github.com/copal-archive/copal/queue"
)

const (
	// maxLosses is how often in a row a private Redis may be lost with no page done in between.
	maxLosses = 3
	// redisTimeout is how long a shared one may be away.
	redisTimeout = 15 * time.Minute
	// maxBatch is how many results may wait for the next step.
	maxBatch = 1024
)

// A redisDispatcher sends tasks over asynq: to this process, and to workers on other machines if there are any.
type redisDispatcher struct {
	coordinator *coordinator
	cluster     *cluster.Dispatcher
	received    chan taskResult
}

func (d *redisDispatcher) send(ctx context.Context, tasks []task) error {
	pages := make([]cluster.Assignment, len(tasks))
	for i, t := range tasks {
		pages[i] = t.Assignment
	}
	return d.cluster.Send(ctx, pages...)
}

func (d *redisDispatcher) results() <-chan taskResult { return d.received }

func (d *redisDispatcher) acknowledge(ctx context.Context, results []taskResult) error {
	stored := make([]cluster.Result, len(results))
	for i, result := range results {
		stored[i] = result.Result
	}
	return d.cluster.Ack(ctx, stored...)
}

func (d *redisDispatcher) checkWorkers(ctx context.Context) error {
	return d.coordinator.checkHeartbeats(ctx, d.cluster)
}

func (d *redisDispatcher) setFlush(flush bool) { d.cluster.SetFlush(flush) }

func (d *redisDispatcher) receive(ctx context.Context) error {
	for results, err := range d.cluster.Results(ctx) {
		if err != nil {
			return err
		}
		for _, result := range results {
			select {
			case d.received <- taskResult{Result: result}:
			case <-ctx.Done():
			}
		}
	}
	return nil
}

// crawlOverRedis connects again when Redis is lost. That loses nothing, since the frontier holds the crawl's state.
func (c *coordinator) crawlOverRedis(ctx context.Context, capturePage Capture) error {
	private := c.cfg.Redis == ""
	var lostAt time.Time // zero at first, so that a first connection is tried only once
	losses := 0
	for !c.finished() {
		resultsBefore := c.resultCount
		redis, err := queue.Connect(ctx, c.cfg.Redis, c.cfg.Log)
		connected := err == nil
		if connected {
			err = cmp.Or(c.crawlOnConnection(ctx, redis, capturePage), redis.Close())
			if !errors.Is(err, queue.ErrLost) || ctx.Err() != nil {
				return err
			}
			c.cfg.Log.WarnContext(ctx, "connecting to Redis again; the pages in flight start over", "error", err)
			lostAt = time.Now()
			if c.resultCount > resultsBefore {
				losses = 0
			}
			losses++
		}
		if private && (!connected || losses == maxLosses) || time.Since(lostAt) > redisTimeout {
			if losses > 0 {
				err = fmt.Errorf("giving up; the same command resumes the crawl: %w", err)
			}
			return err
		}
		if !private {
			c.reportStatus(err)
			if err := c.waitToReconnect(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *coordinator) waitToReconnect(ctx context.Context) error {
	select {
	case <-time.After(cluster.HeartbeatInterval):
		return nil
	case <-c.cfg.Drain:
		return ErrDrained
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (c *coordinator) crawlOnConnection(ctx context.Context, redis *queue.Redis, capturePage Capture) error {
	connection, err := cluster.OpenDispatcher(ctx, redis, c.queueName(), c.remote)
	if err != nil {
		return err
	}
	working, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var background sync.WaitGroup
	if c.cfg.Cluster != nil {
		if err := c.publishConfig(working, connection); err != nil {
			return err
		}
		background.Go(func() { stop(connection.KeepConfigPublished(working)) })
		background.Go(func() { connection.ServeLookups(working, c.collection.LookupForWorker) })
	}
	if c.cfg.Concurrency > 0 {
		background.Go(func() {
			stop(connection.WorkLocally(working, c.cfg.Concurrency+c.silent.most, c.silent.watch(capturePage)))
		})
	}
	d := &redisDispatcher{coordinator: c, cluster: connection, received: make(chan taskResult, maxBatch)}
	background.Go(func() { stop(d.receive(working)) })
	err = c.loop(working, d)
	stop(nil)
	background.Wait()

	ctx = context.WithoutCancel(ctx)
	finishErr := c.finishRun(ctx, c.lastResults(ctx, connection))
	if errors.Is(err, queue.ErrLost) {
		return cmp.Or(finishErr, err)
	}
	if c.cfg.Redis != "" {
		_ = connection.RemoveQueue(ctx) // to keep a shared server tidy: the next run would clear it too
	}
	return cmp.Or(err, finishErr)
}

// lastResults returns the results that have not been stored, and cancels the tasks that no worker has started.
func (c *coordinator) lastResults(ctx context.Context, connection *cluster.Dispatcher) (results []taskResult) {
	if len(c.running) == 0 {
		return nil
	}
	unstored, err := connection.Unacknowledged(ctx)
	if err != nil {
		c.cfg.Log.DebugContext(ctx, "pages in flight will be captured again", "error", err)
		return nil
	}
	if err := connection.CancelPending(); err != nil {
		c.cfg.Log.DebugContext(ctx, "tasks are left in Redis, and workers will decline them", "error", err)
	}
	for _, result := range unstored {
		results = append(results, taskResult{Result: result})
	}
	return results
}

// queueName is the same on a resume, which therefore clears what a killed run left in
// a shared Redis. It differs for a copy of the collection.
func (c *coordinator) queueName() string {
	dir, _ := filepath.Abs(c.dir) // without it, the id alone will do
	sum := sha256.Sum256([]byte(c.frontier.ID() + dir))
	return fmt.Sprintf("copal-%x", sum[:8])
}
