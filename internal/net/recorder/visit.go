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
	"github.com/copal-archive/copal/internal/replay/lookup"
)

// lanesPerServer is Chrome's limit of HTTP/1 connections to one server.
const lanesPerServer = 6

// A Page is what a Visit is to.
type Page struct {
	ID        string
	Cookies   *cookies.Jar
	Trusted   string     // the origin that may see the operator's credentials, if any
	Anonymous bool       // the operator's credentials are left out
	Passwords *Passwords // set if a person is browsing, and so may log in anywhere

	// Decide, if set, is shown each of Chrome's requests, concurrently.
	Decide func(*httpclient.Request, Kind) Decision

	// Replay, if set, answers what it can. The rest is fetched, unless the visit is sealed or its likeness is withheld.
	Replay   *lookup.Visit
	Sealed   bool
	Withheld map[string]bool
}

// A Visit records the exchanges of one page. It must be ended with Finish.
type Visit struct {
	*Recorder
	page     Page
	ctx      context.Context // ends every exchange
	stop     context.CancelFunc
	running  sync.WaitGroup
	progress atomic.Int64 // when one of Copal's own fetches last got on, in Unix nanoseconds

	mu          sync.Mutex
	exchanges   []*Exchange
	open        map[*Exchange]bool
	ended       []*Exchange          // and not yet shown by Finish
	gets        map[string]*Exchange // the latest GET of each whole resource
	lanes       map[string]chan struct{}
	polls       map[string]bool // the paths at which a request has outlasted its patience
	changed     chan struct{}   // closed, and replaced, when an exchange begins, is answered or ends
	activity    int
	failure     error
	conditional bool
	sharesSince time.Time
}

// Visit begins a page. Ending ctx abandons it.
func (r *Recorder) Visit(ctx context.Context, page Page) *Visit {
	ctx, stop := context.WithCancel(ctx)
	return &Visit{
		Recorder: r, page: page, ctx: ctx, stop: stop, changed: make(chan struct{}),
		open: map[*Exchange]bool{}, gets: map[string]*Exchange{}, lanes: map[string]chan struct{}{}, polls: map[string]bool{},
	}
}

// A Want is a resource that Copal fetches of its own accord.
type Want struct {
	URL     *weburl.URL
	Kind    Kind
	Referer *weburl.URL
	MaxSize int64 // if lower than the Recorder's
	Main    bool  // the page itself: it waits for nothing, and is kept for Chrome
	Again   bool  // fetch it even if the visit has it

	Like      *Exchange // a script's request, to be imitated
	Known     string    // the digest of an earlier capture, about which to ask
	Post      *string   // a form's fields, to send
	NotBefore time.Time
	Decision  Decision
}

// Get returns the visit's exchange for w.URL, and starts one if there is none,
// or if Chrome's failed in a way that a second try may mend.
func (v *Visit) Get(w Want) *Exchange {
	v.mu.Lock()
	defer v.mu.Unlock()
	if x := v.gets[w.URL.String()]; x != nil && !w.Again && !x.worthRetrying() {
		return x
	}
	header := v.options.Visitor.header(w.URL, w.Kind, w.Referer, v.page.Cookies.Header(w.URL))
	if w.Like != nil {
		header = imitate(header, w.URL, w.Like.Request)
	}
	r := &httpclient.Request{Method: http.MethodGet, URL: w.URL, Header: header}
	if w.Post != nil {
		r.Method, r.Body = http.MethodPost, io.NewSectionReader(strings.NewReader(*w.Post), 0, int64(len(*w.Post)))
		r.Header = header.With("Content-Type", "application/x-www-form-urlencoded").With("Origin", cmp.Or(w.Referer, w.URL).Origin())
	}
	return v.start(r, w.Kind, &w, w.Decision)
}

