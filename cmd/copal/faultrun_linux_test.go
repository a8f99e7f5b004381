package main

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/fixture"
)

var (
	faultRuns     = flag.Int("faults", len(faults), "how many seeded fault runs to make; the first of them have one fault each")
	firstFaultRun = flag.Int("first-fault", 0, "the seed of the first")
)

// A faultRun is a crawl on a coordinator and two workers, during which things go wrong.
type faultRun struct {
	*user
	random       *rand.Rand
	site         *fixture.Site
	pages        int
	faults       int
	maxGateDelay int // milliseconds from the closing of the gate to the fault
	dir          string
	args         []string
	redis        *fixture.Redis
	store        string // an S3 service's address, or ""

	coordinator *invocation
	workers     []*relayedWorker
	started     []*invocation
	children    []fixture.Process
	release     func() // opens the gate, once

	mu           sync.Mutex
	requested    map[string][]time.Time // by URL
	gate         chan struct{}          // if set, pages wait for it
	gateAt       []int                  // the numbers of requested pages at which it is set
	longestHold  time.Duration          // within the response timeout, or waiting at the gate would itself be a fault
	badResponder atomic.Pointer[badResponder]
	outage       atomic.Pointer[outage]
	damagesFile  bool
	failedOnce   sync.Map
	stored       map[string]bool // the pages that were stored before a fault
}

// A relayedWorker is a worker, with networks of its own to Redis and the store.
type relayedWorker struct {
	*invocation
	toRedis, toStore *fixture.Relay
}

func TestFaults(t *testing.T) {
	t.Parallel()
	store := fixture.StartS3(t)
	for seed := *firstFaultRun; seed < *firstFaultRun+*faultRuns; seed++ {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		chosen := []fault{faults[seed%len(faults)]}
		other := faults[random.IntN(len(faults))]
		if seed >= len(faults) && random.IntN(2) == 0 {
			chosen = append(chosen, other)
		}
		name, needs := fmt.Sprint(seed), need(0)
		for _, fault := range chosen {
			name += " " + fault.name
			needs |= fault.needs
		}
		t.Run(name, func(t *testing.T) {
			f := &faultRun{
				user: newUser(t), random: random, pages: 150, maxGateDelay: 4000, faults: len(chosen),
				requested: map[string][]time.Time{}, stored: map[string]bool{},
			}
			if needs&needsStore != 0 || seed >= len(faults) && random.IntN(3) == 0 && needs&needsLocalFiles == 0 {
				f.store = store
			}
			f.begin(needs, seed)
			for _, fault := range chosen {
				f.awaitGate()
				f.noteStored()
				f.release = sync.OnceFunc(f.openGate)
				fault.inject(f)
				f.release()
			}
			f.checkResult()
		})
	}
}

func (f *faultRun) begin(needs need, seed int) {
	f.redis, f.dir = fixture.StartRedis(f.t), f.path("out")
	mode := "classic"
	if needs&needsBrowser != 0 {
		mode, f.pages = "browser", 24
	}
	for i := range f.faults {
		f.gateAt = append(f.gateAt, 4+i*f.pages/2+f.random.IntN(f.pages/3))
	}
	f.longestHold = 15 * time.Second
	if needs&needsShortTimeout != 0 {
		f.longestHold = 1500 * time.Millisecond
	}
	f.serve()
	f.args = []string{
		"crawl", f.site.URL("/p?1"), "--json", "--mode", mode, "--delay", "0", "--per-host", "4", "--retries", "3", "--response-timeout", "20s",
		"--redis", fixture.RedisURL(f.redis.Address), "--workers", "0",
	}
	if needs&needsShortTimeout != 0 && needs&needsBrowser == 0 {
		f.args, f.maxGateDelay = append(f.args, "--response-timeout", "3s"), 500
	}
	if needs&needsSmallDisk != 0 {
		f.useSmallDisk()
	}
	f.args = append(f.args, "-o", f.dir)
	if f.store != "" {
		f.args = append(f.args, "--store", fmt.Sprint("s3://warcs/", seed))
		f.env = append(f.env, fixture.S3Env(f.store)...)
	}
	f.coordinator = f.launch(f.args...)
	for range 2 {
		f.startWorker(needs&needsBrowser != 0)
	}
}

func (f *faultRun) launch(args ...string) *invocation {
	f.started = append(f.started, f.start(args...))
	return f.started[len(f.started)-1]
}

func (f *faultRun) startWorker(withChrome bool) {
	w, env := &relayedWorker{toRedis: fixture.NewRelay(f.t, f.redis.Address), toStore: fixture.NewRelay(f.t, f.store)}, f.env
	f.env = append(f.env[:len(env):len(env)], fixture.S3Env(w.toStore.Address)...)
	tabs := "0"
	if withChrome {
		tabs = "2"
	}
	w.invocation = f.launch("worker", "--json", "--redis", fixture.RedisURL(w.toRedis.Address), "--workers", tabs)
	f.env, f.workers = env, append(f.workers, w)
}

