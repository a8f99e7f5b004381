// Package resources fetches what a page's documents name and the browser did not ask for, so that
// the capture replays on any screen. Without a browser, that is everything.
package resources

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/copal-archive/copal/capture/internal/flash"
	"github.com/copal-archive/copal/capture/internal/guard"
	"github.com/copal-archive/copal/capture/internal/pagelog"
	"github.com/copal-archive/copal/internal/format/extract"
	"github.com/copal-archive/copal/internal/net/recorder"
	"github.com/copal-archive/copal/internal/net/weburl"
)

const maxDepth = 32 // of resources that name, or redirect to, resources

// Options holds a Fetcher's settings.
type Options struct {
	URL       *weburl.URL // that was asked for
	Recording *recorder.Recording
	Guard     *guard.Guard
	Shim      *flash.Shim
	Log       *pagelog.Log
	Cache     *ParseCache
	PagePaths *PagePaths

	NoLinkedFiles     bool
	NoMedia, AllMedia bool
	MaxMedia          int64
	LiveTime          time.Duration
	MaxTiles          int
	CapturedAt        time.Time // if the page comes from an archive, where no stream is live any more

	FollowsLinks bool       // a crawl is to follow the page's links
	WantsShape   bool       // of the page's markup, for auto mode
	WantsFeeds   bool       // that the page links to
	IsFeed       bool       // the page is a sitemap or a feed, and is wanted only for its links
	ChangesSince *time.Time // it is a change log, of which only later lines are wanted
}

// A Fetcher fetches one page's resources. It is for one goroutine at a time.
type Fetcher struct {
	Options
	Main  *recorder.Exchange // the page itself; the caller keeps it up to date
	Named map[string]bool    // if the caller sets it: the URLs that stand in responses, and not only in the browser

	// What it has found.
	Feeds      []string             // and sitemaps
	Alternates []string             // among the links
	Modified   map[string]time.Time // by link, as a feed or a sitemap says
	IsSitemap  bool                 // the page is one, or another list of pages that is no feed
	Favicon    string               // its URL, if the page names none; full Chrome asks for it too
	HasMovies  bool
	HasPlayers bool // a document in the browser has sound or video

	ctx       context.Context
	reasons   map[*recorder.Exchange]Reason
	rendered  []*extract.Document // found in the browser, and not yet followed
	markup    *extract.Document
	markupOf  *recorder.Exchange
	readEarly map[*recorder.Exchange]bool
	pageLinks linkSet
	media     mediaState
	fonts     fontState
}

// NewFetcher returns one that stops reading when ctx ends.
func NewFetcher(ctx context.Context, options Options) *Fetcher {
	return &Fetcher{Options: options, ctx: ctx, reasons: map[*recorder.Exchange]Reason{}, media: newMediaState()}
}

// ReasonFor returns why x was fetched. It is the zero Reason for what Chrome asked for.
func (f *Fetcher) ReasonFor(x *recorder.Exchange) Reason { return f.reasons[x] }

// SetNeed says how much the page depends on an exchange that the caller has started.
func (f *Fetcher) SetNeed(x *recorder.Exchange, need Need) { f.reasons[x] = Reason{Need: need} }

var recordedKinds = map[extract.Kind]recorder.Kind{
	extract.Frame: recorder.Document, extract.Refresh: recorder.Document,
	extract.Style: recorder.Style, extract.Script: recorder.Script, extract.Font: recorder.Font,
	extract.Image: recorder.Image, extract.Icon: recorder.Image,
	extract.Media: recorder.Media, extract.Track: recorder.Media,
	extract.Manifest: recorder.Data, extract.Object: recorder.File, extract.Plugin: recorder.File, extract.Other: recorder.File,
}

// FollowUp reads an exchange that has ended, and fetches what it names.
func (f *Fetcher) FollowUp(x *recorder.Exchange) {
	for _, document := range f.rendered {
		f.follow(document, Reason{Referer: f.Main.Request.URL, InBrowserOnly: true})
	}
	f.rendered = nil
	defer f.fetchSegments(x)

	state, u := x.State(), x.Request.URL
	why, own := f.reasons[x]
	if !own {
		why = Reason{Referer: f.Main.Request.URL}
	}
	if !own && x.Request.URL.Path() == flash.PolicyPath {
		f.reasons[x] = Reason{Need: Unnamed}
	}
	switch {
	case why.Need == Auxiliary:
	case x.Request.Method == http.MethodHead:
		f.fetchAfterHead(x, why)
	case x.Request.Method != http.MethodGet && state.Kind != recorder.Document:
	case !state.Own && x.Request.Method == http.MethodGet && isIncomplete(state):
		f.fetch(u, state.Kind, why)
	case state.Response == nil:
	case state.Response.Location() != "":
		if next, err := u.Resolve(state.Response.Location()); err == nil && own {
			why.depth++
			f.fetch(next, state.Kind, why)
		}
	case state.Response.Status < http.StatusBadRequest || x == f.Main:
		f.read(x, why)
	case why.fallback != nil:
		other := why
		other.fallback = nil
		why.Need = Unnamed
		f.reasons[x] = why
		f.fetch(why.fallback, state.Kind, other)
	}
}

