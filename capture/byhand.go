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
	"github.com/copal-archive/copal/internal/net/proxy"
	"github.com/copal-archive/copal/internal/net/recorder"
)

// CaptureByHand shows url in a window, and records all that a person does there until the
// last window is closed or ctx ends. It returns a page for each document that was shown.
// The Capturer must be Visible.
func (c *Capturer) CaptureByHand(ctx context.Context, url string) ([]*archive.Page, error) {
	if c.collection == nil || !c.options.Visible {
		return nil, errors.New("a capture by hand needs a collection, and a visible browser")
	}
	j, err := c.newJob(Request{URL: url, Seed: true})
	if err != nil {
		return nil, err
	}
	j.sitting = &sitting{job: j, over: ctx, sights: map[*browser.Frame]*sight{}}
	if err := j.run(context.WithoutCancel(ctx), recorder.Page{Passwords: &j.sitting.passwords}); err != nil {
		return nil, err
	}
	pages := append([]*archive.Page{&j.conclude().Page}, j.sitting.laterPages()...)
	for _, page := range pages {
		if text, _ := json.Marshal(page); j.sitting.passwords.Mask(text) { // a form may have put one in a URL
			*page = archive.Page{}
			_ = json.Unmarshal(text, page) // only letters within strings have changed
		}
		if err := c.collection.WritePage(page); err != nil {
			return nil, err
		}
	}
	return pages, nil
}

// A sitting is a person's time at the browser. Its first page accounts for all that was fetched.
type sitting struct {
	*job
	over      context.Context
	passwords recorder.Passwords
	tab       *browser.Tab
	sights    map[*browser.Frame]*sight
	order     []*sight
}

// A sight is a window's document, as it was last seen.
type sight struct {
	*job     // that keeps its renditions
	document browser.Document
	last     time.Time
	pictured bool
}

func (s *sitting) hold(ctx context.Context) error {
	listener, err := proxy.Listen(s.identity, s.visit.Serve)
	if err != nil {
		return err
	}
	defer s.client.BlockOwnListener(listener.Address())()
	defer listener.Close()
	s.tab, err = s.pool.Open(ctx, browser.TabOptions{
		Proxy: listener.Address().String(), Traffic: s.visit, Device: s.device, Cookies: s.jar.All(), Storage: s.storage(), OnPassword: s.passwords.Add,
	})
	if err != nil {
		return err
	}
	defer s.tab.Close()
	s.page.RouteReason = "a person browsed"
	if err := s.tab.Navigate(ctx, s.main.Request.URL.WithFragment(), ""); err != nil {
		s.fallShort(err.Error())
	}
	if err := watchPerson(s.over, s.tab, s.look); err != nil && s.over.Err() == nil {
		return err
	}
	s.deadline = time.Now().Add(s.options.PageTimeout) // for completing what the documents name
	for _, seen := range s.order {
		s.completion.addRendered(seen.document)
		if seen.text, seen.page.Title = seen.document.Text, seen.document.Title; seen.job != s.job {
			err = errors.Join(err, seen.keep("text", "text/plain; charset=utf-8", []byte(seen.text)))
		}
	}
	return err
}

func (s *sitting) look(ctx context.Context) error {
	const settled = time.Second // after which a document is pictured, and between looks at it
	for _, frame := range s.tab.Frames() {
		seen := s.sights[frame]
		if !frame.Top() || seen != nil && time.Since(seen.last) < settled {
			continue
		}
		document, err := frame.Document(ctx)
		if err != nil {
			continue
		}
		if seen == nil {
			if seen = s.newSight(document.URL); seen == nil {
				continue
			}
			s.sights[frame], s.order = seen, append(s.order, seen)
		} else if !seen.pictured && frame.Main() {
			seen.pictured = true
			if err := (&rendering{job: seen.job, tab: s.tab}).takeScreenshot(ctx); err != nil {
				return err
			}
		}
		seen.document, seen.last = document, time.Now()
	}
	if held, err := s.tab.Cookies(ctx); err == nil {
		s.jar.Replace(held)
	}
	return nil
}

// newSight returns nil for what is not of the web, such as a blank tab.
func (s *sitting) newSight(url string) *sight {
	target := []byte(url)
	s.passwords.Mask(target)
	later, err := s.newJob(Request{URL: string(target)})
	if err != nil {
		return nil
	} else if len(s.order) == 0 {
		return &sight{job: s.job}
	}
	url, _, _ = strings.Cut(url, "#")
	for _, x := range s.visit.Exchanges(0) {
		if x.Request.URL.String() == url && x.State().Head != nil {
			later.main = x
		}
	}
	return &sight{job: later}
}

func (s *sitting) laterPages() (pages []*archive.Page) {
	for _, seen := range s.order {
		if seen.job == s.job || seen.main == nil || seen.main.State().Entry == nil {
			continue
		}
		page, entry := &seen.page, seen.main.State().Entry
		page.Time, page.Status, page.MIME, page.Route, page.RouteReason = entry.Time, entry.Status, entry.MIME, s.page.Route, s.page.RouteReason
		page.Notes = []string{"Its resources are listed with the page at which the person began, " + s.page.URL + "."}
		if page.Outcome = archive.Complete; slices.ContainsFunc(s.page.Problems, func(p archive.Problem) bool { return p.Gap && p.URL != s.url.String() }) {
			page.Outcome, page.Reason = archive.Partial, "something is missing from this page, or from another of the same sitting"
		}
		pages = append(pages, page)
	}
	return pages
}
