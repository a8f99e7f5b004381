package archive

import (
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"io"
	"net/http"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/copal-archive/copal/archive/internal/scan"
	"github.com/copal-archive/copal/internal/net/http1"
	"github.com/copal-archive/copal/internal/storage/spool"
)

const formsFile = "replay-forms.warc.gz"

// A formWriter gives a WACZ a replay form of each record that ReplayWeb.page would
// misread: the same response with a well-formed head, no chunks, and a coding that it knows.
type formWriter struct {
	wacz   *waczWriter
	source *wacz__Source
	tx     *sql.Tx
	out    *countingWriter // nil until the first form
}

// write returns the entry of e's form, or e itself if nothing can be made of it.
func (f *formWriter) write(ctx context.Context, e Entry) (*Entry, error) {
	exact, err := f.source.Open(e)
	if err != nil {
		return nil, err
	}
	defer func() { _ = exact.Close() }()
	resp, err := readResponse(exact, e.Method)
	if err != nil {
		return nil, err
	}
	h, body := resp.Header.Without("Content-Length", "Transfer-Encoding"), resp.framing.Body(resp.rest)
	if oddCoding(h) || e.Truncated != "" { // a gzip stream that is cut short would give it nothing
		h, body = h.Without("Content-Encoding"), http1.Decode(body, h)
	}

	payload, digest := spool.New(f.source.TempDir), sha256.New()
	defer payload.Close()
	_, broken := io.Copy(io.MultiWriter(payload, digest), body)
	if scan.IsDamage(broken) || errors.As(broken, &spool.WriteError{}) {
		return nil, broken
	} else if broken != nil && payload.Size() == 0 {
		return f.asItIs(e), nil
	} else if broken != nil && e.Truncated == "" {
		e.Truncated = "unspecified"
	}
	e.Type, e.Digest = typeResponse, formatDigest(digest)

	head := resp.headWith(h.With("Content-Length", strconv.FormatInt(payload.Size(), 10)))
	form, err := newForm(e, exact.header, cancellable(ctx, joined(head, payload.Section())))
	if err != nil {
		return nil, err
	}
	form.dense = len(h.Codings()) > 0 || isDense(e.MIME)
	if (f.source.NormalizeAll || e.NotModified) && payload.Size() > 0 && e.Truncated == "" && e.Status != http.StatusPartialContent {
		if err := f.share(ctx, &e, form, strings.Join(h.Codings(), ","), int64(len(head))); err != nil {
			return nil, err
		}
	}
	return f.append(e, form)
}

// asItIs returns e, or nil if the WACZ lacks its file.
func (f *formWriter) asItIs(e Entry) *Entry {
	if f.source.NormalizeAll {
		return nil
	}
	return &e
}

// share makes form a revisit if an earlier one has its payload. Else a copy could be many times the archive's size.
func (f *formWriter) share(ctx context.Context, e *Entry, form *record, coding string, headSize int64) error {
	var original row
	var millis int64
	err := f.tx.QueryRowContext(ctx, "SELECT id, url, time FROM normalized WHERE digest = ? AND coding = ?", e.Digest, coding).
		Scan(&original.id, &original.URL, &millis)
	if errors.Is(err, sql.ErrNoRows) && e.NotModified && !f.source.NormalizeAll {
		plain, _ := f.source.Index.find(precedent{Digest: e.Digest, Coding: coding}) // or else the form has the payload
		if plain != nil && !plain.has(isChunked|isOdd) {
			original, millis, err = *plain, plain.Time.UnixMilli(), nil
		}
	}
	if err == nil {
		e.Type = typeRevisit
		original.Time = time.UnixMilli(millis).UTC()
		if original.URL == e.URL && original.Time.Equal(e.Time) { // the viewer would take it for its own original
			e.Type = typeResponse
			return nil
		}
		return form.becomeRevisit(original.Reference(), headSize)
	} else if !errors.Is(err, sql.ErrNoRows) {
		return indexError(err)
	} else if e.Method != http.MethodGet || e.Status != http.StatusOK {
		return nil
	}
	_, err = f.tx.ExecContext(ctx, "INSERT INTO normalized VALUES (?,?,?,?,?)", e.Digest, coding, form.id(), e.URL, e.Time.UnixMilli())
	return indexError(err)
}

// writeResource copies a resource record, and returns the copy's entry.
func (f *formWriter) writeResource(ctx context.Context, e Entry) (*Entry, error) {
	exact, err := f.source.Open(e)
	if err != nil {
		return nil, err
	}
	defer func() { _ = exact.Close() }()
	content := spool.New(f.source.TempDir)
	defer content.Close()
	if _, err := io.Copy(content, exact); err != nil {
		return nil, err
	}
	form := newRecord(typeResource, e.URL, e.Time)
	form.add("Copal-Replay-Form-Of", exact.header.Get("WARC-Record-ID"))
	form.add("WARC-Page-ID", e.PageID)
	form.add("WARC-Payload-Digest", e.Digest)
	form.setBlock(cmp.Or(exact.header.Get("Content-Type"), "application/octet-stream"), cancellable(ctx, content.Section()), e.Digest)
	form.dense = isDense(e.MIME)
	return f.append(e, form)
}

func newForm(e Entry, exact http1.Header, message *io.SectionReader) (*record, error) {
	digest, err := newDigester(message).finish()
	if err != nil {
		return nil, err
	}
	form := newRecord(typeResponse, e.URL, e.Time)
	form.add("Copal-Replay-Form-Of", exact.Get("WARC-Record-ID"))
	form.add("WARC-Page-ID", e.PageID)
	form.add("WARC-JSON-Metadata", exact.Get("WARC-JSON-Metadata"))
	form.add("WARC-Truncated", e.Truncated)
	form.add("WARC-Payload-Digest", e.Digest)
	form.setBlock(responseType, message, digest)
	return form, nil
}

func (f *formWriter) append(e Entry, form *record) (_ *Entry, err error) {
	records := []*record{form}
	if f.out == nil {
		if f.out, err = f.wacz.create(path.Join(warcDir, formsFile)); err != nil {
			return nil, err
		}
		info := map[string]string{"description": "Archived responses, restated for replay; not as they were sent"}
		records = []*record{newInfo(formsFile, info), form}
	}
	if e.Length, err = writeRecords(f.out, records); err != nil {
		return nil, err
	}
	e.File, e.Offset = formsFile, f.out.n-e.Length
	return &e, nil
}
