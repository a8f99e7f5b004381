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
)

// crawl works until the crawl is finished. When Redis is lost it starts afresh, for the frontier knows all that matters.
func (c *coordinator) crawl(ctx context.Context, capture Capture) error {
	defer c.hosts.Close()
	if c.cfg.Direct && c.cfg.Redis == "" {
		return c.crawlDirectly(ctx, capture)
	}
	var lostAt time.Time
	for losses := 0; !c.finished(); {
		before := c.resultCount
		redis, err := queue.Connect(ctx, c.cfg.Redis, c.cfg.Log)
		if err == nil {
			err = cmp.Or(c.crawlOn(ctx, redis, capture), redis.Close())
			if !errors.Is(err, queue.ErrLost) || ctx.Err() != nil {
				return err
			}
			c.cfg.Log.WarnContext(ctx, "connecting to Redis again; the pages in flight start over", "error", err)
			if lostAt = time.Now(); c.resultCount > before {
				losses = 0
			}
			losses++
		}
		if c.cfg.Redis == "" && (redis == nil || losses == maxLosses) || time.Since(lostAt) > redisTimeout {
			if losses > 0 {
				err = fmt.Errorf("giving up; the same command resumes the crawl: %w", err)
			}
			return err
		}
		if c.cfg.Redis != "" {
			c.reportStatus(err)
			select {
			case <-time.After(cluster.HeartbeatInterval):
			case <-c.cfg.Drain:
				return ErrDrained
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	}
	return nil
}

func (c *coordinator) crawlOn(ctx context.Context, redis *queue.Redis, capture Capture) error {
	q, err := redis.Open(ctx, c.queueName())
	if err != nil {
		return err
	}
	working, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var background sync.WaitGroup
	if c.cfg.Cluster != nil {
		keepUp, err := c.summon(working, redis)
		if err != nil {
			return err
		}
		background.Go(func() { stop(keepUp()) })
		background.Go(func() { q.ServeCalls(working, c.collection.Answer) })
	}
	if c.cfg.Concurrency > 0 {
		background.Go(func() { stop(redis.Work(working, c.queueName(), c.cfg.Concurrency, localHandler(capture))) })
	}
	const batch = 1024
	way, arrivals := redisDispatcher{c, redis, q}, make(chan taskResult, batch)
	background.Go(func() { stop(way.receive(working, arrivals)) })
	err = c.loop(working, way, arrivals)
	stop(nil)
	background.Wait()

	ctx = context.WithoutCancel(ctx)
	settleErr := c.finishRun(ctx, way.collect(ctx))
	if errors.Is(err, queue.ErrLost) {
		return cmp.Or(settleErr, err)
	}
	if c.cfg.Redis != "" {
		_ = q.Remove(ctx) // a courtesy to a shared server: the next run would clear it too
	}
	return cmp.Or(err, settleErr)
}

// queueName is the same on a resume, which so clears what a killed run left in
// a shared Redis, and differs for a copy of the collection.
func (c *coordinator) queueName() string {
	if c.name == "" {
		dir, _ := filepath.Abs(c.dir) // the id alone will do
		sum := sha256.Sum256([]byte(c.frontier.ID() + dir))
		c.name = fmt.Sprintf("copal-%x", sum[:8])
	}
	return c.name
}
