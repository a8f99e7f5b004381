package capture

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/classify/trackers"
	"github.com/copal-archive/copal/internal/crawl/scope"
	"github.com/copal-archive/copal/internal/format/extract"
	"github.com/copal-archive/copal/internal/net/http1"
	"github.com/copal-archive/copal/internal/net/recorder"
	"github.com/copal-archive/copal/internal/replay/lookup"
)

// route decides whether the page goes to the browser.
func (j *job) route(ctx context.Context) Mode {
	ctx, cancel := context.WithDeadline(ctx, j.deadline)
	defer cancel()
	if j.failure != "" || j.refusal != "" || j.main.State().Head == nil {
		return Classic
	}
	mode, reason := j.options.Mode, "the mode is "+string(j.options.Mode)
	j.asKnown = j.isAsKnown(ctx)
	switch isPage := j.isWebPage(ctx); {
	case j.sitting != nil:
	case j.asKnown:
		mode, reason = Classic, "it has not changed, and did without the browser"
	case !isPage && mode != Classic && j.behaviors.RunsFlash() && extract.IsMovie(j.startOfPage(ctx)):
		mode, reason, j.stage.movie = Browser, "it is a Flash movie", j.main.Request.URL
	case !isPage:
		mode, reason = Classic, "it is no web page"
	case j.request.Index || j.isThrottled():
		mode, reason = Classic, "there is nothing in it to show"
	case mode != Classic && j.isBomb(ctx):
		mode, reason = Classic, "it would swamp the browser"
	case mode == Auto:
		mode, reason = j.routeByContent(ctx)
	}
	j.page.Route, j.page.RouteReason = string(mode), reason
	return mode
}

func (j *job) isWebPage(ctx context.Context) bool {
	head := j.main.State().Head
	contentType := head.Header.Get("Content-Type")
	if recorder.IsAttachment(head) || head.Framing("GET") == 0 {
		return false
	}
	return extract.IsPage(contentType, nil) || extract.IsPage(contentType, j.startOfPage(ctx))
}

func (j *job) startOfPage(ctx context.Context) []byte {
	body, err := j.main.Body(ctx)
	if err != nil {
		return nil
	}
	defer body.Close()
	start, _ := io.ReadAll(io.LimitReader(body, 512)) // the exchange keeps its own account of errors
	return start
}

// isBomb unpacks a compressed page, if it comes whole at once. Chrome would choke on a bomb long before its end.
func (j *job) isBomb(ctx context.Context) bool {
	if len(j.main.State().Head.Header.Codings()) == 0 {
		return false
	}
	select {
	case <-j.main.Done():
	case <-time.After(min(lookAhead, time.Until(j.deadline))):
		return false
	}
	body, err := j.main.Body(ctx)
	if err != nil {
		return false
	}
	defer body.Close()
	_, err = io.Copy(io.Discard, body)
	return errors.Is(err, http1.ErrBomb)
}

func (j *job) routeByContent(ctx context.Context) (Mode, string) {
	document := j.completion.parse(ctx, j.main)
	embeds := slices.ContainsFunc(document.Refs, func(r extract.Ref) bool { return r.Kind == extract.Frame || r.Kind == extract.Object })
	switch {
	case document.Movies:
		return Browser, "it has a Flash movie"
	case !document.Scripted && !embeds:
		return Classic, "it has nothing to run"
	case document.Shape == nil || document.Cut:
		return Browser, "it has scripts"
	}
	j.result.Group = fmt.Sprintf("%s %x", scope.HostOf(j.main.Request.URL), document.Shape.Scripts)
	if j.request.Redo {
		j.router.Distrust(j.result.Group)
	}
	document.Shape.Hooks[fmt.Sprint("status ", j.main.State().Head.Status)] = true
	began := time.Now()
	choice := j.router.Choose(ctx, j.result.Group, document.Shape.Hooks)
	j.deadline, j.sample = j.deadline.Add(time.Since(began)), choice.Sample // waiting for other pages is not this one's doing
	if choice.Browser {
		return Browser, choice.Reason
	}
	return Classic, choice.Reason
}

// reportSample tells the router what the browser found that classic extraction would not have.
func (j *job) reportSample() {
	if j.sample == nil {
		return
	}
	named := j.completion.named
	var additions []string
	for _, x := range j.visit.Exchanges(0) {
		state, u := x.State(), x.Request.URL
		switch {
		case state.Head == nil || state.Head.Status >= http.StatusBadRequest || state.Kind == recorder.Beacon || trackers.Match(u):
		case state.Head.Location() != "":
			if next, err := u.Resolve(state.Head.Location()); err == nil && (state.Own || named[u.String()]) {
				named[next.String()] = true
			}
		case !x.Request.Repeatable():
			body := sha256.New()
			_, _ = io.Copy(body, x.Request.BodyReader()) // it has been read once
			additions = append(additions, fmt.Sprintf("%s %x", u, body.Sum(nil)))
		case !named[u.String()] && (!state.Own || j.completion.leads[x].rendered) && u.String() != j.completion.favicon:
			additions = append(additions, lookup.FuzzyKey(u.String()))
		}
	}
	for _, link := range j.completion.pageLinks.urls {
		if u, err := j.url.Resolve(link); !named[link] && err == nil && u.Site() == j.main.Request.URL.Site() {
			additions = append(additions, "link "+link) // those to other sites are mostly for sharing the page
		}
	}
	j.simple, j.result.Disproved = j.sample.Report(additions, j.page.Outcome != "" && j.page.Outcome != archive.Failed && len(j.shortfalls) == 0)
}
