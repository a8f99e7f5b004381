package cluster

import (
	"context"
	"encoding/json"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/capture"
	"github.com/copal-archive/copal/internal/fixture"
	"github.com/copal-archive/copal/queue"
)

const (
	crawlName   = "test"
	testTimeout = time.Minute
)

var bulkQueue = QueueName(capture.Classic, Bulk)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A testCrawl is the coordinator's end of a classic crawl, on a Redis server of its own.
type testCrawl struct {
	*Dispatcher
	t          *testing.T
	server     *fixture.Redis
	store      string
	collection *archive.Collection
}

func newTestCrawl(t *testing.T) *testCrawl {
	t.Parallel()
	c := &testCrawl{t: t, server: fixture.StartRedis(t), store: filepath.Join(t.TempDir(), "store")}
	redis, err := queue.Connect(t.Context(), fixture.RedisURL(c.server.Address), nil)
	must(t, err)
	t.Cleanup(func() { must(t, redis.Close()) })
	c.collection, err = archive.Open(t.TempDir(), archive.Options{Store: c.store})
	must(t, err)
	t.Cleanup(func() { must(t, c.collection.Close()) })

	c.Dispatcher, err = OpenDispatcher(t.Context(), redis, crawlName, NewLeases())
	must(t, err)
	options := capture.Options{Mode: capture.Classic, AllowPrivate: true, Archive: archive.Options{Store: c.store}}
	must(t, c.PublishConfig(t.Context(), CrawlConfig{Options: options}))
	return c
}

// background runs work until stop is called or the test ends. Stop returns its error.
func background(t *testing.T, work func(context.Context) error) (stop func() error) {
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error, 1)
	go func() { ended <- work(ctx) }()
	stop = sync.OnceValue(func() error {
		cancel()
		return <-ended
	})
	t.Cleanup(func() { _ = stop() })
	return stop
}

// send leases a page to the workers.
func (c *testCrawl) send(id, url string) {
	c.t.Helper()
	c.leases.AddTask(id, bulkQueue)
	must(c.t, c.Send(c.t.Context(), Assignment{ID: id, QueueName: bulkQueue, Request: capture.Request{URL: url}}))
}

// receive waits for at least so many results, and returns the replies and the manifests among them.
func (c *testCrawl) receive(count int) (replies []*Reply, manifests [][]byte) {
	c.t.Helper()
	ctx, cancel := context.WithTimeout(c.t.Context(), testTimeout)
	defer cancel()
	for results, err := range c.Results(ctx) {
		must(c.t, err)
		must(c.t, c.Ack(ctx, results...))
		for _, result := range results {
			if result.Reply != nil {
				replies = append(replies, result.Reply)
			} else {
				manifests = append(manifests, result.Manifest)
			}
		}
		if len(replies)+len(manifests) >= count {
			return replies, manifests
		}
	}
	c.t.Fatalf("got %d replies and %d manifests, want %d results", len(replies), len(manifests), count)
	return nil, nil
}

func (c *testCrawl) postHeartbeat(worker string, heartbeat Heartbeat, lifetime time.Duration) {
	c.t.Helper()
	entry, err := json.Marshal(heartbeat)
	must(c.t, err)
	must(c.t, c.redis.Registry(WorkerRegistry).Post(c.t.Context(), worker, entry, lifetime))
}

func (c *testCrawl) check() HeartbeatReport {
	c.t.Helper()
	report, err := c.CheckHeartbeats(c.t.Context(), false)
	must(c.t, err)
	return report
}

// wantNothingLost checks the heartbeats so many times.
func (c *testCrawl) wantNothingLost(checks int) {
	c.t.Helper()
	for i := range checks {
		if report := c.check(); len(report.LostTasks)+len(report.LostFiles) > 0 {
			c.t.Fatalf("check %d: %+v", i+1, report)
		}
	}
}

// startWorker runs a real worker that needs no Chrome, and keeps the crawl's config published for it.
func (c *testCrawl) startWorker(cfg Config) (stop func() error) {
	background(c.t, c.KeepConfigPublished)
	cfg.Redis = fixture.RedisURL(c.server.Address)
	cfg.Options.Mode = capture.Classic
	cfg.OnPage = func(*archive.Page) {}
	if cfg.OnStatus == nil {
		cfg.OnStatus = func(Status) {}
	}
	return background(c.t, func(ctx context.Context) error { return Work(ctx, cfg) })
}

// held returns all that the workers' heartbeats list.
func (c *testCrawl) held() (keys []string) {
	c.t.Helper()
	entries, _, err := c.redis.Registry(WorkerRegistry).All(c.t.Context())
	must(c.t, err)
	for _, entry := range entries {
		var heartbeat Heartbeat
		must(c.t, json.Unmarshal(entry, &heartbeat))
		keys = append(keys, heartbeat.Held...)
	}
	return keys
}
