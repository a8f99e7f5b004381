package capture

import (
	"context"
	"errors"
	"fmt"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/behaviors"
	"github.com/copal-archive/copal/browser"
	"github.com/copal-archive/copal/capture/internal/login"
	"github.com/copal-archive/copal/internal/net/recorder"
)

// Browse shows an archived page in a window, until the last window is closed or ctx ends. Nothing is rewritten, and no
// request leaves the machine. The page has its own origin, and its capture's clock and random numbers. The Capturer must be Visible.
func (c *Capturer) Browse(ctx context.Context, from *archive.Reader, page *archive.Page) error {
	if !c.options.Visible {
		return errors.New("browsing an archive needs a visible browser")
	}
	source := &archiveSource{ReplayRequest: ReplayRequest{Archive: from, Page: page}, isBrowsed: true}
	p, err := c.newPageCapture(Request{URL: page.URL, ID: page.ID, Seed: page.Seed}, source)
	if err != nil {
		return err
	}
	p.replayPost(page)
	ctx, end := context.WithCancel(ctx)
	defer end()
	var showErr error
	_, err = p.run(ctx, recorder.Page{}, p.route, func(ctx context.Context) error {
		showErr = p.showToPerson(ctx)
		end()
		return nil
	})
	if p.main == nil || !p.hasResponse() {
		return fmt.Errorf("%.200s is not in the archive", page.URL)
	}
	if errors.Is(showErr, context.Canceled) || showErr == nil && errors.Is(err, context.Canceled) {
		return nil
	}
	return errors.Join(showErr, err)
}

func (p *pageCapture) showToPerson(ctx context.Context) error {
	if !p.hasResponse() {
		return nil
	}
	tab, closeTab, err := p.openTab(ctx, p.shim.Serve, browser.TabOptions{
		Traffic: p.recording, Cookies: p.jar.All(), Scripts: behaviors.ReaderScripts(),
		Date: p.source.capturedAt(), Seed: p.randomSeed(), BypassCSP: p.embedsMovies(ctx),
	})
	if err != nil {
		return err
	}
	defer closeTab()
	if err := tab.Navigate(ctx, p.shim.Address(p.main.Request.URL), ""); err != nil && !browser.IsRecoverable(err) {
		return err
	}
	return login.WatchPerson(ctx, tab, func(context.Context) error { return nil })
}
