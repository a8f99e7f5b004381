package recorder

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"sync"
	"time"

	"github.com/gobwas/ws"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/net/httpclient"
	"github.com/copal-archive/copal/internal/storage/spool"
)

const (
	maxMessage = 32 << 20

	replyTimeout = time.Second            // for the server to greet, or to reply
	burstTimeout = 200 * time.Millisecond // for one more message, within earlyWindow
	earlyWindow  = 3 * time.Second
)

// A Message is one line of the record urn:websocket:URL.
type Message struct {
	Time   time.Time `json:"time"`
	From   string    `json:"from"` // "client" or "server"
	Text   *string   `json:"text,omitempty"`
	Binary []byte    `json:"binary,omitempty"`
}

// A webSocketSession relays a WebSocket's frames unchanged, and logs its messages.
type webSocketSession struct {
	exchange   *Exchange
	server     io.ReadWriteCloser
	chrome     chan io.ReadWriteCloser
	holdsUntil time.Time // guarded by recording.mu

	mu  sync.Mutex
	log *spool.Spool
}

// relayWebSocket records the handshake, and then the messages until either side or the recording ends.
func (x *Exchange) relayWebSocket(ctx context.Context, resp *httpclient.Response, handshake *spool.Spool, sentAt time.Time) error {
	rec := x.recording
	defer resp.Socket.Close()
	c := &webSocketSession{
		exchange: x, server: resp.Socket, chrome: make(chan io.ReadWriteCloser),
		holdsUntil: time.Now().Add(replyTimeout), log: spool.New(rec.collection.TempDir()),
	}
	defer c.log.Close()
	x.setResponse(resp.Response, func() { x.peer, x.spool, x.socket = resp.Peer, handshake, c })
	if err := x.record(resp, handshake, sentAt, ""); err != nil {
		return err
	}
	var failure error
	select {
	case chrome := <-c.chrome:
		failure = c.relayBothWays(ctx, chrome)
	case <-ctx.Done():
	}
	_, err := rec.collection.WriteAsset(archive.Asset{
		URL: "urn:websocket:" + x.Request.URL.String(), PageID: rec.page.ID, Time: sentAt, MIME: "application/jsonl", Body: c.log.Section(),
	})
	if err != nil {
		return rec.fail(err)
	}
	return failure
}

// join gives Chrome's side to the session, and returns when that is over.
func (c *webSocketSession) join(chrome io.ReadWriteCloser) {
	select {
	case c.chrome <- chrome:
		<-c.exchange.done
	case <-c.exchange.done:
	}
}

func (c *webSocketSession) relayBothWays(ctx context.Context, chrome io.ReadWriteCloser) error {
	hangUp := func() { _, _ = chrome.Close(), c.server.Close() }
	defer context.AfterFunc(ctx, hangUp)()
	var (
		sending     sync.WaitGroup
		sendFailure error
	)
	sending.Go(func() {
		defer hangUp()
		sendFailure = c.relay(c.server, chrome, "client")
	})
	receiveFailure := c.relay(chrome, c.server, "server")
	hangUp()
	sending.Wait()
	return cmp.Or(receiveFailure, sendFailure)
}

// relay returns nil when the connection ends, however it does: that is how sockets end.
func (c *webSocketSession) relay(to io.Writer, from io.Reader, speaker string) error {
	frames := io.TeeReader(from, to)
	var (
		message []byte
		text    bool
	)
	for {
		frame, err := ws.ReadHeader(frames)
		if err != nil {
			return nil
		}
		if frame.Length > int64(maxMessage-len(message)) || c.log.Size() > c.exchange.recording.options.MaxSize {
			return &Failure{Cause: archive.Cut, Reason: "its messages are over the size limit"}
		}
		payload := make([]byte, frame.Length)
		if _, err := io.ReadFull(frames, payload); err != nil {
			return nil
		}
		if frame.OpCode.IsControl() {
			continue
		}
		if frame.Masked {
			ws.Cipher(payload, frame.Mask, 0)
		}
		if frame.OpCode != ws.OpContinuation {
			text = frame.OpCode == ws.OpText
		}
		message = append(message, payload...)
		if frame.Fin {
			if err := c.note(speaker, message, text); err != nil {
				return c.exchange.recording.fail(err)
			}
			message = nil
		}
	}
}

// markActive keeps the page from settling while more may follow a message.
func (c *webSocketSession) markActive(speaker string) {
	x, now := c.exchange, time.Now()
	x.recording.mu.Lock()
	defer x.recording.mu.Unlock()
	switch {
	case speaker == "client":
		c.holdsUntil = now.Add(replyTimeout)
	case now.Sub(x.respondedAt) < earlyWindow:
		c.holdsUntil = now.Add(burstTimeout)
	case now.Before(c.holdsUntil):
		c.holdsUntil = now
		x.notify()
	}
	if now.Sub(x.respondedAt) < earlyWindow {
		x.notify() // a ticker's later messages must not keep the page from settling
	}
}

func (c *webSocketSession) note(speaker string, payload []byte, text bool) error {
	c.markActive(speaker)
	message := Message{Time: time.Now().UTC(), From: speaker, Binary: payload}
	if text {
		message.Text, message.Binary = new(string(payload)), nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	encoder := json.NewEncoder(c.log)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(message)
}
