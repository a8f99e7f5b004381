//go:build linux

package main

import (
	"context"
	_ "embed"
	"fmt"
	"runtime"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/copal-archive/copal/browser"
)

// noTraffic is a traffic source that reports no requests.
type noTraffic struct{}

func (noTraffic) Traffic() (time.Time, int, <-chan struct{}) { return time.Time{}, 0, nil }

// loadBare is the baseline: Copal's pool loads each page in a fresh context, straight from its site, and keeps nothing.
func loadBare(urls []string) error {
	tabs := min(2*runtime.GOMAXPROCS(0), 16) // as Copal has by default
	group, ctx := errgroup.WithContext(context.Background())
	pool, err := browser.NewPool(ctx, browser.Options{Tabs: tabs})
	if err != nil {
		return err
	}
	defer pool.Close()
	group.SetLimit(tabs)
	for _, url := range urls {
		group.Go(func() error {
			tab, err := pool.Open(ctx, browser.TabOptions{
				Proxy: strings.Split(url, "/")[2], Traffic: noTraffic{}, // the site answers as a proxy would
				Device:  browser.Device{Width: 1280, Height: 720, PixelRatio: 1, UserAgent: "Bare"},
				Scripts: []string{awaitImageJS},
			})
			if err != nil {
				return err
			}
			defer tab.Close()
			if err := tab.Navigate(ctx, url, ""); err != nil {
				return err
			}
			for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); <-time.After(time.Millisecond) {
				if frames := tab.Frames(); len(frames) > 0 && strings.HasPrefix(url, frames[0].Origin()+"/") {
					return frames[0].Call(ctx, nil, "awaitImage")
				}
			}
			return fmt.Errorf("%s did not load", url)
		})
	}
	return group.Wait()
}

//go:embed bare.js
var awaitImageJS string