// start begins an exchange, for Chrome if want is nil. The caller holds v.mu.
func (v *Visit) start(r *httpclient.Request, kind Kind, want *Want, decision Decision) *Exchange {
	origin := r.URL.Origin()
	switch {
	case decision.Anonymous:
		r.Header = withoutCredentials(v.anonymous.dress(r.Header, r.URL, false))
	case v.page.Anonymous:
		r.Header = v.anonymous.dress(r.Header, r.URL, false)
	default:
		r.Header = v.options.Visitor.dress(r.Header, r.URL, origin == v.page.Trusted)
		v.addCredentials(r)
	}
	if v.lanes[origin] == nil {
		v.lanes[origin] = make(chan struct{}, lanesPerServer)
	}
	r.Lanes = v.lanes[origin]

	ctx, cancel := context.WithCancelCause(v.ctx)
	x := &Exchange{
		Request: r, visit: v, want: want, decision: decision, cancel: cancel, kind: kind, started: time.Now(),
		answered: make(chan struct{}), done: make(chan struct{}),
	}
	refusal := v.refusal(x)
	if len(v.exchanges) <= maxRequests { // the first refusal is listed, for all the rest
		v.exchanges = append(v.exchanges, x)
		if x.wantsWhole() || want != nil && want.Main {
			v.gets[r.URL.String()] = x
		}
	}
	if refusal == nil && !decision.HoldBack && x.shareAtOnce() {
		return x
	}
	v.open[x] = true
	x.notify()
	v.running.Go(func() {
		defer cancel(nil)
		if refusal != nil {
			x.finish(refusal)
		} else {
			x.finish(x.run(ctx))
		}
	})
	return x
}

func (v *Visit) refusal(x *Exchange) error {
	if len(v.exchanges) >= maxRequests {
		return &Fault{Cause: archive.Refused, Reason: fmt.Sprintf("the page made over %d requests", maxRequests)}
	}
	url := x.Request.URL.String()
	for _, rule := range v.options.Block {
		if rule.MatchString(url) {
			return &Fault{Cause: archive.Refused, Reason: "blocked by the rule " + rule.String(), Intended: true}
		}
	}
	if v.options.NoMedia && x.kind == Media {
		return &Fault{Cause: archive.Refused, Reason: "sound and video are left out (--media none)", Intended: true}
	}
	return nil
}

// DropUnanswered ends the requests that a crashed Chrome was waiting on, so that they do not hold up the next.
func (v *Visit) DropUnanswered() {
	v.mu.Lock()
	defer v.mu.Unlock()
	for x := range v.open {
		if x.want == nil && x.head == nil {
			x.cancel(&Fault{Cause: archive.Unanswered, Reason: "the browser crashed before the answer came", Intended: true, Passing: true})
		}
	}
}

// notify wakes whoever waits on x's visit. The caller holds visit.mu.
func (x *Exchange) notify() {
	v := x.visit
	if x.want == nil {
		v.activity++
	}
	close(v.changed)
	v.changed = make(chan struct{})
}

// Exchanges returns the visit's exchanges, from the nth on, in the order they began.
func (v *Visit) Exchanges(n int) []*Exchange {
	v.mu.Lock()
	defer v.mu.Unlock()
	return slices.Clone(v.exchanges[n:])
}

// Finish waits for the exchanges that will end, and cuts the others. Those of
// declared length, and attachments, may go on past the deadline, and so may
// Copal's own while they make progress. Each exchange is shown to ended once,
// which may Get more. An error means that the archive could not be written, or
// that the visit was abandoned.
func (v *Visit) Finish(deadline time.Time, ended func(*Exchange)) error {
	for v.ctx.Err() == nil {
		changed, next, open := v.cutOverdue(deadline)
		if batch := v.takeEnded(); len(batch) > 0 {
			for _, x := range batch {
				ended(x)
			}
			continue
		}
		if !open {
			break
		}
		select {
		case <-changed:
		case <-time.After(time.Until(next)):
		}
	}
	abandoned := context.Cause(v.ctx)
	v.stop()
	v.running.Wait()
	return cmp.Or(v.failure, abandoned)
}

func (v *Visit) takeEnded() []*Exchange {
	v.mu.Lock()
	defer v.mu.Unlock()
	batch := v.ended
	v.ended = nil
	return batch
}
