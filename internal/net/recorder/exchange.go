package recorder

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/net/http1"
	"github.com/copal-archive/copal/internal/net/httpclient"
	"github.com/copal-archive/copal/internal/replay/lookup"
	"github.com/copal-archive/copal/internal/storage/spool"
)

// An Exchange is one request and what becomes of it.
type Exchange struct {
	Request *httpclient.Request

	recording  *Recording
	ownRequest *FetchRequest // nil if Chrome asked
	inLoop     bool          // see isAskedInLoop
	isRepeat   bool          // Chrome has asked for it before, on this page
	decision   Decision
	cancel     context.CancelCauseFunc
	started    time.Time
	responded  chan struct{} // closed when the response's headers have come, or never will
	done       chan struct{}
	confirms   *archive.Entry // the capture that a 304 is about
	received   atomic.Int64

	// The rest is guarded by recording.mu.
	kind        Kind
	response    *http1.Response
	respondedAt time.Time
	peer        httpclient.Peer
	spool       *spool.Spool // the response, until it is in the archive
	socket      *webSocketSession
	entry       *archive.Entry
	replayed    *lookup.Response
	shared      bool
	handedOver  bool
	failure     *Failure
}

// A State is what is known of an Exchange.
type State struct {
	Kind     Kind
	Response *http1.Response // nil if no response has come
	Peer     httpclient.Peer
	Entry    *archive.Entry // nil until it is in the archive
	Failure  *Failure       // nil unless something went wrong
	Own      bool           // Copal asked, not Chrome
	Shared   bool           // the response was recorded for another page

	Decision Decision
	Replayed *lookup.Response // if it came from the archive under replay
}

// State returns what is known now.
func (x *Exchange) State() State {
	x.recording.mu.Lock()
	defer x.recording.mu.Unlock()
	return State{
		Kind: x.kind, Response: x.response, Peer: x.peer, Entry: x.entry, Failure: x.failure,
		Own: x.ownRequest != nil, Shared: x.shared, Decision: x.decision, Replayed: x.replayed,
	}
}

// AwaitResponse waits for the response's headers. Its error is a *Failure, or ctx's cause.
func (x *Exchange) AwaitResponse(ctx context.Context) (*http1.Response, error) {
	select {
	case <-x.responded:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	state := x.State()
	if state.Response == nil {
		return nil, state.Failure
	}
	return state.Response, nil
}

// Received returns how many bytes of the body have come.
func (x *Exchange) Received() int64 { return x.received.Load() }

// Done is closed once the exchange has ended and is in the archive.
func (x *Exchange) Done() <-chan struct{} { return x.done }

// Body returns the body without its transfer and content codings, as far as it has come and then as it comes.
func (x *Exchange) Body(ctx context.Context) (io.ReadCloser, error) {
	response, body, err := x.rawBody(ctx)
	if err != nil {
		return nil, err
	}
	return readCloser{bombDetector{http1.Decode(body, response.Header), x}, body}, nil
}

// headerBuffer is small, since a body is read past it.
const headerBuffer = 1 << 10

// rawBody returns the response, its body still in its content coding.
func (x *Exchange) rawBody(ctx context.Context) (*http1.Response, io.ReadCloser, error) {
	response, err := x.AwaitResponse(ctx)
	if err != nil {
		return nil, nil, err
	}
	if replayed := x.State().Replayed; replayed != nil {
		body, err := replayed.Open()
		return response, body, err
	}
	var raw io.ReadCloser
	x.recording.mu.Lock()
	entry, failure := x.entry, x.failure
	if x.spool != nil {
		raw = x.spool.Follow(ctx)
	}
	x.recording.mu.Unlock()
	if raw == nil {
		if entry == nil {
			return nil, nil, failure
		}
		if raw, err = x.recording.collection.Open(*entry); err != nil {
			return nil, nil, err
		}
	}
	in := bufio.NewReaderSize(raw, headerBuffer)
	if len(response.Raw) > 0 {
		// A revisit's stored framing may be its original's.
		if response, err = http1.ReadResponse(in); err != nil {
			_ = raw.Close()
			return nil, nil, err
		}
	}
	return response, readCloser{response.Framing(x.Request.Method).Body(in), raw}, nil
}

// asksForAll reports whether x asks for all of a resource, as anyone might again.
func (x *Exchange) asksForAll() bool {
	return x.Request.Method == http.MethodGet && x.Request.Header.Get("Range") == "" && !x.Request.Upgrades()
}

// worthRetrying reports whether Chrome's try failed by bad luck. The caller holds recording.mu.
func (x *Exchange) worthRetrying() bool {
	return x.ownRequest == nil && x.failure != nil && x.failure.Transient
}

// update changes x under the recording's lock, and wakes whoever waits on the recording.
func (x *Exchange) update(change func()) {
	x.recording.mu.Lock()
	defer x.recording.mu.Unlock()
	change()
	x.notify()
}

func (x *Exchange) setResponse(response *http1.Response, change func()) {
	x.update(func() {
		x.response, x.respondedAt, x.kind = response, time.Now(), x.kind.correctedBy(response)
		change()
	})
	close(x.responded)
}

func (x *Exchange) finish(err error) {
	var unanswered bool
	x.update(func() {
		unanswered = x.response == nil
		if err != nil && x.failure == nil {
			x.failure = x.failureOf(err)
		}
		if isReadAgain := x.ownRequest != nil && x.ownRequest.Main; x.spool != nil && (!isReadAgain || !x.spool.InMemory()) {
			x.spool.Close()
			x.spool = nil
		}
		delete(x.recording.open, x)
		x.recording.ended = append(x.recording.ended, x)
	})
	if unanswered {
		close(x.responded)
	}
	close(x.done)
}

type readCloser struct {
	io.Reader
	io.Closer
}