// isIncomplete reports whether Chrome got just a part of a resource, or lost it on the way.
func isIncomplete(state recorder.State) bool {
	if state.Failure != nil {
		return state.Kind != recorder.Data && state.Kind != recorder.Beacon && state.Failure.Transient
	}
	return state.Response.Status == http.StatusPartialContent
}

// read follows what a response names, in its header and in its body.
func (f *Fetcher) read(x *recorder.Exchange, why Reason) {
	state, u := x.State(), x.Request.URL
	if x == f.Main && f.readFeed(x) || f.readMediaManifest(x, why) {
		return
	}
	f.readFileLinks(x, why)
	if why.Role == LinkedFile {
		f.PagePaths.note(x)
	}
	if why.Role == LinkedFile && why.Kind != extract.Plugin {
		return
	}
	document := f.Parse(f.ctx, x)
	why.Referer, why.encoding = u, cmp.Or(document.Encoding, why.encoding)
	f.follow(document, why)
	if state.Kind == recorder.Document {
		named := &extract.Document{Refs: extract.LinkHeader(state.Response.Header.Values("Link"), u)}
		if target, ok := extract.ParseRefresh(state.Response.Header.Get("Refresh"), u); ok {
			named.Refs = append(named.Refs, extract.Ref{URL: target, Kind: extract.Refresh})
		}
		f.follow(named, why)
	}
	if x == f.Main && !f.IsFeed && !u.IsFTP() && extract.IsPage(state.Response.Header.Get("Content-Type"), nil) {
		f.fetchFavicon(document, why)
	}
}

// follow fetches the resources that a document names, and collects its links.
func (f *Fetcher) follow(document *extract.Document, from Reason) {
	f.HasMovies = f.HasMovies || document.Movies
	if document.Cut {
		f.Log.MarkPartial(from.Referer.String() + " is too large to be read to its end")
	}
	for _, url := range document.Unfetchable {
		f.Log.AddUnfetchable(url)
	}
	f.addCharacters(document.Characters)
	for _, ref := range document.Refs {
		if f.Named != nil && !from.InBrowserOnly {
			f.Named[ref.URL.String()] = true
		}
		why := from.follow(ref)
		switch ref.Kind {
		case extract.Link:
			f.followLink(ref, why)
		case extract.Font:
			f.followFont(ref, why)
		case extract.Refresh:
			f.pageLinks.add(ref.URL, maxLinks)
			why.afterRefresh = true
			if !from.afterRefresh && !ref.Guess { // one step only: refreshes can count up for ever
				f.fetch(ref.URL, recorder.Document, why)
			}
		default:
			f.fetch(ref.URL, recordedKinds[ref.Kind], why)
		}
	}
}

// FetchRequired fetches something that the page is known to need.
func (f *Fetcher) FetchRequired(u *weburl.URL, kind recorder.Kind) {
	f.fetch(u, kind, Reason{Referer: f.Main.Request.URL})
}

func (f *Fetcher) fetch(u *weburl.URL, kind recorder.Kind, why Reason) *recorder.Exchange {
	if why.depth > maxDepth {
		f.Log.Note(fmt.Sprintf("Resources that lie more than %d references or redirects deep were left.", maxDepth))
		return nil
	}
	x := f.Recording.Get(f.requestFor(u, kind, why))
	if earlier, known := f.reasons[x]; known && !why.IsOptional() && earlier.Need < Unnamed {
		earlier.Need = Required
		f.reasons[x] = earlier
	} else if !known && x.State().Own && x != f.Main {
		f.reasons[x] = why
	}
	return x
}

func (f *Fetcher) requestFor(u *weburl.URL, kind recorder.Kind, why Reason) recorder.FetchRequest {
	request := recorder.FetchRequest{URL: u, Kind: kind, Referer: why.Referer, Like: why.like, Icon: why.Kind == extract.Icon}
	if why.Role == LinkedFile || why.Kind == extract.Refresh {
		request.Decision = f.Guard.DecideLink(u)
	} else {
		request.Decision = f.Guard.DecideResource(u, kind)
	}
	if why.Role == LinkedFile {
		request.MaxSize = maxLinkedFileSize
	}
	return request
}

// fetchFavicon fetches the icon that browsers look for when a page names none.
func (f *Fetcher) fetchFavicon(document *extract.Document, why Reason) {
	for _, ref := range document.Refs {
		if ref.Kind == extract.Icon {
			return
		}
	}
	if icon, err := why.Referer.Resolve("/favicon.ico"); err == nil {
		why.Kind, why.Need = extract.Icon, Unnamed
		f.Favicon = icon.String()
		f.fetch(icon, recorder.Image, why)
	}
}
