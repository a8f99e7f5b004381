package coordinator

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/capture"
	"github.com/copal-archive/copal/internal/crawl/scope"
	"github.com/copal-archive/copal/internal/net/weburl"
)

var graphs = flag.Uint64("graphs", 20, "how many random webs to crawl")

func pick[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }

func randomWeb(random *rand.Rand) (w *web, urls []string) {
	for i := range 20 + random.IntN(100) {
		host := pick(random, "a.test", "a.test", "www.a.test", "sub.a.test", "b.test")
		urls = append(urls, fmt.Sprint("http://", host, pick(random, "/", "/x/", "/x/y/"), i))
	}
	w = &web{links: map[string][]string{}}
	for _, url := range urls {
		for range random.IntN(9) {
			w.links[url] = append(w.links[url], pick(random, urls...)+pick(random, "", "", "#part"))
		}
	}
	return w, urls
}

// reachable is the model: a plain breadth-first search from each seed on its own.
func reachable(t *testing.T, w *web, from []string, cfg Config) []string {
	parse := func(url string) *weburl.URL {
		u, err := weburl.Parse(url)
		must(t, err)
		return u
	}
	all := map[string]int{}
	for _, seed := range from {
		within, depths := scope.Of(cfg.Scope, parse(seed)), map[string]int{seed: 0}
		for next := []string{seed}; len(next) > 0; next = next[1:] {
			for _, link := range w.links[next[0]] {
				u := parse(link)
				if _, seen := depths[u.String()]; !seen && within.Admits(u) && depths[next[0]] != cfg.Depth {
					depths[u.String()] = depths[next[0]] + 1
					next = append(next, u.String())
				}
			}
		}
		maps.Copy(all, depths)
	}
	return slices.Collect(maps.Keys(all))
}

// checkLimits makes pages take uneven times, so that results come out of order, and checks the limits meanwhile.
func checkLimits(t *testing.T, random *rand.Rand, cfg Config) func(context.Context, capture.Request, *capture.Result) error {
	var mu sync.Mutex
	byHost, total := map[string]int{}, 0
	count := func(host string, change int) time.Duration {
		mu.Lock()
		defer mu.Unlock()
		byHost[host] += change
		total += change
		if byHost[host] > cfg.PerHost || total > cfg.Concurrency {
			t.Errorf("%d pages at once, %d of them on %s", total, byHost[host], host)
		}
		return pick(random, 0, 0, 0, time.Millisecond, 10*time.Millisecond)
	}
	return func(ctx context.Context, request capture.Request, _ *capture.Result) error {
		u, err := weburl.Parse(request.URL)
		if err != nil {
			return err
		}
		defer count(scope.HostOf(u), -1)
		select {
		case <-time.After(count(scope.HostOf(u), 1)):
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func TestInterruptedCrawlsOfRandomWebs(t *testing.T) {
	for graph := range *graphs {
		t.Run(fmt.Sprint(graph), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(graph, 0))
			w, urls := randomWeb(random)
			from := urls[:1+random.IntN(5)]
			cfg := Config{
				Scope: pick(random, scope.Page, scope.Prefix, scope.Prefix, scope.Host, scope.Domain, scope.Any, scope.Any),
				Depth: pick(random, -1, 2, 3, 4), PerHost: 1 + random.IntN(4), Concurrency: 1 + random.IntN(8), NoBrowser: graph%2 == 0,
			}
			w.during = checkLimits(t, rand.New(rand.NewPCG(graph, 1)), cfg)
			collection := newCollection(t)
			for range random.IntN(5) {
				earlier := cfg
				earlier.Depth, earlier.Limit.Pages = pick(random, cfg.Depth, 0, 1, 2), pick(random, 0, 0, 1+random.IntN(40))
				interrupt(t, w, collection, earlier, from[random.IntN(len(from)):], 1+random.IntN(15))
			}
			got := w.crawl(t, collection, cfg, from...)
			w.wantOnce(t, reachable(t, w, from, cfg)...)
			if got.Done != len(w.captured) || got.Queued+got.Running != 0 {
				t.Errorf("%+v after %d pages", got, len(w.captured))
			}
		})
	}
}

// interrupt cancels a crawl once it has done so many pages.
func interrupt(t *testing.T, w *web, collection *archive.Collection, cfg Config, from []string, pages int) {
	ctx, cancel := withDeadline(t)
	defer cancel()
	before := len(w.captured)
	reported := before
	cfg.OnPage = func(_ *archive.Page, progress Progress) {
		reported++
		if progress.Done < reported {
			t.Errorf("page %d came with %+v", reported, progress)
		}
		if reported == before+pages {
			cancel()
		}
	}
	got, err := Run(ctx, collection, seeds(from...), w.capture, cfg)
	if err != nil && !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	overLimit := cfg.Limit.Pages > 0 && got.Done > max(before, cfg.Limit.Pages)
	if got.Done != len(w.captured) || got.Done != reported || got.Running != 0 || overLimit {
		t.Errorf("%+v after %d pages, with a limit of %d", got, len(w.captured), cfg.Limit.Pages)
	}
}
