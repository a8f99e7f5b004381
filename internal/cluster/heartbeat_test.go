package cluster

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/copal-archive/copal/capture"
	"github.com/copal-archive/copal/internal/fixture"
	"github.com/copal-archive/copal/queue"
)

func TestOnlySlotsOfTheCrawlsModeCount(t *testing.T) {
	c := newTestCrawl(t)
	c.postHeartbeat("both", Heartbeat{Slots: map[capture.Mode]int{capture.Classic: 8, capture.Browser: 2}}, time.Hour)
	c.postHeartbeat("classic", Heartbeat{Slots: map[capture.Mode]int{capture.Classic: 4}}, time.Hour)
	c.postHeartbeat("browser", Heartbeat{Slots: map[capture.Mode]int{capture.Browser: 2}}, time.Hour)
	c.postHeartbeat("draining", Heartbeat{}, time.Hour)
	must(t, c.redis.Registry(WorkerRegistry).Post(t.Context(), "garbled", []byte("{"), time.Hour))

	report := c.check()
	if report.Workers != 2 || report.Slots != 12 {
		t.Errorf("got %d workers with %d slots, want 2 with 12", report.Workers, report.Slots)
	}
	if len(report.Refused) != 1 || report.Refused["garbled"] == nil {
		t.Errorf("refused: %v", report.Refused)
	}
}

func TestAHeartbeatThatIsNotRenewedExpires(t *testing.T) {
	c := newTestCrawl(t)
	heartbeat := Heartbeat{Slots: map[capture.Mode]int{capture.Classic: 1}}
	c.postHeartbeat("alive", heartbeat, time.Hour)
	c.postHeartbeat("dead", heartbeat, 50*time.Millisecond)
	fixture.Await(t, "one worker to be left", func() bool { return c.check().Workers == 1 })
}

func TestAWorkersHeartbeatListsItsTaskUntilItStops(t *testing.T) {
	c := newTestCrawl(t)
	site := fixture.Serve(t, fixture.Files{"/": fixture.Hang})
	stop := c.startWorker(Config{})
	c.send("1", site.URL("/"))
	fixture.Await(t, "the task in a heartbeat", func() bool { return slices.Contains(c.held(), taskKey(crawlName, "1")) })
	c.wantNothingLost(2 * maxMisses)
	if report := c.check(); report.Workers != 1 || report.Slots == 0 {
		t.Errorf("while it runs: %+v", report)
	}

	_ = stop() // its error is the cancellation
	if report := c.check(); report.Workers != 0 {
		t.Errorf("after it has stopped: %+v", report)
	}
}

func TestAWorkerComesBackAfterRedisRestarts(t *testing.T) {
	c := newTestCrawl(t)
	c.startWorker(Config{})
	hasWorker := func() bool {
		report, err := c.CheckHeartbeats(t.Context(), false)
		return err == nil && report.Workers == 1
	}
	fixture.Await(t, "the worker", hasWorker)
	c.server.Restart()
	fixture.Await(t, "the worker again", hasWorker)
}

func TestARedisOutageIsAnErrorAndLosesNothing(t *testing.T) {
	c := newTestCrawl(t)
	relay := fixture.NewRelay(t, c.server.Address)
	redis, err := queue.Connect(t.Context(), fixture.RedisURL(relay.Address), nil)
	must(t, err)
	defer redis.Close()
	d, err := OpenDispatcher(t.Context(), redis, crawlName, c.leases)
	must(t, err)
	c.leases.AwaitFile("a.warc.gz")

	relay.Cut(true)
	for range maxMisses {
		if _, err := d.CheckHeartbeats(t.Context(), false); !errors.Is(err, queue.ErrLost) {
			t.Fatalf("got %v, want ErrLost", err)
		}
	}
	c.wantNothingLost(maxMisses - 1)
}
