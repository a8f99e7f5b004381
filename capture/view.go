package capture

import (
	"bytes"
	"context"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/copal-archive/copal/browser"
	"github.com/copal-archive/copal/capture/internal/verdict"
	"github.com/copal-archive/copal/internal/classify/outline"
	"github.com/copal-archive/copal/internal/format/extract"
	"github.com/copal-archive/copal/internal/net/recorder"
)

// view returns what the page itself shows, or nil if it has no response.
func (p *pageCapture) view(ctx context.Context) *verdict.View {
	if !p.hasResponse() {
		return nil
	}
	source := p.fetcher.Markup()
	if source == nil {
		source = new(extract.Document)
	}
	view := newView(ctx, p.main, source)
	if !p.isPage() { // a sitemap that was guessed may well be answered with "not found"
		view.Markup = nil
	}
	if p.rendered.document != nil {
		view = p.renderedView(view, *p.rendered.document)
		view.FrameText = p.text
	}
	return view
}

// sourceView returns what the markup of x shows. It waits for the end of x.
func (p *pageCapture) sourceView(ctx context.Context, x *recorder.Exchange) *verdict.View {
	return newView(ctx, x, p.fetcher.Parse(ctx, x))
}

func newView(ctx context.Context, x *recorder.Exchange, source *extract.Document) *verdict.View {
	view := &verdict.View{Exchange: x, Source: source, Title: source.Title, Text: source.Text}
	contentType := x.State().Response.Header.Get("Content-Type")
	if source.Encoding != "" && (contentType == "" || strings.Contains(strings.ToLower(contentType), "html")) {
		view.Markup = func() io.Reader { return readMarkup(ctx, x, source.Encoding) }
	}
	return view
}

// renderedView returns what the browser has made of a document.
func (p *pageCapture) renderedView(source *verdict.View, d browser.Document) *verdict.View {
	x := source.Exchange
	view := &verdict.View{Exchange: x, Source: source.Source, Title: d.Title, Text: d.Text, IsRendered: true}
	if source.Markup != nil {
		view.Markup = func() io.Reader { return strings.NewReader(d.HTML) }
	}
	exchanges := p.recording.Exchanges(0)
	for _, later := range exchanges[slices.Index(exchanges, x)+1:] {
		if !later.State().Own && later.Request.URL.Path() != "/favicon.ico" {
			view.Loaded = append(view.Loaded, later.Request.URL.String())
		}
	}
	for _, load := range p.loadsOf(x.Request.URL.String()) {
		if !slices.Contains(p.check, load) && load.State().Response.Location() == "" {
			view.Loads++
		}
	}
	return view
}

// readMarkup returns the start of a body in UTF-8, or as much as can be read: the exchange keeps its own account of errors.
func readMarkup(ctx context.Context, x *recorder.Exchange, encodingName string) io.Reader {
	body, err := x.Body(ctx)
	if err != nil {
		return strings.NewReader("")
	}
	defer body.Close()
	start, _ := io.ReadAll(io.LimitReader(body, outline.MaxMarkup))
	if encoding, err := htmlindex.Get(encodingName); err == nil {
		return encoding.NewDecoder().Reader(bytes.NewReader(start))
	}
	return bytes.NewReader(start)
}
