package coordinator

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/copal-archive/copal/capture"
	"github.com/copal-archive/copal/internal/cluster"
	"github.com/copal-archive/copal/internal/crawl/scope"
	"github.com/copal-archive/copal/internal/fixture"
	"github.com/copal-archive/copal/queue"
)

// BenchmarkCoordinator measures its top speed: its workers reply at once, with 2 new links and 50 known ones.
func BenchmarkCoordinator(b *testing.B) {
	const slots, hosts = 256, 1000
	url := fixture.RedisURL(fixture.StartRedis(b).Address)
	redis, err := queue.Connect(b.Context(), url, nil)
	must(b, err)
	defer redis.Close()
	heartbeat, _ := json.Marshal(cluster.Heartbeat{Slots: map[capture.Mode]int{capture.Classic: slots}})
	must(b, redis.Registry(cluster.WorkerRegistry).Post(b.Context(), "idle", heartbeat, time.Hour))

	link := func(page int) string { return fmt.Sprintf("http://host%d.test/%d", page%hosts, page) }
	var known []string
	for i := range 50 {
		known = append(known, link(i))
	}
	var pages atomic.Int64
	nothing := cluster.Handler(func(context.Context, queue.Task, cluster.Task) (cluster.Reply, error) {
		page := int(pages.Add(1))
		return cluster.Reply{Result: capture.Result{Novelty: 100, Links: append([]string{link(2 * page), link(2*page + 1)}, known...)}}, nil
	})
	ctx, stop := context.WithCancel(b.Context())
	var worker sync.WaitGroup
	defer worker.Wait()
	defer stop()
	worker.Go(func() {
		queues := []string{cluster.QueueName(capture.Classic, cluster.Bulk)}
		_ = redis.Serve(ctx, queue.WorkerConfig{Lanes: queues, Concurrency: slots}, nothing)
	})

	config := &cluster.CrawlConfig{Options: capture.Options{Mode: capture.Classic}}
	collection := newCollection(b)
	b.ResetTimer()
	cfg := Config{Scope: scope.Any, Depth: -1, Limit: Limits{Pages: b.N}, Redis: url, Cluster: config}
	_, err = Run(ctx, collection, seeds(link(1)), nil, cfg)
	must(b, err)
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "pages/s")
}
