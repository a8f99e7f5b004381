// Package viewercheck opens a page in the readers' viewer, and says what fails there that did not in QA's own replay.
package viewercheck

import (
	"context"
	_ "embed"
	"errors"
	"slices"
	"time"

	"github.com/copal-archive/copal/browser"
)

// Script is for the tab that Show is given.
//
//go:embed banner.js
var Script string

const (
	pollInterval = 100 * time.Millisecond
	pageTime     = 10 * time.Second // on the page's clock
)

// Shown is a page as the viewer has shown it.
type Shown struct {
	Loaded  bool   `json:"loaded"`
	Trouble string `json:"trouble"`
	Parts   []struct {
		URL     string `json:"url"`
		Missing bool   `json:"missing"`
	} `json:"parts"`

	Text         string
	ScriptErrors []string
	Screenshot   []byte
}

// Show loads the viewer's address, and reads the page when it has settled or at the deadline.
func Show(ctx context.Context, tab *browser.Tab, address string, deadline time.Time) (*Shown, error) {
	const readingTime = 20 * time.Second
	shown := &Shown{}
	loading, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	err := shown.load(loading, tab, address)
	if err != nil && !errors.Is(err, context.DeadlineExceeded) && !browser.IsRecoverable(err) {
		return nil, err
	}
	reading, cancel := context.WithTimeout(ctx, readingTime)
	defer cancel()
	return shown, shown.read(reading, tab)
}

func (s *Shown) load(ctx context.Context, tab *browser.Tab, address string) error {
	if err := tab.Navigate(ctx, address, ""); err != nil {
		return err
	}
	for !s.Loaded && s.Trouble == "" {
		select {
		case <-time.After(pollInterval):
		case <-ctx.Done():
			return ctx.Err()
		}
		if err := s.readBanner(ctx, tab); err != nil {
			return err
		}
	}
	return tab.Settle(ctx, pageTime)
}

func (s *Shown) readBanner(ctx context.Context, tab *browser.Tab) error {
	frames := tab.Frames()
	main := slices.IndexFunc(frames, (*browser.Frame).Main)
	if main < 0 {
		return nil
	}
	if err := frames[main].Call(ctx, s, "readBanner"); !browser.IsRecoverable(err) {
		return err
	}
	return nil
}

func (s *Shown) read(ctx context.Context, tab *browser.Tab) (err error) {
	if err := s.readBanner(ctx, tab); err != nil {
		return err
	}
	for _, frame := range tab.Frames() {
		if frame.Main() {
			continue
		}
		document, err := frame.Document(ctx)
		if err != nil && !browser.IsRecoverable(err) {
			return err
		}
		s.Text += document.Text + "\n"
	}
	s.ScriptErrors = tab.ScriptErrors()
	if s.Screenshot, err = tab.Screenshot(ctx); browser.IsRecoverable(err) {
		return nil
	}
	return err
}
