package recorder

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/format/streams"
	"github.com/copal-archive/copal/internal/net/httpclient"
	"github.com/copal-archive/copal/internal/storage/spool"
)

// minProgress is how much a body must grow within each response timeout. A server that drips less has stalled.
const minProgress = 8 << 10

// shareOrFetch takes the response that another page has recorded if it may, and otherwise asks the server.
func (x *Exchange) shareOrFetch(ctx context.Context) error {
	rec := x.recording
	found, publish, err := rec.shared.await(ctx, x)
	if err != nil {
		return err
	}
	if found != nil {
		x.setResponse(found.response, func() { x.entry, x.shared = &found.entry, true })
		return nil
	}
	defer publish()
	if w := x.ownRequest; w != nil && !w.Main {
		if !w.NotBefore.IsZero() {
			select {
			case <-time.After(time.Until(w.NotBefore)):
			case <-ctx.Done():
				return context.Cause(ctx)
			}
		}
		queue := fmt.Sprint(w.URL.Authority(), w.Kind == Media || w.Kind == File)
		release, err := rec.ownFetches.Acquire(ctx, queue, ownFetchesPerHost)
		if err != nil {
			return err
		}
		defer release()
	}
	err = x.fetch(ctx)
	if err != nil {
		x.update(func() { x.failure = cmp.Or(x.failure, x.failureOf(err)) }) // before publish looks
	}
	return err
}

func (x *Exchange) fetch(ctx context.Context) error {
	rec, sentAt := x.recording, time.Now()
	watchdog := time.AfterFunc(rec.options.ResponseTimeout, x.timeOut)
	defer watchdog.Stop()
	request, prior := x.conditionalRequest()
	resp, err := rec.client.Fetch(ctx, request)
	if errors.Is(err, httpclient.ErrShortage) {
		return rec.fail(err)
	}
	if err != nil {
		return err
	}
	if err := x.recordAddresses(ctx, resp.Peer, sentAt); err != nil {
		_ = rec.fail(err) // which ends the body too
	}
	if x.ownRequest != nil {
		rec.page.Cookies.Store(x.Request.URL, x.cookiesOf(resp.Header))
	}
	stored := spool.New(rec.collection.TempDir())
	_, _ = stored.Write(resp.Raw) // the headers fit in memory
	if resp.Socket != nil {
		watchdog.Stop()
		return x.relayWebSocket(ctx, resp, stored, sentAt)
	}
	if prior != nil && resp.Status == http.StatusNotModified {
		defer stored.Close()
		x.confirms = &prior.entry
		if err := resp.CopyBody(io.Discard); err != nil {
			return err
		}
		if err := x.record(resp, stored, sentAt, ""); err != nil {
			return err
		}
		prior.response.Header = prior.response.Header.Without("Set-Cookie")
		x.setResponse(prior.response, func() { x.peer = resp.Peer })
		return nil
	}
	x.setResponse(resp.Response, func() { x.peer, x.spool = resp.Peer, stored })

	body := &bodyWriter{
		exchange: x, to: stored, watchdog: watchdog, room: rec.options.MaxSize, finite: declaresEnd(resp.Response, x.Request.Method),
	}
	if x.ownRequest != nil && x.ownRequest.MaxSize > 0 {
		body.room = min(body.room, x.ownRequest.MaxSize)
	}
	if x.State().Kind == Media {
		body.room = min(body.room, rec.options.MaxMedia)
	}
	body.tooLarge = &Failure{
		Cause: archive.Cut, truncated: "length",
		Reason: "it is over the size limit of " + humanize.Bytes(uint64(body.room)),
	}
	if int64(resp.Framing(x.Request.Method)) > body.room {
		body.room = 0 // it would be cut anyway
	}
	watchdog.Reset(rec.options.ResponseTimeout)
	err = resp.CopyBody(body)
	watchdog.Stop()
	stored.End(err)
	if _, diskFailed := errors.AsType[spool.WriteError](err); diskFailed {
		return rec.fail(err)
	}
	if rec.ctx.Err() != nil && err != nil {
		return err // the page is abandoned, and will be captured anew
	}
	return cmp.Or(x.record(resp, stored, sentAt, truncation(err)), err)
}

