package cluster

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/copal-archive/copal/internal/fixture"
	"github.com/copal-archive/copal/queue"
)

const pageURL = "http://a.test/" // never requested

// takeTask has a worker that sends no heartbeat take a task, and keep it.
func (c *testCrawl) takeTask(id string) {
	c.t.Helper()
	c.send(id, pageURL)
	background(c.t, func(ctx context.Context) error {
		cfg := queue.WorkerConfig{Lanes: []string{bulkQueue}, Concurrency: 1}
		return c.redis.Serve(ctx, cfg, func(ctx context.Context, _ queue.Task) ([]byte, error) {
			<-ctx.Done()
			return nil, ctx.Err()
		})
	})
	fixture.Await(c.t, "the task to be taken", func() bool { return !c.isPending(id) })
}

func (c *testCrawl) isPending(id string) bool {
	c.t.Helper()
	pending, err := c.queue.IsPending(queue.Task{ID: id, Lane: bulkQueue})
	must(c.t, err)
	return pending
}

func TestATaskThatWaitsInItsQueueIsNeverLost(t *testing.T) {
	c := newTestCrawl(t)
	c.send("1", pageURL)
	c.wantNothingLost(3 * maxMisses)
}

func TestATaskInNoHeartbeatIsLostUntilItIsReclaimed(t *testing.T) {
	c := newTestCrawl(t)
	c.takeTask("1")
	c.postHeartbeat("worker", Heartbeat{Held: []string{taskKey("another-crawl", "1")}}, time.Hour)
	c.wantNothingLost(maxMisses - 1)
	for range 2 {
		if lost := c.check().LostTasks; !slices.Equal(lost, []string{"1"}) {
			t.Fatalf("lost: %q", lost)
		}
	}
	c.leases.RemoveTask("1")
	c.wantNothingLost(1)
}

func TestAHeartbeatResetsTheMisses(t *testing.T) {
	c := newTestCrawl(t)
	c.takeTask("1")
	c.leases.AwaitFile("a.warc.gz")
	c.wantNothingLost(maxMisses - 1)
	c.postHeartbeat("worker", Heartbeat{Held: []string{taskKey(crawlName, "1"), "a.warc.gz"}}, time.Hour)
	c.wantNothingLost(1)
	c.postHeartbeat("worker", Heartbeat{}, time.Hour)
	c.wantNothingLost(maxMisses - 1)
	if report := c.check(); !slices.Equal(report.LostTasks, []string{"1"}) || !slices.Equal(report.LostFiles, []string{"a.warc.gz"}) {
		t.Errorf("got %+v", report)
	}
}

func TestADrainCancelsOnlyTasksThatHaveNotStarted(t *testing.T) {
	c := newTestCrawl(t)
	c.takeTask("started")
	waiting := Assignment{ID: "waiting", QueueName: QueueName("unserved", Bulk)}
	c.leases.AddTask(waiting.ID, waiting.QueueName)
	must(t, c.Send(t.Context(), waiting))

	report, err := c.CheckHeartbeats(t.Context(), true)
	must(t, err)
	if !slices.Equal(report.LostTasks, []string{"waiting"}) {
		t.Errorf("lost: %q", report.LostTasks)
	}
}

func TestCancelPendingEmptiesTheSharedQueue(t *testing.T) {
	c := newTestCrawl(t)
	c.send("1", pageURL)
	must(t, c.CancelPending())
	if c.isPending("1") {
		t.Error("the task is still in the queue")
	}
}

func TestAFileIsAwaitedOnlyUntilItsManifestComes(t *testing.T) {
	leases := NewLeases()
	if !leases.AwaitFile("a") || !leases.AwaitFile("b") {
		t.Fatal("a new file is not awaited")
	}
	leases.MarkUploaded("a")
	if leases.AwaitFile("a") {
		t.Error("a reply that comes after the manifest waits for the file")
	}
	if files := leases.Files(); !slices.Equal(files, []string{"b"}) {
		t.Errorf("awaited: %q", files)
	}
}
