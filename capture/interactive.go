package capture

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/browser"
	"github.com/copal-archive/copal/capture/internal/login"
	"github.com/copal-archive/copal/internal/net/recorder"
)

// CaptureByHand shows url in a window, and records all that a person does there until the
// last window is closed or ctx ends. It returns a page for each document that was shown.
// The Capturer must be Visible.
func (c *Capturer) CaptureByHand(ctx context.Context, url string) ([]*archive.Page, error) {
	if c.collection == nil || !c.options.Visible {
		return nil, errors.New("a capture by hand needs a collection, and a visible browser")
	}
	p, err := c.newPageCapture(Request{URL: url, Seed: true}, liveSource{c.collection})
	if err != nil {
		return nil, err
	}
	s := &interactiveSession{first: p, over: ctx, byFrame: map[*browser.Frame]*visitedPage{}}
	if _, err := p.run(context.WithoutCancel(ctx), recorder.Page{Passwords: &s.passwords}, s.browse); err != nil {
		return nil, err
	}
	if err := p.keepTexts(); err != nil {
		return nil, err
	}
	pages := append([]*archive.Page{&p.buildResult().Page}, s.laterPages()...)
	for _, page := range pages {
		if text, _ := json.Marshal(page); s.passwords.Mask(text) { // a form may have put one in a URL
			*page = archive.Page{}
			_ = json.Unmarshal(text, page) // only letters within strings have changed
		}
		if err := c.collection.WritePage(page); err != nil {
			return nil, err
		}
	}
	return pages, nil
}

// An interactiveSession is a person's time at the browser.
type interactiveSession struct {
	first     *pageCapture // which accounts for all that was fetched
	over      context.Context
	passwords recorder.Passwords
	tab       *browser.Tab
	byFrame   map[*browser.Frame]*visitedPage
	visited   []*visitedPage
}

// A visitedPage is a window's document, as it was last seen.
type visitedPage struct {
	*pageCapture  // that keeps its renditions
	document      browser.Document
	seenAt        time.Time
	hasScreenshot bool
}

func (s *interactiveSession) browse(ctx context.Context) error {
	p := s.first
	if p.failure != "" || p.refusal != "" || !p.hasResponse() {
		return nil
	}
	tab, closeTab, err := p.openTab(ctx, p.recording.Serve, browser.TabOptions{
		Traffic: p.recording, Cookies: p.jar.All(), Storage: p.storage(), OnPassword: s.passwords.Add,
	})
	if err != nil {
		return err
	}
	defer closeTab()
	s.tab = tab
	p.page.Route, p.page.RouteReason = string(Browser), "a person browsed"
	if err := tab.Navigate(ctx, p.main.Request.URL.WithFragment(), ""); err != nil {
		p.log.MarkPartial(err.Error())
	}
	if err := login.WatchPerson(s.over, tab, s.readWindows); err != nil && s.over.Err() == nil {
		return err
	}
	p.deadline = time.Now().Add(p.options.PageTimeout) // for fetching what the documents name
	for _, seen := range s.visited {
		p.fetcher.AddRendered(seen.document)
		seen.text, seen.page.Title = seen.document.Text, seen.document.Title
		if seen.pageCapture == p {
			continue
		}
		if err := seen.keepTexts(); err != nil {
			return err
		}
	}
	return nil
}

// readWindows returns only fatal errors, since a window may close at any moment.
func (s *interactiveSession) readWindows(ctx context.Context) error {
	const interval = time.Second // after which a document gets its screenshot, and between readings of it
	for _, frame := range s.tab.Frames() {
		seen := s.byFrame[frame]
		if !frame.Top() || seen != nil && time.Since(seen.seenAt) < interval {
			continue
		}
		document, err := frame.Document(ctx)
		if err != nil {
			continue
		}
		if seen == nil {
			if seen = s.newVisitedPage(document.URL); seen == nil {
				continue
			}
			s.byFrame[frame] = seen
			s.visited = append(s.visited, seen)
		} else if !seen.hasScreenshot && frame.Main() {
			seen.hasScreenshot = true
			if err := (&rendering{pageCapture: seen.pageCapture, tab: s.tab}).takeScreenshot(ctx); isFatal(err) {
				return err
			}
		}
		seen.document, seen.seenAt = document, time.Now()
	}
	if held, err := s.tab.Cookies(ctx); err == nil {
		s.first.jar.Replace(held)
	}
	return nil
}

// newVisitedPage returns nil for what is not of the web, such as a blank tab.
func (s *interactiveSession) newVisitedPage(url string) *visitedPage {
	target := []byte(url)
	s.passwords.Mask(target)
	later, err := s.first.newPageCapture(Request{URL: string(target)}, s.first.source)
	if err != nil {
		return nil
	} else if len(s.visited) == 0 {
		return &visitedPage{pageCapture: s.first}
	}
	url, _, _ = strings.Cut(url, "#")
	for _, x := range s.first.recording.Exchanges(0) {
		if x.Request.URL.String() == url && x.State().Response != nil {
			later.main = x
		}
	}
	return &visitedPage{pageCapture: later}
}

func (s *interactiveSession) laterPages() (pages []*archive.Page) {
	first := &s.first.page
	hasGaps := slices.ContainsFunc(first.Problems, func(p archive.Problem) bool { return p.Gap && p.URL != s.first.url.String() })
	for _, seen := range s.visited {
		if seen.pageCapture == s.first || seen.main == nil || seen.main.State().Entry == nil {
			continue
		}
		page, entry := &seen.page, seen.main.State().Entry
		page.Time, page.Status, page.MIME = entry.Time, entry.Status, entry.MIME
		page.Route, page.RouteReason = first.Route, first.RouteReason
		page.Notes = []string{"Its resources are listed with the page at which the person began, " + first.URL + "."}
		page.Outcome = archive.Complete
		if hasGaps {
			page.Outcome, page.Reason = archive.Partial, "something is missing from this page, or from another of the same session"
		}
		pages = append(pages, page)
	}
	return pages
}
