package recorder

import (
	"cmp"
	"context"
	"crypto/sha1"
	"encoding/base64"
	"encoding/json"
	"io"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/gobwas/ws/wsutil"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/net/http1"
	"github.com/copal-archive/copal/internal/replay/lookup"
)

// An ArchiveSource answers requests from an archive.
type ArchiveSource struct {
	Lookup   *lookup.PageReplay
	Fallback Source          // for what is missing or broken; with none, no request leaves the machine
	Withheld map[string]bool // by lookup.FuzzyKey: what the capture left out on purpose, and Fallback is not asked for

	// FollowsLinks lets each page that a window goes on to be replayed from its own captures.
	FollowsLinks bool
	followed     atomic.Pointer[lookup.PageReplay]
}

// replayFor returns the replay of the page that x belongs to.
func (a *ArchiveSource) replayFor(x *Exchange) (*lookup.PageReplay, error) {
	current := cmp.Or(a.followed.Load(), a.Lookup)
	if !a.FollowsLinks || x.State().Kind != Document || x.ownRequest != nil {
		return current, nil
	}
	to, err := current.Follow(x.Request)
	if err != nil {
		return nil, err
	}
	if to != nil {
		current = current.Of(to.Page)
	} else if lookup.IsDocumentOf(current.Page(), x.Request.URL.String()) { // loaded again, it gets its answers from the first
		current = current.Of(current.Page())
	}
	a.followed.Store(current)
	return current, nil
}

func (*ArchiveSource) respondAtOnce(*Exchange) bool { return false }

func (a *ArchiveSource) respond(ctx context.Context, x *Exchange) error {
	rec, r, offline := x.recording, x.Request, a.Fallback == nil
	if r.Method == http.MethodOptions && offline { // replay tools serve all from one origin, and so see no preflight
		x.respondFromArchive(preflightResponse(r.Header))
		return nil
	}
	replay, err := a.replayFor(x)
	if err != nil {
		return rec.fail(err)
	}
	stored, looping, err := replay.Find(r)
	if err != nil {
		return rec.fail(err)
	}
	if looping && x.ownRequest == nil && (stored != nil || offline) && x.State().Kind == Data {
		x.update(func() { rec.polls[r.URL.Origin()+r.URL.Path()] = true })
		<-ctx.Done()
		return context.Cause(ctx)
	}
	mayFetch := !offline && !a.Withheld[lookup.FuzzyKey(r.URL.String())] && !x.decision.HoldBack
	switch {
	case mayFetch && (stored == nil || stored.Broken || stored.Match == lookup.Resized):
		return a.Fallback.respond(ctx, x)
	case stored == nil && x.decision.HoldBack:
		return x.decision.failure()
	case stored == nil && replay.IsCounter(r):
		return &Failure{Cause: archive.Missing, Reason: "it only reports a visit", Deliberate: true}
	case stored == nil:
		return &Failure{Cause: archive.Missing, Reason: "it is not in the archive"}
	case stored.HTTP.Status == http.StatusSwitchingProtocols && r.Upgrades():
		return x.replayWebSocket(ctx, stored, replay)
	}
	if x.ownRequest != nil {
		rec.page.Cookies.Store(r.URL, x.cookiesOf(stored.HTTP.Header))
	}
	x.respondFromArchive(stored)
	return nil
}

func (x *Exchange) respondFromArchive(a *lookup.Response) {
	x.setResponse(a.HTTP, func() { x.replayed, x.entry = a, &a.Entry })
}

func preflightResponse(request http1.Header) *lookup.Response {
	header := http1.Header{
		{Name: "Access-Control-Allow-Credentials", Value: "true"},
		{Name: "Access-Control-Allow-Origin", Value: request.Get("Origin")},
		{Name: "Access-Control-Allow-Methods", Value: request.Get("Access-Control-Request-Method")},
		{Name: "Access-Control-Allow-Headers", Value: request.Get("Access-Control-Request-Headers")},
	}
	openEmpty := func() (io.ReadCloser, error) { return http.NoBody, nil }
	return &lookup.Response{HTTP: http1.NewResponse(http.StatusNoContent, header), Open: openEmpty}
}

// replayWebSocket takes the server's part in a WebSocket: it says what that did, and listens where that did.
func (x *Exchange) replayWebSocket(ctx context.Context, a *lookup.Response, from *lookup.PageReplay) error {
	const magic = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11" // RFC 6455, 1.3
	accept := sha1.Sum([]byte(x.Request.Header.Get("Sec-WebSocket-Key") + magic))
	a.HTTP.Header = a.HTTP.Header.With("Sec-WebSocket-Accept", base64.StdEncoding.EncodeToString(accept[:]))
	c := &webSocketSession{exchange: x, chrome: make(chan io.ReadWriteCloser), holdsUntil: time.Now().Add(replyTimeout)}
	x.setResponse(a.HTTP, func() { x.replayed, x.entry, x.socket = a, &a.Entry, c })

	var chrome io.ReadWriteCloser
	select {
	case chrome = <-c.chrome:
	case <-ctx.Done():
		return nil
	}
	defer chrome.Close()
	defer context.AfterFunc(ctx, func() { _ = chrome.Close() })()
	if log := from.Messages(a); log != nil {
		defer log.Close()
		for messages := json.NewDecoder(log); ; {
			var m Message
			if messages.Decode(&m) != nil || replayMessage(chrome, m) != nil {
				break
			}
			c.markActive(m.From)
		}
	}
	_, _ = io.Copy(io.Discard, chrome) // until the page or the recording ends
	return nil
}

func replayMessage(chrome io.ReadWriter, m Message) (err error) {
	switch {
	case m.From == "client":
		_, _, err = wsutil.ReadClientData(chrome)
	case m.Text != nil:
		err = wsutil.WriteServerText(chrome, []byte(*m.Text))
	default:
		err = wsutil.WriteServerBinary(chrome, m.Binary)
	}
	return err
}
