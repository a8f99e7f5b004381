package cluster

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/capture"
	"github.com/copal-archive/copal/internal/sys/disk"
	"github.com/copal-archive/copal/queue"
)

// declineDelay keeps a declined page from coming straight back to the same worker.
const declineDelay = 2 * time.Second

// Config holds a worker's settings.
type Config struct {
	Redis   string
	Options capture.Options // of this machine; in classic mode, the worker serves only classic crawls
	MinFree int64           // bytes on the temporary directory's disk
	Drain   <-chan struct{} // once closed, the worker finishes its pages, uploads them and returns

	OnPage   func(*archive.Page) // both may be called concurrently
	OnStatus func(Status)
}

// Status is the state of a worker.
type Status struct {
	Running, Crawls, PendingUploads int
	Trouble                         string
}

type worker struct {
	Config
	name    string
	log     *slog.Logger
	browser *capture.Capturer // whose Chrome all crawls share
	slots   map[capture.Mode]int
	redis   atomic.Pointer[queue.Redis] // nil while it is lost

	mu           sync.Mutex
	running      map[string]bool          // by taskKey
	sessions     map[string]*crawlSession // by run id
	sessionsDone sync.WaitGroup
}

// Work captures pages for all crawls that use the Redis, until it is drained or ctx ends. It reconnects when Redis is lost.
func Work(ctx context.Context, cfg Config) (err error) {
	host, _ := os.Hostname() // it is only for people to read
	w := &worker{
		Config:   cfg,
		name:     host + "-" + strings.ToLower(rand.Text()[:6]),
		log:      cmp.Or(cfg.Options.Log, slog.New(slog.DiscardHandler)),
		running:  map[string]bool{},
		sessions: map[string]*crawlSession{},
	}
	redis, err := queue.Connect(ctx, cfg.Redis, w.log)
	if err != nil {
		return err
	}
	if w.browser, err = capture.Open(ctx, "", cfg.Options); err != nil {
		return errors.Join(err, redis.Close())
	}
	defer func() { err = cmp.Or(err, w.browser.Close()) }()
	defer w.stopSessions()
	w.slots = map[capture.Mode]int{capture.Classic: w.browser.Concurrency(capture.Classic)}
	if cfg.Options.Mode != capture.Classic {
		w.slots[capture.Auto] = w.browser.Concurrency(capture.Auto)
		w.slots[capture.Browser] = w.browser.Concurrency(capture.Browser)
	}
	w.log.Info("the worker has joined", "name", w.name)
	for {
		err = w.serve(ctx, redis)
		if !errors.Is(err, queue.ErrLost) {
			return err
		}
		w.log.Warn("connecting to Redis again; the pages in flight go back to their crawls", "error", err)
		redis, err = w.reconnect(ctx, err)
		if redis == nil {
			return err
		}
	}
}

// reconnect returns nil if the worker is to stop instead.
func (w *worker) reconnect(ctx context.Context, cause error) (*queue.Redis, error) {
	for {
		w.OnStatus(Status{Trouble: cause.Error()})
		select {
		case <-time.After(HeartbeatInterval):
		case <-w.Drain:
			return nil, nil
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		redis, err := queue.Connect(ctx, w.Redis, w.log)
		if err == nil {
			return redis, nil
		}
		cause = err
	}
}

// serve works on one connection, and closes it.
func (w *worker) serve(ctx context.Context, redis *queue.Redis) error {
	defer redis.Close()
	w.redis.Store(redis)
	defer w.redis.Store(nil)

	working, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	heartbeatCtx, stopHeartbeats := context.WithCancel(context.WithoutCancel(ctx))
	var heartbeats sync.WaitGroup
	heartbeats.Go(func() { stop(w.sendHeartbeats(heartbeatCtx, redis)) })

	err := w.serveQueues(working, redis)
	connected := !errors.Is(err, queue.ErrLost)
	if connected {
		w.stopSessions() // their last uploads need the heartbeat
	}
	stopHeartbeats()
	heartbeats.Wait()
	if connected {
		redis.Registry(WorkerRegistry).Remove(context.WithoutCancel(ctx), w.name)
	}
	return err
}

func (w *worker) serveQueues(ctx context.Context, redis *queue.Redis) error {
	modes, ctx := errgroup.WithContext(ctx)
	for mode, slots := range w.slots {
		queues := []string{QueueName(mode, Curator), QueueName(mode, Patch), QueueName(mode, Bulk)}
		cfg := queue.WorkerConfig{Lanes: queues, Concurrency: slots, Drain: w.Drain}
		modes.Go(func() error { return redis.Serve(ctx, cfg, Handler(w.capture)) })
	}
	return modes.Wait()
}

// capture declines a page that it cannot capture, so that a worker's trouble is never a page's failure.
func (w *worker) capture(ctx context.Context, message queue.Task, task Task) (Reply, error) {
	key := taskKey(message.From, message.ID)
	w.withLock(func() { w.running[key] = true })
	defer w.withLock(func() { delete(w.running, key) })

	if err := disk.Shortage(os.TempDir(), w.MinFree); err != nil {
		return w.decline(ctx, err), nil
	}
	reply, err := w.session(message.From, task.RunID).capture(ctx, task.Request)
	if err != nil {
		return w.decline(ctx, err), nil
	}
	if !task.Index && !reply.Resource && !reply.Probed {
		w.OnPage(&reply.Page)
	}
	return reply, nil
}

func (w *worker) decline(ctx context.Context, reason error) Reply {
	if !errors.Is(reason, errRunOver) {
		select {
		case <-time.After(declineDelay):
		case <-ctx.Done():
		}
	}
	return Reply{Declined: fmt.Sprintf("%s: %v", w.name, reason)}
}

func (w *worker) withLock(change func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change()
}

// session returns the one for a run, and starts it if there is none.
func (w *worker) session(crawl, runID string) *crawlSession {
	w.mu.Lock()
	defer w.mu.Unlock()
	s := w.sessions[runID]
	if s == nil {
		s = newCrawlSession(w, crawl, runID)
		w.sessions[runID] = s
		w.sessionsDone.Go(func() {
			s.run()
			w.withLock(func() { delete(w.sessions, runID) })
		})
	}
	return s
}

func (w *worker) stopSessions() {
	w.withLock(func() {
		for _, s := range w.sessions {
			s.stop(errRunOver)
		}
	})
	w.sessionsDone.Wait()
}
