package main

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/capture"
	"github.com/copal-archive/copal/internal/config"
	"github.com/copal-archive/copal/internal/replay/wayback"
)

type exactFlags struct {
	Exact  bool           `group:"Exact replay" help:"Open a Chrome window on the archive itself, with nothing rewritten."`
	URL    config.Address `group:"Exact replay" placeholder:"URL" help:"The page to begin at (default: the archive's first)."`
	Date   string         `group:"Exact replay" placeholder:"DATE" help:"Take its capture nearest to this, such as 2026-01-31 (default: the latest)."`
	Chrome string         `group:"Exact replay" env:"COPAL_CHROME" placeholder:"PATH" help:"The Chrome to use."`
}

func (f *exactFlags) check() error {
	if !f.Exact && (f.URL.URL != nil || f.Date != "") {
		return config.UsageErrorf("--url and --date are for --exact: in the viewer, type the address in the banner")
	}
	_, err := f.time()
	return err
}

func (f *exactFlags) time() (time.Time, error) {
	if f.Date == "" {
		return time.Now(), nil
	}
	t, err := wayback.ParseTimestamp(strings.NewReplacer("-", "", ":", "", " ", "", "T", "", "Z", "").Replace(f.Date))
	if err != nil {
		return t, config.UsageErrorf("--date %q is no date: write it as 2026, 2026-01-31 or 20260131235959", f.Date)
	}
	return t, nil
}

func (f *exactFlags) browse(ctx context.Context, files wayback.Files, out *output) error {
	page, err := f.firstPage(files)
	if err != nil {
		return err
	}
	capturer, err := capture.Open(ctx, "", capture.Options{Mode: capture.Browser, Visible: true, Chrome: f.Chrome, Log: out.log})
	if err != nil {
		return err
	}
	out.say("Showing %s as of %s. Close the window when you are done.", page.URL, page.Time.UTC().Format(time.DateTime))
	return cmp.Or(capturer.Browse(ctx, files.Reader, page), capturer.Close())
}

func (f *exactFlags) firstPage(files wayback.Files) (*archive.Page, error) {
	at, err := f.time()
	if err != nil {
		return nil, err
	}
	if f.URL.URL != nil {
		return files.PageNear(f.URL.URL, at)
	}
	for page, err := range files.Pages() {
		if err != nil || page.Outcome != "" && !page.Outcome.HasPage() {
			continue
		}
		var first config.Address
		if first.UnmarshalText([]byte(page.URL)) == nil {
			return files.PageNear(first.URL, at)
		}
	}
	return nil, errors.New("the archive lists no page: name one with --url")
}
