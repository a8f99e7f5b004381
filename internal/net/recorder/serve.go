package recorder

import (
	"context"
	"net/http"
	"strconv"

	"github.com/copal-archive/copal/internal/net/http1"
	"github.com/copal-archive/copal/internal/net/httpclient"
	"github.com/copal-archive/copal/internal/net/proxy"
)

// Serve is the proxy's handler for this recording. The exchange goes on when ctx ends.
func (rec *Recording) Serve(ctx context.Context, r *httpclient.Request) (*proxy.Reply, error) {
	x := rec.exchangeFor(r)
	response, err := x.AwaitResponse(ctx)
	if err != nil && x.decision.HoldBack && x.State().Kind == Document {
		return &proxy.Reply{Status: http.StatusNoContent, Body: http.NoBody}, nil // which leaves the present document in place
	}
	if err != nil {
		return nil, err
	}
	if response.Status == http.StatusSwitchingProtocols && r.Upgrades() {
		return &proxy.Reply{Status: response.Status, Reason: response.Reason, Header: response.Header.EndToEnd(), Hijack: x.socket.join}, nil
	}
	sent := response.Header // the stored copy may be masked
	response, body, err := x.rawBody(ctx)
	if err != nil {
		return nil, err
	}
	// Alt-Svc would send Chrome looking for HTTP/3, and the others to report on the proxy.
	header := response.Header.EndToEnd().Without("Content-Length", "Alt-Svc", "NEL", "Use-As-Dictionary", "Set-Cookie")
	for _, cookie := range x.cookiesOf(sent) { // none, if the response is shared
		header = append(header, http1.Field{Name: "Set-Cookie", Value: cookie})
	}
	reply := &proxy.Reply{Status: response.Status, Reason: response.Reason, Header: header, Body: body}
	switch length := response.Framing(http.MethodGet); {
	case len(header.Codings()) > 0 && response.Status != http.StatusPartialContent:
		// Decoded here, so that a bomb cannot go off in Chrome.
		reply.Header = header.Without("Content-Encoding")
		reply.Body = readCloser{bombDetector{http1.Decode(body, header), x}, body}
	case length >= 0:
		reply.Header = header.With("Content-Length", strconv.FormatInt(int64(length), 10))
	}
	return reply, nil
}

// exchangeFor starts an exchange, unless r is for the page that Copal has fetched already.
func (rec *Recording) exchangeFor(r *httpclient.Request) *Exchange {
	kind := kindOf(r)
	if x := rec.handOver(r, kind); x != nil {
		return x
	}
	var decision Decision
	if rec.page.Decide != nil {
		decision = rec.page.Decide(r, kind)
	}
	rec.mu.Lock()
	defer rec.mu.Unlock()
	return rec.start(r, kind, nil, decision)
}

// handOver returns the page's own exchange, the first time that Chrome asks for it.
func (rec *Recording) handOver(r *httpclient.Request, kind Kind) *Exchange {
	if kind != Document && kind != Data || r.Method != http.MethodGet {
		return nil
	}
	rec.mu.Lock()
	defer rec.mu.Unlock()
	x := rec.gets[r.URL.String()]
	if x == nil || x.ownRequest == nil || !x.ownRequest.Main || x.handedOver || x.response != nil && x.response.Location() != "" {
		return nil
	}
	x.handedOver = true
	return x
}
