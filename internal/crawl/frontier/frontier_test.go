package frontier

import (
	"errors"
	"flag"
	"fmt"
	"iter"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/crawl/scope"
	"github.com/copal-archive/copal/internal/net/weburl"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A fixture is a frontier that makes a transaction of each call.
type fixture struct {
	*Frontier
	t      testing.TB
	queued map[string]int
}

func open(t testing.TB, dir string, depth int) fixture {
	t.Helper()
	queued := map[string]int{}
	f, err := Open(t.Context(), dir, Options{Depth: depth, OnQueue: func(host string, change int) { queued[host] += change }})
	must(t, err)
	t.Cleanup(func() { _ = f.Close() })
	return fixture{f, t, queued}
}

func parsed(urls iter.Seq[string]) iter.Seq2[scope.Seed, error] {
	return func(yield func(scope.Seed, error) bool) {
		for s := range urls {
			if u, err := weburl.Parse(s); !yield(scope.Seed{URL: u}, err) {
				return
			}
		}
	}
}

func (f fixture) seed(urls ...string) {
	f.t.Helper()
	must(f.t, f.AddSeeds(f.t.Context(), parsed(slices.Values(urls)), scope.Prefix))
}

// leaseNext leases the next URL of a.test, which must have the given path.
func (f fixture) leaseNext(want string) (lease Lease) {
	f.t.Helper()
	must(f.t, f.Update(f.t.Context(), func(tx *Tx) (err error) {
		lease, err = tx.Lease(f.t.Context(), "a.test", 0, false)
		return err
	}))
	if got := lease.URL.WithFragment(); got != "http://a.test"+want {
		f.t.Fatalf("leased %s, want %s", got, want)
	}
	return lease
}

func (f fixture) finish(lease Lease, final string, paths ...string) {
	f.t.Helper()
	var links []string
	for _, p := range paths {
		links = append(links, "http://a.test"+p)
	}
	must(f.t, f.Update(f.t.Context(), func(tx *Tx) error {
		err := tx.Finish(f.t.Context(), lease, Result{Page: &archive.Page{Outcome: archive.Complete, FinalURL: final}, Links: links})
		_, followErr := tx.Follow(f.t.Context())
		return errors.Join(err, followErr)
	}))
}

func (f fixture) wantQueued(want int) {
	f.t.Helper()
	if got := f.queued["a.test"]; got != want {
		f.t.Fatalf("%d URLs are queued, want %d", got, want)
	}
}

func TestBreadthFirstAndFragments(t *testing.T) {
	f := open(t, t.TempDir(), -1)
	f.seed("http://a.test/#top", "http://a.test/#again")
	f.finish(f.leaseNext("/#top"), "", "/a#one", "/a#two", "/b", "/")
	f.finish(f.leaseNext("/a"), "", "/a/deep")
	f.seed("http://a.test/late")
	f.leaseNext("/late")
	f.leaseNext("/b")
	if lease := f.leaseNext("/a/deep"); lease.Referer != "http://a.test/a" || lease.Depth != 2 {
		t.Errorf("got %+v", lease)
	}
	f.wantQueued(0)
}

func TestEachRouteAmongTheSeedsIsAPage(t *testing.T) {
	f := open(t, t.TempDir(), -1)
	f.seed("http://a.test/#/a", "http://a.test/#!b", "http://a.test/?utm_source=x#/a")
	f.seed("http://a.test/old#/c", "http://a.test/", "http://a.test/#top")
	f.finish(f.leaseNext("/#/a"), "", "/#/linked")
	f.finish(f.leaseNext("/#!b"), "")
	f.finish(f.leaseNext("/old#/c"), "http://a.test/#/c")
	f.leaseNext("/")
	f.wantQueued(0)
}

func TestARouteUnderItsPagesKeyIsNotCapturedAgain(t *testing.T) {
	f := open(t, t.TempDir(), -1)
	f.seed("http://a.test/")
	must(t, f.Update(t.Context(), func(tx *Tx) error { return tx.exec(t.Context(), `UPDATE frontier_urls SET url = key || '#/a'`) }))
	f.finish(f.leaseNext("/#/a"), "")
	f.seed("http://a.test/#/a", "http://a.test/#/b")
	f.leaseNext("/#/b")
	f.wantQueued(0)
}

func TestAShorterPathReopensTheLinksOfACapturedPage(t *testing.T) {
	f := open(t, t.TempDir(), 2)
	f.seed("http://a.test/slow", "http://a.test/fast")
	slow := f.leaseNext("/slow")
	f.finish(f.leaseNext("/fast"), "", "/detour")
	f.finish(f.leaseNext("/detour"), "", "/shared")
	f.finish(f.leaseNext("/shared"), "", "/leaf")
	f.wantQueued(0)
	f.finish(slow, "", "/shared")
	f.leaseNext("/leaf")
}

func TestAWiderScopeReopensTheLinksOfACapturedPage(t *testing.T) {
	f := open(t, t.TempDir(), -1)
	f.seed("http://a.test/docs/")
	f.finish(f.leaseNext("/docs/"), "", "/about")
	f.wantQueued(0)
	f.seed("http://a.test/")
	f.finish(f.leaseNext("/"), "", "/docs/")
	f.leaseNext("/about")
}

func TestARedirectCountsForItsTarget(t *testing.T) {
	f := open(t, t.TempDir(), -1)
	f.seed("http://a.test/docs")
	f.finish(f.leaseNext("/docs"), "http://a.test/docs/", "/docs/", "/outside", "/docs/old", "/docs/new")
	old := f.leaseNext("/docs/old")
	if old.Referer != "http://a.test/docs/" {
		t.Errorf("the referer is %s", old.Referer)
	}
	f.finish(old, "http://a.test/docs/new")
	f.wantQueued(0)
}

func TestOpenTakesLeasesBack(t *testing.T) {
	dir := t.TempDir()
	f := open(t, dir, -1)
	f.seed("http://a.test/")
	stale := f.leaseNext("/")
	must(t, f.Close())

	f = open(t, dir, -1)
	f.wantQueued(1)
	if lease := f.leaseNext("/"); lease.Attempt != 2 {
		t.Errorf("attempt %d", lease.Attempt)
	}
	if f.Update(t.Context(), func(tx *Tx) error { return tx.Finish(t.Context(), stale, Result{Page: &archive.Page{}}) }) == nil {
		t.Error("a stale lease was finished")
	}
}

// Dispatch costs the same at any size as long as nothing scans a table or sorts.
func TestAFileThatComesLateTakesItsPagesOutOfTheQueue(t *testing.T) {
	f := open(t, t.TempDir(), -1)
	update := func(change func(*Tx) error) { must(t, f.Update(t.Context(), change)) }
	f.seed("http://a.test/a", "http://a.test/b")
	for _, path := range []string{"/a", "/b"} {
		lease := f.leaseNext(path)
		update(func(tx *Tx) error {
			return tx.Finish(t.Context(), lease, Result{Page: &archive.Page{Outcome: archive.Complete}, AwaitsFile: "late"})
		})
	}
	update(func(tx *Tx) error { _, err := tx.RequeueLost(t.Context(), "late"); return err })
	f.wantQueued(2)
	again := f.leaseNext("/a")
	update(func(tx *Tx) error { return tx.MarkUploaded(t.Context(), "late") })
	f.wantQueued(0)
	f.finish(again, "")
	if got := f.Outcomes(); len(got) != 1 || got[archive.Complete] != 2 {
		t.Errorf("the outcomes are %v", got)
	}
}

func TestEveryStatementUsesAnIndex(t *testing.T) {
	f := open(t, t.TempDir(), -1)
	f.seed("http://a.test/")
	f.finish(f.leaseNext("/"), "http://a.test/home", "/a", "/b")
	f.finish(f.leaseNext("/a"), "http://a.test/b")
	for query := range f.tx.prepared {
		if strings.Contains(query, "visit IS NOT NULL)") || strings.Contains(query, "'excluded')") || strings.Contains(query, "'aside'") {
			continue // run once, at the start or when the rules change
		}
		rows, err := f.db.QueryContext(t.Context(), "EXPLAIN QUERY PLAN "+query, make([]any, strings.Count(query, "?"))...)
		must(t, err)
		for rows.Next() {
			var unused int
			var step string
			must(t, rows.Scan(&unused, &unused, &unused, &step))
			if strings.Contains(step, "TEMP") || strings.HasPrefix(step, "SCAN") &&
				!strings.HasSuffix(step, "INDEX frontier_leased") && step != "SCAN frontier_crawl" {
				t.Errorf("%s in %s", step, query)
			}
		}
		must(t, errors.Join(rows.Err(), rows.Close()))
	}
}

var largest = flag.Int("urls", 200_000, "size of the larger frontier in BenchmarkDispatch")

// BenchmarkDispatch leases and finishes pages, each with one new link, 16 to a transaction.
func BenchmarkDispatch(b *testing.B) {
	const hosts, batch = 10_000, 16
	for _, size := range []int{2 * hosts, *largest} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			ctx, f := b.Context(), open(b, b.TempDir(), -1)
			start := time.Now()
			must(b, f.AddSeeds(ctx, parsed(func(yield func(string) bool) {
				for i := range size {
					if !yield(fmt.Sprintf("http://host%d.test/page%d", i%hosts, i)) {
						return
					}
				}
			}), scope.Host))
			loading, pages := time.Since(start), 0
			for b.Loop() {
				must(b, f.Update(ctx, func(tx *Tx) error {
					for range batch {
						pages++
						lease, err := tx.Lease(ctx, fmt.Sprintf("host%d.test", pages%hosts), 0, false)
						must(b, err)
						must(b, tx.Finish(ctx, lease, Result{Page: &archive.Page{}, Links: []string{lease.URL.String() + "x"}}))
					}
					_, err := tx.Follow(ctx)
					return err
				}))
			}
			b.ReportMetric(float64(pages)/b.Elapsed().Seconds(), "pages/s")
			b.ReportMetric(float64(size)/loading.Seconds(), "seeds/s")
		})
	}
}
