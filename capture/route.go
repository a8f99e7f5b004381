package capture

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/capture/internal/automode"
	"github.com/copal-archive/copal/internal/crawl/scope"
	"github.com/copal-archive/copal/internal/format/extract"
	"github.com/copal-archive/copal/internal/net/http1"
	"github.com/copal-archive/copal/internal/net/recorder"
)

// routing is what is decided on the way to the browser, or past it.
type routing struct {
	unchanged      bool             // its payload is the one that the crawl knows
	sample         *automode.Sample // if auto mode tries the page for its group
	lookups        []string         // the selectors that its scripts looked for, if it is a sample
	needsNoBrowser bool             // as a sample, it showed that the browser adds nothing
	choiceForms    []extract.ChoiceForm
}

// route decides whether the page goes to the browser.
func (p *pageCapture) route(ctx context.Context) error {
	if p.failure != "" || p.refusal != "" || !p.hasResponse() {
		return nil
	}
	ctx, cancel := context.WithDeadline(ctx, p.deadline)
	defer cancel()
	mode, reason := p.options.Mode, "the mode is "+string(p.options.Mode)
	p.unchanged = p.isUnchanged(ctx)
	switch isPage := p.isWebPage(ctx); {
	case p.unchanged:
		mode, reason = Classic, "it has not changed, and did without the browser"
	case p.main.Request.URL.IsFTP():
		mode, reason = Classic, "no browser speaks FTP"
	case !isPage && mode != Classic && p.behaviors.RunsFlash() && extract.IsMovie(p.startOfPage(ctx)):
		mode, reason = Browser, "it is a Flash movie"
		p.shim.ShowMovie(p.main.Request.URL)
	case !isPage:
		mode, reason = Classic, "it is no web page"
	case !p.isPage() || p.isThrottled():
		mode, reason = Classic, "there is nothing in it to show"
	case mode != Classic && p.isBomb(ctx):
		mode, reason = Classic, "it would swamp the browser"
	case mode == Auto:
		mode, reason = p.routeByContent(ctx)
	}
	p.page.Route, p.page.RouteReason = string(mode), reason
	return nil
}

func (p *pageCapture) isWebPage(ctx context.Context) bool {
	response := p.main.State().Response
	contentType := response.Header.Get("Content-Type")
	if recorder.IsAttachment(response) || response.Framing("GET") == 0 {
		return false
	}
	return extract.IsPage(contentType, nil) || extract.IsPage(contentType, p.startOfPage(ctx))
}

func (p *pageCapture) startOfPage(ctx context.Context) []byte {
	body, err := p.main.Body(ctx)
	if err != nil {
		return nil
	}
	defer body.Close()
	start, _ := io.ReadAll(io.LimitReader(body, 512)) // the exchange keeps its own account of errors
	return start
}

// isBomb unpacks a compressed page, if it comes whole at once. Chrome would choke on a bomb long before its end.
func (p *pageCapture) isBomb(ctx context.Context) bool {
	if len(p.main.State().Response.Header.Codings()) == 0 {
		return false
	}
	select {
	case <-p.main.Done():
	case <-time.After(min(lookAhead, time.Until(p.deadline))):
		return false
	}
	body, err := p.main.Body(ctx)
	if err != nil {
		return false
	}
	defer body.Close()
	_, err = io.Copy(io.Discard, body)
	return errors.Is(err, http1.ErrBomb)
}

func (p *pageCapture) routeByContent(ctx context.Context) (Mode, string) {
	document := p.fetcher.Parse(ctx, p.main)
	isEmbed := func(r extract.Ref) bool { return r.Kind == extract.Frame || r.Kind == extract.Object }
	embeds := slices.ContainsFunc(document.Refs, isEmbed)
	switch {
	case document.Movies:
		return Browser, "it has a Flash movie"
	case p.sourceView(ctx, p.main).MayBeCheck():
		return Browser, "it may be a check that a browser passes"
	case mayBeGate(document):
		return Browser, "it may be an entry gate"
	case !document.Scripted && !embeds:
		return Classic, "it has nothing to run"
	case p.url.HasRoute():
		return Browser, "its scripts choose what it shows by its address"
	case document.Shape == nil || document.Cut:
		return Browser, "it has scripts"
	}
	p.result.Group = fmt.Sprintf("%s %x", scope.HostOf(p.main.Request.URL), document.Shape.Scripts)
	if document.Robots.NoIndex { // such pages are the software's own, and say little of its articles
		p.result.Group += " noindex"
	}
	if p.request.Redo {
		p.router.Distrust(p.result.Group)
	}
	document.Shape.Hooks[fmt.Sprint("status ", p.main.State().Response.Status)] = true
	began := time.Now()
	choice := p.router.Choose(ctx, p.result.Group, document.Shape)
	p.deadline = p.deadline.Add(time.Since(began)) // waiting for other pages is not this one's doing
	p.sample = choice.Sample
	if p.sample != nil {
		p.fetcher.Named = map[string]bool{}
	}
	if choice.Browser {
		return Browser, choice.Reason
	}
	return Classic, choice.Reason
}

// collectLookups asks a sample what its scripts have looked for so far.
func (r *rendering) collectLookups(ctx context.Context) (err error) {
	if frame := r.mainFrame(); frame != nil && r.sample != nil {
		r.lookups, err = frame.Lookups(ctx)
	}
	return err
}

// reportSample tells the router, once, what the browser found that reading the responses would not have.
func (p *pageCapture) reportSample() {
	if p.sample == nil {
		return
	}
	p.learnChoices()
	finished := p.page.Outcome != "" && p.page.Outcome != archive.Failed && len(p.log.PartialReasons) == 0
	additions := append(automode.Additions(p.fetcher), p.formAdditions()...)
	p.needsNoBrowser, p.result.Disproved = p.sample.Report(automode.Findings{Additions: additions, Lookups: p.lookups, Whole: finished})
	p.sample = nil
}
