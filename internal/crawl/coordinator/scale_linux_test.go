package coordinator

import (
	"bufio"
	"flag"
	"fmt"
	"io"
	"iter"
	"math"
	"os"
	"path/filepath"
	"runtime/debug"
	"syscall"
	"testing"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/capture"
	"github.com/copal-archive/copal/internal/cluster"
	"github.com/copal-archive/copal/internal/crawl/frontier"
	"github.com/copal-archive/copal/internal/crawl/scope"
	seedfile "github.com/copal-archive/copal/internal/format/seeds"
	"github.com/copal-archive/copal/internal/storage/sqlitedb"
)

// docs/performance.md has the full sizes. Peak memory is the process's, so run one benchmark at a time.
var (
	scaleURLs  = flag.Int("urls", 100_000, "URLs that BenchmarkQueued queues")
	scaleHosts = flag.Int("hosts", 1000, "hosts that BenchmarkQueued spreads them over")
	scaleSeeds = flag.Int("seeds", 20_000, "lines in the file of BenchmarkSeeds")
)

// BenchmarkQueued grows a frontier by following links, and times dispatch at a hundredth, a tenth and all of its size.
func BenchmarkQueued(b *testing.B) {
	const linksPerPage = 100
	for b.Loop() {
		r := openHarness(b, b.TempDir(), seedFile(b, *scaleHosts))
		for _, size := range []int{*scaleURLs / 100, *scaleURLs / 10, *scaleURLs} {
			timed(b, fmt.Sprintf("growing to %d URLs", size), 1, func() {
				for r.hosts.Queued() < size {
					r.turn(linksPerPage)
				}
			})
			r.timeDispatch()
		}
		r.reopen()
	}
}

// BenchmarkSeeds loads a file in which each seed has a host of its own.
func BenchmarkSeeds(b *testing.B) {
	for b.Loop() {
		var r *harness
		list := seedFile(b, *scaleSeeds)
		timed(b, fmt.Sprintf("loading %d seeds", *scaleSeeds), 1, func() { r = openHarness(b, b.TempDir(), list) })
		if r.hosts.Queued() != *scaleSeeds {
			b.Fatalf("%d seeds are queued", r.hosts.Queued())
		}
		r.timeDispatch()
		r.reopen()
		timed(b, "loading the same seeds again", 1, func() { must(b, r.frontier.AddSeeds(b.Context(), list, r.cfg.Scope)) })
	}
}

// scatter keeps keys from arriving in order, which would flatter the indexes.
func scatter(n int) uint32 { return uint32(n) * 2654435761 }

func seedFile(b *testing.B, lines int) iter.Seq2[scope.Seed, error] {
	file, err := os.Create(filepath.Join(b.TempDir(), "seeds.txt"))
	must(b, err)
	b.Cleanup(func() { must(b, file.Close()) })
	out := bufio.NewWriter(file)
	for i := range lines {
		fmt.Fprintf(out, "https://www.site-%08x.test/\n", scatter(i))
	}
	must(b, out.Flush())
	return func(yield func(scope.Seed, error) bool) {
		for seed, err := range seedfile.Read(io.NewSectionReader(file, 0, math.MaxInt64)) {
			if !yield(scope.Seed{URL: seed.URL}, err) {
				return
			}
		}
	}
}

// A harness is a coordinator whose tasks are answered at once, with neither Redis nor a worker.
type harness struct {
	*coordinator
	b            *testing.B
	tasks        []task
	pages, links int
}

func openHarness(b *testing.B, dir string, seeds iter.Seq2[scope.Seed, error]) *harness {
	cfg, err := Config{Scope: scope.Host, Depth: -1, Concurrency: 32}.withDefaults()
	must(b, err)
	r := &harness{coordinator: newCoordinator(dir, cfg), b: b}
	r.open(seeds)
	b.Cleanup(r.close)
	return r
}

func (r *harness) open(seeds iter.Seq2[scope.Seed, error]) {
	var err error
	r.frontier, err = frontier.Open(r.b.Context(), r.dir, frontier.Options{Depth: r.cfg.Depth, OnQueue: r.hosts.AddQueued})
	must(r.b, err)
	must(r.b, r.prepare(r.b.Context(), seeds))
}

func (r *harness) close() {
	r.hosts.Close()
	must(r.b, r.log.close())
	must(r.b, r.frontier.Close())
}

// turn is one step, in which each page that was out comes back with so many new links.
func (r *harness) turn(links int) {
	var results []taskResult
	for _, task := range r.tasks {
		u := r.running[task.ID].URL
		result := capture.Result{Page: archive.Page{URL: u.String(), Status: 200, Outcome: archive.Complete}, Novelty: 100}
		for range links {
			r.links++
			result.Links = append(result.Links, fmt.Sprintf("%s/articles/%08x/a-title-of-the-usual-length", u.Origin(), scatter(r.links)))
		}
		results = append(results, taskResult{Result: cluster.Result{TaskID: task.ID, Reply: &cluster.Reply{Result: result}}})
	}
	r.pages += len(results)
	var err error
	_, r.tasks, err = r.step(r.b.Context(), results, true)
	must(r.b, err)
}

// timeDispatch keeps the frontier's size, since each page has one new link.
func (r *harness) timeDispatch() {
	pages := *scaleHosts * 2
	timed(r.b, fmt.Sprintf("one page, with %d queued", r.hosts.Queued()), pages, func() {
		for end := r.pages + pages; r.pages < end; {
			r.turn(1)
		}
	})
}

func (r *harness) reopen() {
	want := r.hosts.Queued() + len(r.running)
	r.close()
	info, err := os.Stat(filepath.Join(r.dir, sqlitedb.File))
	must(r.b, err)
	r.b.ReportMetric(float64(info.Size())/1e6, "disk-MB")
	r.b.ReportMetric(float64(usage(r.b).Maxrss)*1024/1e6, "peak-MB")
	r.coordinator, r.tasks = newCoordinator(r.dir, r.cfg), nil
	debug.FreeOSMemory() // as a new process would start
	timed(r.b, "resuming", 1, func() { r.open(nil) })
	if r.hosts.Queued() != want {
		r.b.Fatalf("%d URLs are queued after resuming, want %d", r.hosts.Queued(), want)
	}
}

func usage(b *testing.B) (u syscall.Rusage) {
	must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &u))
	return u
}

// timed logs what each of so many units of work took.
func timed(b *testing.B, what string, units int, work func()) {
	began, before := time.Now(), usage(b)
	work()
	wall, after := time.Since(began), usage(b)
	cpu := time.Duration(after.Utime.Nano() + after.Stime.Nano() - before.Utime.Nano() - before.Stime.Nano())
	each := func(d time.Duration) time.Duration { return (d / time.Duration(units)).Round(time.Microsecond) }
	b.Logf("%s: %v, CPU %v; peak so far %d MB", what, each(wall), each(cpu), after.Maxrss*1024/1e6)
}