func (x *Exchange) record(resp *httpclient.Response, stored *spool.Spool, sentAt time.Time, truncated string) error {
	rec := x.recording
	request, err := io.ReadAll(io.MultiReader(bytes.NewReader(resp.Sent), x.Request.BodyReader()))
	if err != nil {
		return rec.fail(err)
	}
	record := archive.Exchange{
		URL: x.Request.URL.String(), PageID: rec.page.ID, Time: sentAt,
		IP: resp.Peer.IP, Protocols: resp.Peer.Protocols, CipherSuite: resp.Peer.CipherSuite,
		Request:  io.NewSectionReader(bytes.NewReader(request), 0, int64(len(request))),
		Response: stored.Section(), Truncated: truncated, NotModified: x.confirms, Metadata: x.metadata(resp, stored),
	}
	var entry archive.Entry
	if x.Request.URL.IsFTP() {
		entry, err = x.writeFTP(resp, record)
	} else {
		x.maskSecrets(&record, request, len(resp.Sent), resp.Raw)
		entry, err = rec.collection.WriteExchange(record)
	}
	if err != nil {
		return rec.fail(err)
	}
	x.update(func() { x.entry = &entry })
	if truncated == "" {
		x.noteProgress()
	}
	return nil
}

func (x *Exchange) metadata(resp *httpclient.Response, stored *spool.Spool) map[string]any {
	metadata := map[string]any{}
	if resp.Peer.CertError != nil {
		metadata["cert_error"] = resp.Peer.CertError.Error()
	}
	if streams.Suspect(x.Request.URL, resp.Header.MediaType()) {
		// ReplayWeb.page plays the best rendition within these bounds. Its own would pick one that was not fetched.
		limits := x.replayLimits(stored)
		metadata["adaptive_max_resolution"], metadata["adaptive_max_bandwidth"] = limits.Pixels, limits.Bandwidth
	}
	return metadata
}

// fail ends the whole recording, for trouble that is Copal's own and must not be put down to the site.
func (rec *Recording) fail(err error) error {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	rec.writeError = cmp.Or(rec.writeError, err)
	rec.stop()
	return err
}

// timeOut ends an exchange on which nothing has moved for the response timeout.
func (x *Exchange) timeOut() {
	x.recording.mu.Lock()
	defer x.recording.mu.Unlock()
	timeout := x.recording.options.ResponseTimeout
	switch {
	case x.endless():
		x.cancel(x.cutFailure())
	case x.response == nil:
		x.cancel(&Failure{Cause: archive.Unanswered, Reason: fmt.Sprintf("no answer within the response timeout of %v", timeout)})
	default:
		x.cancel(&Failure{
			Cause: archive.Broken, Reason: fmt.Sprintf("the body stalled for the response timeout of %v", timeout), truncated: "time",
		})
	}
}

// A bodyWriter spools a body, within its size limit, and resets the watchdog while it makes progress.
type bodyWriter struct {
	exchange   *Exchange
	to         *spool.Spool
	watchdog   *time.Timer
	sinceReset int
	finite     bool
	room       int64
	tooLarge   *Failure
}

func (w *bodyWriter) Write(p []byte) (int, error) {
	n, err := w.to.Write(p[:min(int64(len(p)), w.room)])
	w.room -= int64(n)
	w.exchange.received.Add(int64(n))
	w.sinceReset += n
	if w.sinceReset >= minProgress {
		w.sinceReset = 0
		w.watchdog.Reset(w.exchange.recording.options.ResponseTimeout)
		if w.finite {
			w.exchange.noteProgress()
		}
	}
	if err == nil && n < len(p) {
		return n, w.tooLarge
	}
	return n, err
}
