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
	Running, Crawls, Unshipped int
	Trouble                    string
}

type worker struct {
	Config
	name    string
	log     *slog.Logger
	browser *capture.Capturer // whose Chrome all crawls share
	slots   map[capture.Mode]int
	redis   atomic.Pointer[queue.Redis] // nil while it is lost

	mu       sync.Mutex
	running  map[string]bool     // by TaskClaim
	postings map[string]*posting // by run
	tending  sync.WaitGroup
}

// Work takes the pages of whatever crawls use the Redis, until it is drained or ctx ends. It outlasts any loss of Redis.
func Work(ctx context.Context, cfg Config) (err error) {
	host, _ := os.Hostname() // it is only for people to read
	w := &worker{
		Config: cfg, name: host + "-" + strings.ToLower(rand.Text()[:6]), log: cmp.Or(cfg.Options.Log, slog.New(slog.DiscardHandler)),
		running: map[string]bool{}, postings: map[string]*posting{},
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
	w.retireAll()
	return err
}

// reconnect returns nil if the worker is to stop instead.
func (w *worker) reconnect(ctx context.Context, cause error) (*queue.Redis, error) {
	for {
		w.OnStatus(Status{Trouble: cause.Error()})
		select {
		case <-time.After(Beat):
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
	heart.Go(func() { stop(w.beat(beating, redis)) })
	lanes, working := errgroup.WithContext(working)
	for mode, slots := range w.slots {
		shift := queue.WorkerConfig{Lanes: []string{Lane(mode, Curator), Lane(mode, Patch), Lane(mode, Bulk)}, Concurrency: slots, Drain: w.Drain}
		lanes.Go(func() error { return redis.Serve(working, shift, Handler(w.take)) })
	}
	err := lanes.Wait()
	if !errors.Is(err, queue.ErrLost) {
		w.retireAll() // while the claims still stand
	}
	stopBeating()
	heart.Wait()
	if !errors.Is(err, queue.ErrLost) {
		redis.Registry(WorkerBoard).Remove(context.WithoutCancel(ctx), w.name)
	}
	return err
}

// beat keeps the worker's claims up. It fails if they have lapsed, since its pages are then another's.
func (w *worker) beat(ctx context.Context, redis *queue.Redis) error {
	for last := time.Now(); ; {
		if time.Since(last) > Lifetime {
			return fmt.Errorf("%w: this worker stood still for %v", queue.ErrLost, time.Since(last).Round(time.Second))
		}
		last = time.Now()
		claims, status := w.account()
		notice, _ := json.Marshal(claims) // strings and numbers always encode
		crawls, strangers, err := redis.Registry(CrawlBoard).All(ctx)
		for name, why := range strangers {
			if len(crawls) == 0 {
				err = fmt.Errorf("this worker is refused by the crawl %s: %w", name, why)
			}
		}
		if err := cmp.Or(err, redis.Registry(WorkerBoard).Post(ctx, w.name, notice, Lifetime)); err != nil {
			return err
		}
		w.OnStatus(status)
		select {
		case <-time.After(Beat):
		case <-ctx.Done():
			return nil
		}
	}
}

func (w *worker) account() (Claims, Status) {
	w.mu.Lock()
	claims := Claims{Slots: w.slots, Held: slices.Collect(maps.Keys(w.running))}
	postings, status := slices.Collect(maps.Values(w.postings)), Status{Running: len(w.running), Crawls: len(w.postings)}
	w.mu.Unlock()
	for _, p := range postings {
		files, trouble := p.account()
		claims.Held, status.Unshipped = append(claims.Held, files...), status.Unshipped+len(files)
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

// take hands back a page that it cannot take, so that a worker's trouble is never a page's failure.
func (w *worker) take(ctx context.Context, envelope queue.Task, task Task) (Reply, error) {
	claim := TaskClaim(envelope.From, envelope.ID)
	w.note(func() { w.running[claim] = true })
	defer w.note(func() { delete(w.running, claim) })

	var reply Reply
	err := disk.Shortage(os.TempDir(), w.MinFree)
	if err == nil {
		reply, err = w.postingOf(envelope.From, task.Run).take(ctx, task.Request)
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

func (w *worker) note(change func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change()
}

func (w *worker) postingOf(crawl, run string) *posting {
	w.mu.Lock()
	defer w.mu.Unlock()
	p := w.postings[run]
	if p == nil {
		p = newPosting(w, crawl, run)
		w.postings[run] = p
		w.tending.Go(func() {
			p.tend()
			w.note(func() { delete(w.postings, run) })
		})
	}
	return p
}

func (w *worker) retireAll() {
	w.note(func() {
		for _, p := range w.postings {
			p.retire(errRunOver)
		}
	})
	w.tending.Wait()
}
