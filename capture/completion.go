package capture

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/copal-archive/copal/behaviors"
	"github.com/copal-archive/copal/browser"
	"github.com/copal-archive/copal/internal/format/extract"
	"github.com/copal-archive/copal/internal/net/recorder"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// A completion fetches what a page's documents name and the browser did not
// ask for, so that the capture replays on any screen. Without a browser, that is everything.
type completion struct {
	job   *job
	ctx   context.Context
	leads map[*recorder.Exchange]lead // of the fetches that it made

	rendered  []*extract.Document // found in the browser, and not yet followed
	main      *extract.Document   // the page's own markup
	mainOf    *recorder.Exchange
	pageLinks linkSet
	favicon   string          // its URL, if the page names none; full Chrome asks for it too
	players   bool            // a document in the browser has sound or video
	movies    bool            // a document embeds Flash
	named     map[string]bool // of a sample: the URLs that stand in responses, not only in the browser
	media     mediaState
}

// A lead is why Copal fetches something.
type lead struct {
	kind     extract.Kind
	referer  *weburl.URL
	encoding string
	depth    int
	optional bool // the page is whole without it
	linked   bool // it is a file that the page links to
	unnamed  bool // nothing names it, so its absence is not worth a word
	rendered bool // only a document in the browser named it
	aside    bool // it is robots.txt or the form of a search, and no part of the page
	onward   bool // it is, or belongs to, a page that this one sends its reader on to

	base     *weburl.URL // against which a plug-in resolves
	fallback *weburl.URL // to try if this is not there
	guess    bool

	like      *recorder.Exchange // the player's request, whose header fields the server may insist on
	variables map[string]string  // of an HLS stream
	tile      bool
	segment   bool
	reload    bool // of a live manifest
}

var recordedKinds = map[extract.Kind]recorder.Kind{
	extract.Frame: recorder.Document, extract.Refresh: recorder.Document,
	extract.Style: recorder.Style, extract.Script: recorder.Script, extract.Font: recorder.Font,
	extract.Image: recorder.Image, extract.Icon: recorder.Image,
	extract.Media: recorder.Media, extract.Track: recorder.Media,
	extract.Manifest: recorder.Data, extract.Object: recorder.File, extract.Plugin: recorder.File, extract.Other: recorder.File,
}

func newCompletion(ctx context.Context, j *job) *completion {
	return &completion{job: j, ctx: ctx, leads: map[*recorder.Exchange]lead{}, named: map[string]bool{}, media: mediaState{
		running: map[*recorder.Exchange]bool{}, known: map[string]bool{}, spare: map[string]bool{}, liveSince: map[string]time.Time{},
	}}
}

// addRendered takes note of what a document names once its scripts have run.
func (c *completion) addRendered(d browser.Document) (markup *extract.Document) {
	base, err := weburl.Parse(d.BaseURL)
	if err != nil {
		return nil
	}
	c.players = c.players || strings.Contains(d.HTML, "<video") || strings.Contains(d.HTML, "<audio")
	// The markup's own base element, if it is relative, must not be applied twice.
	html := `<base href="` + strings.NewReplacer("&", "&amp;", `"`, "&quot;").Replace(base.String()) + `">` + d.HTML
	for contentType, text := range map[string]string{"text/html": html, "text/css": d.CSS} {
		source := extract.Source{URL: base, ContentType: contentType + "; charset=utf-8", QueryEncoding: d.Encoding, Controls: c.job.guard.isLoggedIn(base)}
		document, _ := extract.From(strings.NewReader(text), source) // a string cannot fail to be read
		c.rendered = append(c.rendered, &extract.Document{Refs: document.Refs, Unfetchable: document.Unfetchable})
		c.job.guard.read(document)
		if text == html {
			markup = document
		}
	}
	return markup
}

// addFound takes note of what the behaviors came across.
func (c *completion) addFound(report behaviors.Report) {
	for _, glimpse := range report.Glimpses {
		c.addRendered(glimpse)
	}
	found := new(extract.Document)
	for kind, urls := range map[extract.Kind][]string{extract.Link: report.Links, extract.Refresh: report.Onward} {
		for _, url := range urls {
			if u, err := weburl.Parse(url); err == nil {
				found.Refs = append(found.Refs, extract.Ref{URL: u, Kind: kind})
			}
		}
	}
	c.rendered = append(c.rendered, found)
}

