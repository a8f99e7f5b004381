package coordinator

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"maps"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/capture"
	"github.com/copal-archive/copal/internal/crawl/scope"
	"github.com/copal-archive/copal/internal/net/weburl"
)

func TestMain(m *testing.M) {
	if dir := os.Getenv(childDirVariable); dir != "" {
		crawlUntilKilled(dir)
	}
	goleak.VerifyTestMain(m)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A web is a link graph in memory that notes how it is visited.
type web struct {
	links     map[string][]string
	redirects map[string]string
	during    func(context.Context, capture.Request, *capture.Result) error // runs within each capture

	mu       sync.Mutex
	captured map[string]int
}

// star is a web whose root, http://HOST/, links to so many pages.
func star(host string, pages int) *web {
	root := "http://" + host + "/"
	w := &web{links: map[string][]string{}}
	for i := range pages {
		w.links[root] = append(w.links[root], fmt.Sprint(root, i))
	}
	return w
}

func (w *web) capture(ctx context.Context, request capture.Request) (*capture.Result, error) {
	final := w.redirects[request.URL]
	result := &capture.Result{
		Page:    archive.Page{ID: request.ID, URL: request.URL, FinalURL: final, Outcome: archive.Complete},
		Novelty: 100,
		Links:   w.links[cmp.Or(final, request.URL)],
	}
	if w.during != nil {
		if err := w.during(ctx, request, result); err != nil {
			return nil, err
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.captured == nil {
		w.captured = map[string]int{}
	}
	w.captured[request.URL]++
	return result, nil
}

// wantOnce checks that just these pages were captured, each one time.
func (w *web) wantOnce(t testing.TB, urls ...string) {
	t.Helper()
	if got := slices.Sorted(maps.Keys(w.captured)); !slices.Equal(got, slices.Sorted(slices.Values(urls))) {
		t.Errorf("captured %v\nwant %v", got, slices.Sorted(slices.Values(urls)))
	}
	for url, times := range w.captured {
		if times > 1 {
			t.Errorf("captured %s %d times", url, times)
		}
	}
}

func seeds(urls ...string) iter.Seq2[scope.Seed, error] {
	return func(yield func(scope.Seed, error) bool) {
		for _, url := range urls {
			if u, err := weburl.Parse(url); !yield(scope.Seed{URL: u}, err) {
				return
			}
		}
	}
}

func newCollection(t testing.TB) *archive.Collection {
	t.Helper()
	return openCollection(t, t.TempDir())
}

func openCollection(t testing.TB, dir string) *archive.Collection {
	t.Helper()
	collection, err := archive.Open(dir, archive.Options{})
	must(t, err)
	t.Cleanup(func() { must(t, collection.Close()) })
	return collection
}

// withDeadline turns a crawl that hangs into one that fails.
func withDeadline(t testing.TB) (context.Context, context.CancelFunc) {
	return context.WithTimeout(t.Context(), 2*time.Minute)
}

// crawl runs a crawl that must end well.
func (w *web) crawl(t testing.TB, collection *archive.Collection, cfg Config, from ...string) Progress {
	t.Helper()
	ctx, cancel := withDeadline(t)
	defer cancel()
	progress, err := Run(ctx, collection, seeds(from...), w.capture, cfg)
	must(t, err)
	return progress
}
