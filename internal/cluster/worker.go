package cluster

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"slices"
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

// Config holds a worker's settings.
type Config struct {
	Redis   string
	Options capture.Options // of this machine; in classic mode, the worker takes only classic crawls
	MinFree int64           // bytes of the temporary directory's disk
	Drain   <-chan struct{} // once closed, the worker finishes its pages, ships them and returns

	OnPage   func(*archive.Page) // both may be called concurrently
	OnStatus func(Status)
}

// Status is how a worker stands.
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
	running      map[string]bool          // by TaskClaim
	sessions     map[string]*crawlSession // by run
	sessionsDone sync.WaitGroup
}

// Work takes the pages of whatever crawls use the Redis, until it is drained or ctx ends. It outlasts any loss of Redis.
func Work(ctx context.Context, cfg Config) (err error) {
	host, _ := os.Hostname() // it is only for people to read
	w := &worker{
		Config: cfg, name: host + "-" + strings.ToLower(rand.Text()[:6]), log: cmp.Or(cfg.Options.Log, slog.New(slog.DiscardHandler)),
		running: map[string]bool{}, sessions: map[string]*crawlSession{},
	}
	redis, err := queue.Connect(ctx, cfg.Redis, w.log)
	if err != nil {
		return err
	}
	if w.browser, err = capture.Open(ctx, "", cfg.Options); err != nil {
		return errors.Join(err, redis.Close())
	}
	defer func() { err = cmp.Or(err, w.browser.Close()) }()
	w.slots = map[capture.Mode]int{capture.Classic: w.browser.Concurrency(capture.Classic)}
	if cfg.Options.Mode != capture.Classic {
		w.slots[capture.Auto], w.slots[capture.Browser] = w.browser.Concurrency(capture.Auto), w.browser.Concurrency(capture.Browser)
	}
	w.log.Info("the worker has joined", "name", w.name)
	for {
		if err = w.serve(ctx, redis); !errors.Is(err, queue.ErrLost) {
			break
		}
		w.log.Warn("connecting to Redis again; the pages in flight go back to their crawls", "error", err)
		if redis, err = w.reconnect(ctx, err); redis == nil {
			break
		}
	}
	w.stopSessions()
	return err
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
		if cause = err; err == nil {
			return redis, nil
		}
	}
}

func (w *worker) serve(ctx context.Context, redis *queue.Redis) error {
	w.redis.Store(redis)
	defer func() { w.redis.Store(nil); _ = redis.Close() }()

	working, stop := context.WithCancelCause(ctx)
	beating, stopBeating := context.WithCancel(context.WithoutCancel(ctx))
	var heart sync.WaitGroup
	heart.Go(func() { stop(w.sendHeartbeats(beating, redis)) })
	lanes, working := errgroup.WithContext(working)
	for mode, slots := range w.slots {
		shift := queue.WorkerConfig{Lanes: []string{QueueName(mode, Curator), QueueName(mode, Patch), QueueName(mode, Bulk)}, Concurrency: slots, Drain: w.Drain}
		lanes.Go(func() error { return redis.Serve(working, shift, Handler(w.capture)) })
	}
	err := lanes.Wait()
	if !errors.Is(err, queue.ErrLost) {
		w.stopSessions() // while the claims still stand
	}
	stopBeating()
	heart.Wait()
	if !errors.Is(err, queue.ErrLost) {
		redis.Registry(WorkerRegistry).Remove(context.WithoutCancel(ctx), w.name)
	}
	return err
}

// sendHeartbeats keeps the worker's claims up. It fails if they have lapsed, since its pages are then another's.
func (w *worker) sendHeartbeats(ctx context.Context, redis *queue.Redis) error {
	for last := time.Now(); ; {
		if time.Since(last) > HeartbeatTimeout {
			return fmt.Errorf("%w: this worker stood still for %v", queue.ErrLost, time.Since(last).Round(time.Second))
		}
		last = time.Now()
		claims, status := w.heartbeat()
		notice, _ := json.Marshal(claims) // strings and numbers always encode
		crawls, strangers, err := redis.Registry(CrawlRegistry).All(ctx)
		for name, why := range strangers {
			if len(crawls) == 0 {
				err = fmt.Errorf("this worker is refused by the crawl %s: %w", name, why)
			}
		}
		if err := cmp.Or(err, redis.Registry(WorkerRegistry).Post(ctx, w.name, notice, HeartbeatTimeout)); err != nil {
			return err
		}
		w.OnStatus(status)
		select {
		case <-time.After(HeartbeatInterval):
		case <-ctx.Done():
			return nil
		}
	}
}

func (w *worker) heartbeat() (Heartbeat, Status) {
	w.mu.Lock()
	claims := Heartbeat{Slots: w.slots, Held: slices.Collect(maps.Keys(w.running))}
	postings, status := slices.Collect(maps.Values(w.sessions)), Status{Running: len(w.running), Crawls: len(w.sessions)}
	w.mu.Unlock()
	for _, p := range postings {
		files, trouble := p.pendingUploads()
		claims.Held, status.PendingUploads = append(claims.Held, files...), status.PendingUploads+len(files)
		if trouble != nil {
			status.Trouble = trouble.Error()
		}
	}
	if err := disk.Shortage(os.TempDir(), w.MinFree); err != nil {
		status.Trouble = err.Error()
	}
	select {
	case <-w.Drain:
		claims.Slots, status.Trouble = nil, "draining"
	default:
	}
	return claims, status
}

// capture hands back a page that it cannot take, so that a worker's trouble is never a page's failure.
func (w *worker) capture(ctx context.Context, envelope queue.Task, task Task) (Reply, error) {
	claim := TaskKey(envelope.From, envelope.ID)
	w.withLock(func() { w.running[claim] = true })
	defer w.withLock(func() { delete(w.running, claim) })

	var reply Reply
	err := disk.Shortage(os.TempDir(), w.MinFree)
	if err == nil {
		reply, err = w.session(envelope.From, task.RunID).capture(ctx, task.Request)
	}
	if err == nil {
		if !task.Index {
			w.OnPage(&reply.Page)
		}
		return reply, nil
	}
	const respite = 2 * time.Second // or the page would come straight back
	if !errors.Is(err, errRunOver) {
		select {
		case <-time.After(respite):
		case <-ctx.Done():
		}
	}
	return Reply{Declined: fmt.Sprintf("%s: %v", w.name, err)}, nil
}

func (w *worker) withLock(change func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change()
}

func (w *worker) session(crawl, run string) *crawlSession {
	w.mu.Lock()
	defer w.mu.Unlock()
	p := w.sessions[run]
	if p == nil {
		p = newCrawlSession(w, crawl, run)
		w.sessions[run] = p
		w.sessionsDone.Go(func() {
			p.serve()
			w.withLock(func() { delete(w.sessions, run) })
		})
	}
	return p
}

func (w *worker) stopSessions() {
	w.withLock(func() {
		for _, p := range w.sessions {
			p.stop(errRunOver)
		}
	})
	w.sessionsDone.Wait()
}
