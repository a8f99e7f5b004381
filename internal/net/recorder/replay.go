package recorder

import (
	"context"
	"crypto/sha1"
	"encoding/base64"
	"encoding/json"
	"io"
	"net/http"
	"time"

	"github.com/gobwas/ws/wsutil"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/net/http1"
	"github.com/copal-archive/copal/internal/replay/lookup"
)

// replay answers x from the archive. If it does not, and there is no error, x is to be fetched as a patch.
func (x *Exchange) replay(ctx context.Context) (answered bool, err error) {
	v, r := x.recording, x.Request
	if r.Method == http.MethodOptions && v.page.Offline { // replay tools serve all from one origin, and so see no preflight
		x.answerWith(preflightAnswer(r.Header))
		return true, nil
	}
	answer, looping, err := v.page.Replay.Find(r)
	if err != nil {
		return false, v.fail(err)
	}
	if looping && x.ownRequest == nil && (answer != nil || v.page.Offline) && x.State().Kind == Data {
		x.update(func() { v.polls[r.URL.Origin()+r.URL.Path()] = true })
		<-ctx.Done()
		return false, context.Cause(ctx)
	}
	withheld := v.page.Withheld[lookup.FuzzyKey(r.URL.String())]
	switch {
	case answer != nil && (!answer.Broken || v.page.Offline || withheld || x.decision.HoldBack):
	case x.decision.HoldBack:
		return false, x.decision.failure()
	case v.page.Offline || withheld:
		return false, &Failure{Cause: archive.Missing, Reason: "it is not in the archive"}
	default:
		return false, nil
	}
	if answer.Head.Status == http.StatusSwitchingProtocols && r.Upgrades() {
		return true, x.playBack(ctx, answer)
	}
	if x.ownRequest != nil {
		v.page.Cookies.Store(r.URL, x.cookiesOf(answer.Head.Header))
	}
	x.answerWith(answer)
	return true, nil
}

func (x *Exchange) answerWith(a *lookup.Response) {
	x.setResponse(a.Head, func() { x.replayed, x.entry = a, &a.Entry })
}

func preflightAnswer(request http1.Header) *lookup.Response {
	header := http1.Header{{Name: "Access-Control-Allow-Credentials", Value: "true"}}
	for granted, asked := range map[string]string{"Origin": "Origin", "Methods": "Access-Control-Request-Method", "Headers": "Access-Control-Request-Headers"} {
		header = header.With("Access-Control-Allow-"+granted, request.Get(asked))
	}
	return &lookup.Response{Head: http1.NewResponse(http.StatusNoContent, header), Open: func() (io.ReadCloser, error) { return http.NoBody, nil }}
}

// playBack takes the server's part in a WebSocket: it says what that did, and listens where that did.
func (x *Exchange) playBack(ctx context.Context, a *lookup.Response) error {
	const magic = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11" // RFC 6455, 1.3
	accept := sha1.Sum([]byte(x.Request.Header.Get("Sec-WebSocket-Key") + magic))
	a.Head.Header = a.Head.Header.With("Sec-WebSocket-Accept", base64.StdEncoding.EncodeToString(accept[:]))
	c := &webSocketSession{exchange: x, chrome: make(chan io.ReadWriteCloser), holdsUntil: time.Now().Add(replyTimeout)}
	x.setResponse(a.Head, func() { x.replayed, x.entry, x.socket = a, &a.Entry, c })

	var chrome io.ReadWriteCloser
	select {
	case chrome = <-c.chrome:
	case <-ctx.Done():
		return nil
	}
	defer chrome.Close()
	defer context.AfterFunc(ctx, func() { _ = chrome.Close() })()
	if log := x.recording.page.Replay.Messages(a); log != nil {
		defer log.Close()
		for messages := json.NewDecoder(log); ; {
			var m Message
			if messages.Decode(&m) != nil || say(chrome, m) != nil {
				break
			}
			c.markActive(m.From)
		}
	}
	_, _ = io.Copy(io.Discard, chrome) // until the page or the visit ends
	return nil
}

func say(chrome io.ReadWriter, m Message) (err error) {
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