// ended follows up an exchange of the visit.
func (c *completion) ended(x *recorder.Exchange) {
	for _, document := range c.rendered {
		c.follow(document, lead{referer: c.job.main.Request.URL, rendered: true})
	}
	c.rendered = nil
	defer c.fetchSegments(x)

	state, u := x.State(), x.Request.URL
	l, own := c.leads[x]
	if !own {
		l = lead{referer: c.job.main.Request.URL}
	}
	if !own && x.Request.URL.Path() == policyPath {
		c.leads[x] = lead{optional: true, unnamed: true}
	}
	switch {
	case l.aside:
	case x.Request.Method != http.MethodGet && state.Kind != recorder.Document:
	case !state.Own && x.Request.Method == http.MethodGet && needsWhole(state):
		c.fetchAs(u, state.Kind, l)
	case state.Head == nil:
	case state.Head.Location() != "":
		if next, err := u.Resolve(state.Head.Location()); err == nil && own {
			l.depth++
			c.fetchAs(next, state.Kind, l)
		}
	case state.Head.Status < http.StatusBadRequest || x == c.job.main:
		c.read(x, l)
	case l.fallback != nil:
		other := l
		other.fallback, l.unnamed = nil, true
		c.leads[x] = l
		c.fetchAs(l.fallback, state.Kind, other)
	}
}

// needsWhole reports whether Chrome got just a part of a resource, or lost it on the way.
func needsWhole(state recorder.State) bool {
	if state.Failure != nil {
		return state.Kind != recorder.Data && state.Kind != recorder.Beacon && state.Failure.Transient
	}
	return state.Head.Status == http.StatusPartialContent
}

// read follows what a response names, in its header and in its body.
func (c *completion) read(x *recorder.Exchange, l lead) {
	state, u := x.State(), x.Request.URL
	if x == c.job.main && c.readFeed(x) || c.readIndex(x, l) || l.linked && l.kind != extract.Plugin {
		return
	}
	document := c.parse(c.ctx, x)
	l.referer, l.encoding = u, cmp.Or(document.Encoding, l.encoding)
	c.follow(document, l)
	if state.Kind == recorder.Document {
		named := &extract.Document{Refs: extract.LinkHeader(state.Head.Header.Values("Link"), u)}
		if target, ok := extract.ParseRefresh(state.Head.Header.Get("Refresh"), u); ok {
			named.Refs = append(named.Refs, extract.Ref{URL: target, Kind: extract.Refresh})
		}
		c.follow(named, l)
	}
	if x == c.job.main && !c.job.request.Index && extract.IsPage(state.Head.Header.Get("Content-Type"), nil) {
		c.fetchFavicon(document, l)
	}
}

// follow fetches the resources that a document names, and collects its links.
func (c *completion) follow(document *extract.Document, from lead) {
	c.movies = c.movies || document.Movies
	if document.Cut {
		c.job.fallShort(from.referer.String() + " is too large to be read to its end")
	}
	for _, url := range document.Unfetchable {
		c.job.addUnfetchable(url)
	}
	for _, ref := range document.Refs {
		if c.job.sample != nil && !from.rendered {
			c.named[ref.URL.String()] = true
		}
		l := from
		l.kind, l.depth = ref.Kind, from.depth+1
		l.base, l.fallback, l.guess = ref.Base, ref.Fallback, ref.Guess && ref.Kind == extract.Plugin
		l.optional = from.optional || ref.Guess || ref.Kind == extract.Icon || ref.Kind == extract.Manifest
		switch ref.Kind {
		case extract.Link:
			c.followLink(ref, l)
		case extract.Refresh:
			c.pageLinks.add(ref.URL)
			if l.onward = true; !from.onward && !ref.Guess { // one step only: refreshes can count up for ever
				c.fetchAs(ref.URL, recorder.Document, l)
			}
		default:
			c.fetchAs(ref.URL, recordedKinds[ref.Kind], l)
		}
	}
}

func (c *completion) fetchAs(u *weburl.URL, kind recorder.Kind, l lead) *recorder.Exchange {
	if l.depth > maxDepth {
		c.job.note(fmt.Sprintf("Resources that lie more than %d references or redirects deep were left.", maxDepth))
		return nil
	}
	x := c.job.visit.Get(c.want(u, kind, l))
	if earlier, known := c.leads[x]; known && !l.optional {
		earlier.optional, earlier.guess = false, false
		c.leads[x] = earlier
	} else if !known && x.State().Own && x != c.job.main {
		c.leads[x] = l
	}
	return x
}

func (c *completion) want(u *weburl.URL, kind recorder.Kind, l lead) recorder.FetchRequest {
	want := recorder.FetchRequest{URL: u, Kind: kind, Referer: l.referer, Like: l.like}
	if l.linked || l.kind == extract.Refresh {
		want.Decision = c.job.guard.decideLink(u)
	} else {
		want.Decision = c.job.guard.decideResource(u, kind)
	}
	if l.linked {
		want.MaxSize = maxLinkedFileSize
	}
	return want
}

// fetchFavicon fetches the icon that browsers look for when a page names none.
func (c *completion) fetchFavicon(document *extract.Document, l lead) {
	for _, ref := range document.Refs {
		if ref.Kind == extract.Icon {
			return
		}
	}
	if icon, err := l.referer.Resolve("/favicon.ico"); err == nil {
		l.kind, l.optional, l.unnamed = extract.Icon, true, true
		c.favicon = icon.String()
		c.fetchAs(icon, recorder.Image, l)
	}
}
