package cluster

import (
	"io"
	"net/http"
	"os"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/copal-archive/copal/capture"
	"github.com/copal-archive/copal/internal/fixture"
)

// register indexes an uploaded file, as the coordinator does, and checks that it holds url.
func (c *testCrawl) register(manifests [][]byte, url string) (file string) {
	c.t.Helper()
	if len(manifests) != 1 {
		c.t.Fatalf("got %d manifests, want 1", len(manifests))
	}
	file, err := c.collection.Register(c.t.Context(), manifests[0])
	must(c.t, err)
	if body, _ := fixture.Open(c.t, c.collection.Dir()).Body(url); len(body) == 0 {
		c.t.Errorf("%s cannot be read from the store", url)
	}
	return file
}

func TestTheUploadIntervalDoublesUpToItsLimit(t *testing.T) {
	now := time.Unix(0, 0)
	timer := uploadTimer{interval: firstUploadInterval, last: now}
	for _, seconds := range []time.Duration{2, 4, 8, 16, 32, 64, 120, 120} {
		timer.restart(now) // an early upload, which leaves the interval as it is
		now = now.Add(seconds * time.Second)
		if timer.due(now) {
			t.Fatalf("due before %d s are over", seconds)
		}
		now = now.Add(time.Millisecond)
		if !timer.due(now) {
			t.Fatalf("not due after %d s", seconds)
		}
		timer.restart(now)
	}
}

func TestAFlushedPageReachesTheStore(t *testing.T) {
	c := newTestCrawl(t)
	url := fixture.Serve(t, fixture.Files{"/": "Amber"}).URL("/")
	c.startWorker(Config{})
	c.send("1", url)
	c.SetFlush(true)
	fixture.Await(t, "a file with the page", func() bool {
		_, err := c.collection.RegisterAll(t.Context())
		must(t, err)
		entry, err := c.collection.Latest(url)
		must(t, err)
		return entry != nil
	})
}

func TestAnUrgentPageIsUploadedBeforeItsReply(t *testing.T) {
	c := newTestCrawl(t)
	url := fixture.Serve(t, fixture.Files{"/": "Amber"}).URL("/")
	c.startWorker(Config{})
	must(t, c.Send(t.Context(), Assignment{ID: "1", QueueName: bulkQueue, Request: capture.Request{URL: url, Urgent: true}}))
	replies, manifests := c.receive(2)
	if len(replies) != 1 || replies[0].AwaitsFile != "" || replies[0].Declined != "" {
		t.Errorf("the replies: %+v", replies)
	}
	c.register(manifests, url)
}

func TestAStoreOutageDeclinesPagesAndKeepsTheFile(t *testing.T) {
	c := newTestCrawl(t)
	site := fixture.Serve(t, fixture.Files{"/next": "Resin"})
	site.Add(fixture.Files{"/": func(w http.ResponseWriter, _ *http.Request) {
		if err := os.Rename(c.store, c.store+".unmounted"); err != nil {
			t.Error(err)
		}
		_, _ = io.WriteString(w, "Amber")
	}})
	var inTrouble atomic.Bool
	c.startWorker(Config{OnStatus: func(s Status) { inTrouble.Store(s.Trouble != "") }})
	c.send("1", site.URL("/"))
	replies, _ := c.receive(1)
	awaited := replies[0].AwaitsFile
	c.SetFlush(true)
	fixture.Await(t, "the upload to fail", inTrouble.Load)
	if held := c.held(); !slices.Contains(held, awaited) {
		t.Errorf("the heartbeat lists %q, want %q", held, awaited)
	}

	c.send("2", site.URL("/next"))
	replies, _ = c.receive(1)
	if replies[0].Declined == "" || site.Hits("/next") > 0 {
		t.Errorf("during the outage: %+v", replies[0])
	}

	must(t, os.Rename(c.store+".unmounted", c.store))
	_, manifests := c.receive(1)
	if file := c.register(manifests, site.URL("/")); file != awaited {
		t.Errorf("%s was uploaded, and the page waits for %s", file, awaited)
	}
	fixture.Await(t, "the worker to recover", func() bool { return !inTrouble.Load() && len(c.held()) == 0 })
}
