package browser

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"
)

// A devtools routes messages between Chrome's pipe and its sessions. It stands
// in for chromedp's Browser and Target, which cannot hold a popup or a worker
// until it is prepared, and which enable domains that cost time on every page.
type devtools struct {
	pipe    *chromedp.PipeConn
	lost    chan struct{} // closed when the pipe fails
	queued  chan struct{}
	running sync.WaitGroup

	mu       sync.Mutex
	lastID   int64
	outbox   []*cdproto.Message // unbounded, so that sending never waits for a frozen Chrome
	sessions map[target.SessionID]*session
}

// A session talks to one target, or to the browser itself.
type session struct {
	devtools *devtools
	id       target.SessionID
	onEvent  func(*session, *cdproto.Message) // must not wait for a reply
	gone     chan struct{}
	awaited  map[int64]chan *cdproto.Message // guarded by devtools.mu

	serviceWorker bool
}

// connect starts routing, and returns the browser's own session.
func connect(pipe *chromedp.PipeConn, onEvent func(*session, *cdproto.Message)) *session {
	d := &devtools{pipe: pipe, lost: make(chan struct{}), queued: make(chan struct{}, 1), sessions: map[target.SessionID]*session{}}
	root := d.attach("", onEvent)
	d.running.Go(d.read)
	d.running.Go(d.write)
	return root
}

func (d *devtools) close() {
	_ = d.pipe.Close()
	d.running.Wait()
}

func (d *devtools) attach(id target.SessionID, onEvent func(*session, *cdproto.Message)) *session {
	s := &session{devtools: d, id: id, onEvent: onEvent, gone: make(chan struct{}), awaited: map[int64]chan *cdproto.Message{}}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.sessions[id] = s
	return s
}

func (d *devtools) detach(id target.SessionID) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if s := d.sessions[id]; s != nil {
		delete(d.sessions, id)
		close(s.gone)
	}
}

func (d *devtools) read() {
	defer close(d.lost)
	for {
		message := new(cdproto.Message)
		if d.pipe.Read(context.Background(), message) != nil {
			return
		}
		d.mu.Lock()
		s := d.sessions[message.SessionID]
		if s != nil && s.awaited[message.ID] != nil {
			s.awaited[message.ID] <- message
			delete(s.awaited, message.ID)
		}
		d.mu.Unlock()
		if message.Method == cdproto.EventTargetDetachedFromTarget {
			d.detach(decode[target.EventDetachedFromTarget](message).SessionID)
		}
		if s != nil && message.Method != "" {
			s.onEvent(s, message)
		}
	}
}

func (d *devtools) write() {
	for {
		select {
		case <-d.lost:
			return
		case <-d.queued:
		}
		d.mu.Lock()
		messages := d.outbox
		d.outbox = nil
		d.mu.Unlock()
		for _, message := range messages {
			if d.pipe.Write(context.Background(), message) != nil {
				_ = d.pipe.Close() // which ends read
				return
			}
		}
	}
}

// decode returns an event's parameters. Fields that do not fit T stay zero.
func decode[T any](event *cdproto.Message) (params T) {
	_ = jsonv2.Unmarshal(event.Params, &params, chromedp.DefaultUnmarshalOptions)
	return params
}

// A reply is the future result of a command.
type reply[R any] func(context.Context) (R, error)

// send queues a command and does not wait. Chrome runs a session's commands in the order sent.
func send[P, R any](s *session, command cdp.Command[P, R], params P) reply[R] {
	encoded, err := jsonv2.Marshal(params, chromedp.DefaultMarshalOptions)
	if err != nil {
		return func(context.Context) (result R, _ error) { return result, err }
	}
	d := s.devtools
	response := make(chan *cdproto.Message, 1)
	d.mu.Lock()
	d.lastID++
	s.awaited[d.lastID] = response
	d.outbox = append(d.outbox, &cdproto.Message{ID: d.lastID, SessionID: s.id, Method: cdproto.MethodType(command.Method), Params: encoded})
	d.mu.Unlock()
	select {
	case d.queued <- struct{}{}:
	default:
	}

	return func(ctx context.Context) (result R, err error) {
		select {
		case message := <-response:
			if message.Error != nil {
				return result, fmt.Errorf("%s: %w: %w", command.Method, ErrGone, message.Error)
			}
			return result, jsonv2.Unmarshal(message.Result, &result, chromedp.DefaultUnmarshalOptions)
		case <-s.gone:
			return result, fmt.Errorf("%s: %w", command.Method, ErrGone)
		case <-d.lost:
			return result, cmp.Or(context.Cause(ctx), ErrCrashed) // which may say why
		case <-ctx.Done():
			return result, context.Cause(ctx)
		}
	}
}

// wait is for a command whose result says nothing.
func (r reply[R]) wait(ctx context.Context) error {
	_, err := r(ctx)
	return err
}
