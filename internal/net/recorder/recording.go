package recorder

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/net/cookies"
	"github.com/copal-archive/copal/internal/net/httpclient"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// connectionsPerServer is Chrome's limit of HTTP/1 connections to one server.
const connectionsPerServer = 6

// A Page holds the settings of one Recording.
type Page struct {
	ID        string
	URL       *weburl.URL // nil if a person is browsing
	Cookies   *cookies.Jar
	Trusted   string     // the origin that may see the operator's credentials, if any
	Anonymous bool       // the operator's credentials are left out
	Passwords *Passwords // set if a person is browsing, and so may log in anywhere

	// Decide, if set, is shown each of Chrome's requests, concurrently.
	Decide func(*httpclient.Request, Kind) Decision

	Source Source // nil for the live web
}

// A Recording records the exchanges of one page. It must be ended with Finish.
type Recording struct {
	*Recorder
	page     Page
	ctx      context.Context // ends every exchange
	stop     context.CancelFunc
	running  sync.WaitGroup
	progress atomic.Int64 // when one of Copal's own fetches last got on, in Unix nanoseconds

	mu              sync.Mutex
	exchanges       []*Exchange
	open            map[*Exchange]bool
	ended           []*Exchange          // and not yet shown by Finish
	gets            map[string]*Exchange // the latest GET of each whole resource
	connectionSlots map[string]chan struct{}
	polls           map[string]bool // the paths at which a request has timed out
	absentImages    map[string]int  // how often each was asked for again after a 404
	changed         chan struct{}   // closed, and replaced, when an exchange begins, is answered or ends
	activity        int
	writeError      error
	conditional     bool
	sharesSince     time.Time
}

// Record begins a page. Ending ctx abandons it.
func (r *Recorder) Record(ctx context.Context, page Page) *Recording {
	if page.Source == nil {
		page.Source = LiveWeb{}
	}
	ctx, stop := context.WithCancel(ctx)
	return &Recording{
		Recorder: r, page: page, ctx: ctx, stop: stop, changed: make(chan struct{}),
		open: map[*Exchange]bool{}, gets: map[string]*Exchange{}, connectionSlots: map[string]chan struct{}{}, polls: map[string]bool{},
		absentImages: map[string]int{},
	}
}

// A FetchRequest is a resource that Copal fetches of its own accord.
type FetchRequest struct {
	URL     *weburl.URL
	Kind    Kind
	Referer *weburl.URL
	MaxSize int64 // if lower than the Recorder's
	Main    bool  // the page itself: it waits for nothing, and is kept for Chrome
	Again   bool  // fetch it even if the recording has it

	Icon      bool      // of the site, and not of the page
	Like      *Exchange // a script's request, to be imitated
	Known     string    // the digest of an earlier capture, about which to ask
	Post      *string   // a form's fields, to send
	NotBefore time.Time
	Decision  Decision
}

// Get returns the recording's exchange for w.URL, and starts one if there is none,
// or if Chrome's failed in a way that a second try may fix.
func (rec *Recording) Get(w FetchRequest) *Exchange {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	if x := rec.gets[w.URL.String()]; x != nil && !w.Again && !x.worthRetrying() {
		return x
	}
	header := rec.options.ClientHeaders.build(w.URL, w.Kind, w.Referer, rec.page.Cookies.Header(w.URL))
	if w.Like != nil {
		header = imitate(header, w.URL, w.Like.Request)
	}
	r := &httpclient.Request{Method: http.MethodGet, URL: w.URL, Header: header}
	if w.Post != nil {
		r.Method, r.Body = http.MethodPost, io.NewSectionReader(strings.NewReader(*w.Post), 0, int64(len(*w.Post)))
		r.Header = header.With("Content-Type", "application/x-www-form-urlencoded").With("Origin", cmp.Or(w.Referer, w.URL).Origin())
	}
	return rec.start(r, w.Kind, &w, w.Decision)
}