// serve starts a site that is a binary tree: each link is the only way to its page.
func (f *faultRun) serve() {
	page := func(r *http.Request) []byte {
		n := number(r)
		const resources = `<!doctype html><link rel=stylesheet href=/site.css><img src=/own.png?%d><img src=/same.png?%[1]d>`
		return fmt.Appendf(nil, resources+`%s<a href=?%d></a><a href=?%d></a>`,
			n, fixture.Prose(n), min(2*n, f.pages), min(2*n+1, f.pages))
	}
	f.site = fixture.Serve(f.t, fixture.Files{
		"/site.css": "p { color: brown }", "/same.png": fixture.PNG("same"),
		"/own.png": func(w http.ResponseWriter, r *http.Request) {
			f.wait(r) // so that the fault finds a page in its tab
			f.respond(w, r, fixture.PNG(r.URL.RequestURI()))
		},
		"/p": func(w http.ResponseWriter, r *http.Request) {
			f.mu.Lock()
			url := f.site.URL(r.URL.RequestURI())
			if isProbe := r.Referer() == "" && len(f.requested[url]) > 0; !isProbe {
				f.requested[url] = append(f.requested[url], time.Now())
			}
			f.closeGateIfDue()
			f.mu.Unlock()
			f.respond(w, r, page(r))
		},
	})
}

func (f *faultRun) wait(r *http.Request) {
	f.mu.Lock()
	gate := f.gate
	f.mu.Unlock()
	<-time.After(100 * time.Millisecond) // so that files are uploaded during the crawl, too
	if gate != nil {
		select {
		case <-gate:
		case <-time.After(f.longestHold):
		case <-r.Context().Done():
		}
	}
}

// closeGateIfDue needs f.mu.
func (f *faultRun) closeGateIfDue() {
	if len(f.gateAt) > 0 && len(f.requested) >= f.gateAt[0] && f.gate == nil {
		f.gate, f.gateAt = make(chan struct{}), f.gateAt[1:]
	}
}

func (f *faultRun) awaitGate() {
	fixture.Await(f.t, "the gate to close", func() bool {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.closeGateIfDue() // the last page may have been asked for during the fault before
		return f.gate != nil
	})
	<-time.After(time.Duration(f.random.IntN(f.maxGateDelay)) * time.Millisecond)
}

// openGate lets the crawl go on, until the gate closes again.
func (f *faultRun) openGate() {
	f.mu.Lock()
	defer f.mu.Unlock()
	close(f.gate)
	f.gate = nil
}

// noteStored remembers the pages that the coordinator has reported, and that the collection has.
func (f *faultRun) noteStored() {
	reported := map[string]bool{}
	for line := range bytes.Lines(f.coordinator.stdout.Bytes()) {
		var page archive.Page
		if json.Unmarshal(line, &page) == nil {
			reported[page.URL] = true
		}
	}
	index, err := sql.Open("sqlite", "file:"+filepath.Join(f.dir, "copal.db")+"?mode=ro&_pragma=busy_timeout(9000)")
	if err != nil {
		f.t.Fatal(err)
	}
	defer index.Close()
	f.mu.Lock()
	defer f.mu.Unlock()
	for url := range reported {
		var indexed bool
		if err := index.QueryRow("SELECT count(*) > 0 FROM archive_records WHERE url = ?", "urn:pageinfo:"+url).Scan(&indexed); err != nil {
			f.t.Fatal(err)
		}
		if indexed && len(f.requested[url]) == 1 {
			f.stored[url] = true
		}
	}
	for _, in := range f.started {
		f.children = append(f.children, fixture.Descendants(in.Process.Pid)...)
	}
}

func (f *faultRun) checkResult() {
	f.t.Cleanup(func() {
		for _, in := range f.started {
			if f.t.Failed() {
				f.t.Logf("%s:\n%s", in.Args[1], regexp.MustCompile(`(?m)^complete .*\n`).ReplaceAll(in.stderr.Bytes(), nil))
			}
		}
	})
	f.coordinator.wait(exitOK).says(fmt.Sprintf("%d pages: %[1]d complete.", f.pages))
	if !f.damagesFile {
		f.drainWorkers()
	}
	f.checkCollection()
	if f.damagesFile {
		f.damageAndResume()
		f.drainWorkers()
	}
	fixture.Await(f.t, "all processes to end", func() bool { return len(fixture.Survivors(f.children)) == 0 })
}

func (f *faultRun) drainWorkers() {
	for _, w := range f.workers {
		f.children = append(f.children, fixture.Descendants(w.Process.Pid)...)
		w.drain(exitOK)
	}
}

func (f *faultRun) wantAllWhole(stored *fixture.Archive) {
	for n := 1; n <= f.pages; n++ {
		stored.WantWhole(f.t, f.site.URLs(fmt.Sprint("/p?", n), fmt.Sprint("/own.png?", n), fmt.Sprint("/same.png?", n))...)
	}
}

func (f *faultRun) checkCollection() {
	f.run(exitOK, "check", f.dir)
	f.run(exitOK, "export", f.dir, "-o", "all.wacz") // which goes by the WARC files alone
	f.run(exitOK, "check", "all.wacz")
	stored := fixture.OpenAll(f.t, f.path("all.wacz"))
	f.wantAllWhole(stored)
	pages := stored.Pages()
	incomplete := slices.IndexFunc(pages, func(p *archive.Page) bool { return p.Outcome != archive.Complete })
	if len(pages) != f.pages || incomplete >= 0 {
		f.t.Errorf("%d pages, of which number %d is not complete", len(pages), incomplete)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	again := 0
	for url, times := range f.requested {
		again += len(times) - 1
		if f.stored[url] && len(times) > 1 {
			f.t.Errorf("%s was stored, and fetched again", url)
		}
	}
	f.t.Logf("%d of %d pages were stored before a fault, and %d fetches were repeated", len(f.stored), f.pages, again)
}
