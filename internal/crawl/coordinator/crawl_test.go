package coordinator

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/capture"
	"github.com/copal-archive/copal/internal/crawl/scope"
)

const root = "http://a.test/"

func TestRequestsAndCookiesOverAResume(t *testing.T) {
	const next, last, other = root + "next", "http://sub.a.test/", "http://b.test/"
	requests := map[string]capture.Request{}
	w := &web{links: map[string][]string{root: {next}, next: {last, other}}}
	w.during = func(_ context.Context, request capture.Request, result *capture.Result) error {
		requests[request.URL] = request
		switch request.URL {
		case root:
			result.Cookies = []*http.Cookie{{Name: "kept", Value: "\xe9", Domain: ".a.test"}, {Name: "gone", Domain: "a.test"}}
		case next:
			result.Cookies, result.Page.Outcome = []*http.Cookie{{Name: "gone", Domain: "a.test", MaxAge: -1}}, archive.Partial
		}
		return nil
	}
	collection := newCollection(t)
	if got := w.crawl(t, collection, Config{Scope: scope.Any, Depth: -1, Limit: Limits{Pages: 2}}, root); got.Done != 2 || got.Queued != 2 {
		t.Errorf("at the limit: %+v", got)
	}
	got := w.crawl(t, collection, Config{Depth: -1})
	if !maps.Equal(got.Outcomes, map[archive.Outcome]int{archive.Complete: 3, archive.Partial: 1}) || got.Queued+got.Running > 0 {
		t.Errorf("at the end: %+v", got)
	}

	if r := requests[root]; !r.Seed || r.Referer != "" || r.ID == "" {
		t.Errorf("the seed: %+v", r)
	}
	if r := requests[next]; r.Seed || r.Referer != root || r.ID == requests[root].ID || len(r.Cookies) != 2 {
		t.Errorf("its link: %+v", r)
	}
	if c := requests[last].Cookies; len(c) != 1 || c[0].Value != "\xe9" || len(requests[other].Cookies) > 0 {
		t.Errorf("the site got %v, and another %v", c, requests[other].Cookies)
	}
}

func TestResumeWithOtherDepthsAndSeeds(t *testing.T) {
	w := &web{links: map[string][]string{root: {root + "1"}, root + "1": {root + "2"}, root + "2": {root + "3"}}}
	collection := newCollection(t)
	w.crawl(t, collection, Config{Depth: 0}, root)
	w.wantOnce(t, root)
	w.crawl(t, collection, Config{Depth: 2, Limit: Limits{Pages: 2}})
	w.crawl(t, collection, Config{Depth: 1}, "http://b.test/")
	w.wantOnce(t, root, root+"1", "http://b.test/")
	w.crawl(t, collection, Config{Depth: 1}, root+"2")
	w.wantOnce(t, root, root+"1", root+"2", root+"3", "http://b.test/")

	t.Setenv("PATH", "") // a finished crawl does not even start Redis
	if got := w.crawl(t, collection, Config{Depth: -1}, root); got.Done != 5 {
		t.Errorf("run again: %+v", got)
	}
}

func TestARedirectedSeedCarriesItsScope(t *testing.T) {
	const docs = "https://www.a.test/docs/"
	w := &web{
		redirects: map[string]string{root + "docs": docs, "http://c.test/": "http://other.test/"},
		links: map[string][]string{
			docs:                 {docs, docs + "guide", "https://www.a.test/shop"},
			"http://other.test/": {"http://other.test/more"},
		},
	}
	w.crawl(t, newCollection(t), Config{Depth: -1}, root+"docs", "http://c.test/")
	w.wantOnce(t, root+"docs", docs+"guide", "http://c.test/")
}

func TestRefusals(t *testing.T) {
	collection := newCollection(t)
	if _, err := Run(t.Context(), collection, nil, nil, Config{}); !errors.Is(err, ErrNoSeeds) {
		t.Errorf("no seeds: %v", err)
	}
	for want, cfg := range map[string]Config{"no scope": {Scope: "site"}, "negative": {Limit: Limits{Pages: -1}}, "reading the seeds": {}} {
		if _, err := Run(t.Context(), collection, seeds("nonsense"), nil, cfg); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestTheDelayRunsFromAPagesEnd(t *testing.T) {
	const delay = 30 * time.Millisecond
	var ended time.Time
	w := star("a.test", 4)
	w.during = func(context.Context, capture.Request, *capture.Result) error {
		if pause := time.Since(ended); pause < delay {
			t.Errorf("paused for %v", pause)
		}
		time.Sleep(delay / 2)
		ended = time.Now()
		return nil
	}
	w.crawl(t, newCollection(t), Config{Depth: -1, Delay: delay, Concurrency: 4}, root)
}

func TestAStalledHostHoldsUpNoOther(t *testing.T) {
	const pages = 20
	w, otherDone := star("a.test", pages), make(chan struct{})
	maps.Copy(w.links, star("slow.test", pages).links)
	var others atomic.Int32
	w.during = func(ctx context.Context, request capture.Request, _ *capture.Result) error {
		if strings.HasPrefix(request.URL, root) {
			if others.Add(1) == pages+1 {
				close(otherDone)
			}
		} else if !request.Seed {
			select {
			case <-otherDone:
			case <-ctx.Done():
			}
		}
		return ctx.Err()
	}
	w.crawl(t, newCollection(t), Config{Depth: -1, PerHost: 16, Concurrency: 4, Delay: time.Millisecond}, "http://slow.test/", root)
}

// BenchmarkCrawl measures the whole way of a page, with a capture that does nothing.
func BenchmarkCrawl(b *testing.B) {
	for _, c := range []struct{ concurrency, hosts, sharedLinks int }{{64, 100, 0}, {64, 100, 50}, {1, 1, 0}} {
		b.Run(fmt.Sprintf("concurrency=%d/hosts=%d/links=%d", c.concurrency, c.hosts, c.sharedLinks+2), func(b *testing.B) {
			var pages atomic.Int64
			link := func(page int) string { return fmt.Sprintf("http://host%d.test/%d", page%c.hosts, page) }
			var shared []string
			for i := range c.sharedLinks {
				shared = append(shared, link(i))
			}
			nothing := func(context.Context, capture.Request) (*capture.Result, error) {
				page := int(pages.Add(1))
				return &capture.Result{Links: append([]string{link(2 * page), link(2*page + 1)}, shared...)}, nil
			}
			collection := newCollection(b)
			b.ResetTimer()
			_, err := Run(b.Context(), collection, seeds(link(1)), nothing,
				Config{Scope: scope.Any, Depth: -1, Limit: Limits{Pages: b.N}, Concurrency: c.concurrency})
			must(b, err)
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "pages/s")
		})
	}
}

func TestHostsThatShareAnAddressTakeTurns(t *testing.T) {
	var running atomic.Int32
	w := star("a.test", 10)
	maps.Copy(w.links, star("b.test", 10).links)
	w.during = func(context.Context, capture.Request, *capture.Result) error {
		defer running.Add(-1)
		if running.Add(1) > 1 {
			t.Error("two pages at once")
		}
		<-time.After(time.Millisecond)
		return nil
	}
	cfg := Config{Depth: -1, Concurrency: 4, Resolve: func(context.Context, string) string { return "203.0.113.1" }}
	if got := w.crawl(t, newCollection(t), cfg, root, "http://b.test/"); got.Done != 22 {
		t.Errorf("%+v", got)
	}
}