// start begins an exchange, for Chrome if own is nil. The caller holds rec.mu.
func (rec *Recording) start(r *httpclient.Request, kind Kind, own *FetchRequest, decision Decision) *Exchange {
	origin := r.URL.Origin()
	switch {
	case decision.Anonymous:
		r.Header = withoutCredentials(rec.anonymous.applyTo(r.Header, r.URL, false))
	case rec.page.Anonymous:
		r.Header = rec.anonymous.applyTo(r.Header, r.URL, false)
	default:
		r.Header = rec.options.ClientHeaders.applyTo(r.Header, r.URL, origin == rec.page.Trusted)
		rec.addCredentials(r)
	}
	if rec.connectionSlots[origin] == nil {
		rec.connectionSlots[origin] = make(chan struct{}, connectionsPerServer)
	}
	r.ConnectionSlots = rec.connectionSlots[origin]

	ctx, cancel := context.WithCancelCause(rec.ctx)
	x := &Exchange{
		Request: r, recording: rec, ownRequest: own, decision: decision, cancel: cancel, kind: kind, started: time.Now(),
		responded: make(chan struct{}), done: make(chan struct{}),
	}
	x.inLoop = own == nil && rec.isAskedInLoop(x)
	if last := rec.gets[r.URL.String()]; last != nil {
		x.isRepeat = own == nil && last.ownRequest == nil
	}
	refusal := rec.refusal(x)
	if len(rec.exchanges) <= maxRequests { // the first refusal is listed, for all the rest
		rec.exchanges = append(rec.exchanges, x)
		if x.asksForAll() && !x.inLoop || own != nil && own.Main {
			rec.gets[r.URL.String()] = x
		}
	}
	if refusal == nil && !x.inLoop && rec.page.Source.respondAtOnce(x) {
		return x
	}
	rec.open[x] = true
	x.notify()
	rec.running.Go(func() {
		defer cancel(nil)
		growStack()
		if refusal == nil {
			refusal = x.awaitTurn(ctx)
		}
		if refusal != nil {
			x.finish(refusal)
		} else {
			x.finish(rec.page.Source.respond(ctx, x))
		}
	})
	return x
}

func (rec *Recording) refusal(x *Exchange) error {
	if len(rec.exchanges) >= maxRequests {
		return &Failure{Cause: archive.Refused, Reason: fmt.Sprintf("the page made over %d requests", maxRequests)}
	}
	url := x.Request.URL.String()
	for _, rule := range rec.options.Block {
		if rule.MatchString(url) {
			return &Failure{Cause: archive.Refused, Reason: "blocked by the rule " + rule.String(), Deliberate: true}
		}
	}
	if match, isListed := x.listedAsBlocked(); isListed {
		return &Failure{Cause: archive.Refused, Reason: fmt.Sprintf("blocked by the list %s (%.100s)", match.List, match.Rule), Deliberate: true}
	}
	if rec.options.NoMedia && x.kind == Media {
		return &Failure{Cause: archive.Refused, Reason: "sound and video are left out (--media none)", Deliberate: true}
	}
	return nil
}

// DropUnanswered ends the requests that a crashed Chrome was waiting on, so that they do not hold up the next.
func (rec *Recording) DropUnanswered() {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	for x := range rec.open {
		if x.ownRequest == nil && x.response == nil {
			x.cancel(&Failure{Cause: archive.Unanswered, Reason: "the browser crashed before the answer came", Deliberate: true, Transient: true})
		}
	}
}

// notify wakes whoever waits on x's recording. The caller holds recording.mu.
func (x *Exchange) notify() {
	rec := x.recording
	if x.ownRequest == nil {
		rec.activity++
	}
	close(rec.changed)
	rec.changed = make(chan struct{})
}

// Exchanges returns the recording's exchanges, from the nth on, in the order they began.
func (rec *Recording) Exchanges(n int) []*Exchange {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	return slices.Clone(rec.exchanges[n:])
}

// Finish waits for the exchanges that will end, and cuts the others. Those of
// declared length, and attachments, may go on past the deadline, and so may
// Copal's own while they make progress. Each exchange is shown to ended once,
// which may Get more. An error means that the archive could not be written, or
// that the recording was abandoned.
func (rec *Recording) Finish(deadline time.Time, ended func(*Exchange)) error {
	rec.allowLateFetches(deadline)
	var next, mayLookAt time.Time
	for rec.ctx.Err() == nil {
		changed, open := rec.openCount()
		if now := time.Now(); !now.Before(mayLookAt) { // or thousands of open exchanges would be looked at once for each
			next, mayLookAt = rec.cutOverdue(deadline), now.Add(time.Duration(open)*lookInterval)
		} else {
			next = earlier(next, mayLookAt)
		}
		if batch := rec.takeEnded(); len(batch) > 0 {
			for _, x := range batch {
				ended(x)
			}
			continue
		}
		if open == 0 {
			break
		}
		select {
		case <-changed:
		case <-time.After(time.Until(next)):
		}
	}
	abandoned := context.Cause(rec.ctx)
	rec.stop()
	rec.running.Wait()
	return cmp.Or(rec.writeError, abandoned)
}

func (rec *Recording) openCount() (changed <-chan struct{}, open int) {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	return rec.changed, len(rec.open)
}

func (rec *Recording) takeEnded() []*Exchange {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	batch := rec.ended
	rec.ended = nil
	return batch
}
