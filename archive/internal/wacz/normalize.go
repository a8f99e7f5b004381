package wacz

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

	"github.com/copal-archive/copal/archive/internal/index"
	"github.com/copal-archive/copal/archive/internal/warc"
	"github.com/copal-archive/copal/internal/net/http1"
	"github.com/copal-archive/copal/internal/storage/spool"
)

const NormalizedFile = "replay-forms.warc.gz"

// A normalizer gives a WACZ a replay form of each record that ReplayWeb.page would
// misread: the same response with a well-formed head, no chunks, and a coding that it knows.
type normalizer struct {
	wacz   *waczWriter
	source *Source
	tx     *sql.Tx
	out    *warc.CountingWriter // nil until the first form
}

// write returns the entry of e's form, or e itself if nothing can be made of it.
func (f *normalizer) write(ctx context.Context, e index.Entry) (*index.Entry, error) {
	exact, err := f.source.Open(e)
	if err != nil {
		return nil, err
	}
	defer func() { _ = exact.Close() }()
	resp, err := warc.ReadResponse(exact, e.Method)
	if err != nil {
		return nil, err
	}
	h, body := resp.Header.Without("Content-Length", "Transfer-Encoding"), resp.BodyFraming.Body(resp.Rest)
	if warc.IncompatibleCoding(h) || e.Truncated != "" { // a gzip stream that is cut short would give it nothing
		h, body = h.Without("Content-Encoding"), http1.Decode(body, h)
	}

	payload, digest := spool.New(f.source.TempDir), sha256.New()
	defer payload.Close()
	_, broken := io.Copy(io.MultiWriter(payload, digest), body)
	if warc.IsDamage(broken) || errors.As(broken, &spool.WriteError{}) {
		return nil, broken
	} else if broken != nil && payload.Size() == 0 {
		return f.unchanged(e), nil
	} else if broken != nil && e.Truncated == "" {
		e.Truncated = "unspecified"
	}
	e.Type, e.Digest = warc.TypeResponse, warc.FormatDigest(digest)

	head := resp.FormatHeaders(h.With("Content-Length", strconv.FormatInt(payload.Size(), 10)))
	form, err := newNormalizedRecord(e, exact.Header, warc.Cancellable(ctx, warc.Concat(head, payload.Section())))
	if err != nil {
		return nil, err
	}
	form.Precompressed = len(h.Codings()) > 0 || warc.IsPrecompressed(e.MIME)
	if (f.source.NormalizeAll || e.NotModified) && payload.Size() > 0 && e.Truncated == "" && e.Status != http.StatusPartialContent {
		if err := f.deduplicate(ctx, &e, form, strings.Join(h.Codings(), ","), int64(len(head))); err != nil {
			return nil, err
		}
	}
	return f.append(e, form)
}

// unchanged returns e, or nil if the WACZ lacks its file.
func (f *normalizer) unchanged(e index.Entry) *index.Entry {
	if f.source.NormalizeAll {
		return nil
	}
	return &e
}

// deduplicate makes form a revisit if an earlier one has its payload. Else a copy could be many times the archive's size.
func (f *normalizer) deduplicate(ctx context.Context, e *index.Entry, form *warc.Builder, coding string, headSize int64) error {
	var original index.Row
	var millis int64
	err := f.tx.QueryRowContext(ctx, "SELECT id, url, time FROM normalized WHERE digest = ? AND coding = ?", e.Digest, coding).
		Scan(&original.ID, &original.URL, &millis)
	if errors.Is(err, sql.ErrNoRows) && e.NotModified && !f.source.NormalizeAll {
		plain, _ := f.source.Index.Find(index.DedupKey{Digest: e.Digest, Coding: coding}) // or else the form has the payload
		if plain != nil && !plain.Has(index.IsChunked|index.IsViewerIncompatible) {
			original, millis, err = *plain, plain.Time.UnixMilli(), nil
		}
	}
	if err == nil {
		e.Type = warc.TypeRevisit
		original.Time = time.UnixMilli(millis).UTC()
		if original.URL == e.URL && original.Time.Equal(e.Time) { // the viewer would take it for its own original
			e.Type = warc.TypeResponse
			return nil
		}
		return form.MakeRevisit(original.Reference(), headSize)
	} else if !errors.Is(err, sql.ErrNoRows) {
		return index.WrapError(err)
	} else if e.Method != http.MethodGet || e.Status != http.StatusOK {
		return nil
	}
	_, err = f.tx.ExecContext(ctx, "INSERT INTO normalized VALUES (?,?,?,?,?)", e.Digest, coding, form.ID(), e.URL, e.Time.UnixMilli())
	return index.WrapError(err)
}

// writeResource copies a resource record, and returns the copy's entry.
func (f *normalizer) writeResource(ctx context.Context, e index.Entry) (*index.Entry, error) {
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
	form := warc.NewBuilder(warc.TypeResource, e.URL, e.Time)
	form.Add("Copal-Replay-Form-Of", exact.Header.Get("WARC-Record-ID"))
	form.Add("WARC-Page-ID", e.PageID)
	form.Add("WARC-Payload-Digest", e.Digest)
	form.SetBlock(cmp.Or(exact.Header.Get("Content-Type"), "application/octet-stream"), warc.Cancellable(ctx, content.Section()), e.Digest)
	form.Precompressed = warc.IsPrecompressed(e.MIME)
	return f.append(e, form)
}

func newNormalizedRecord(e index.Entry, exact http1.Header, message *io.SectionReader) (*warc.Builder, error) {
	digest, err := warc.NewDigester(message).Finish()
	if err != nil {
		return nil, err
	}
	form := warc.NewBuilder(warc.TypeResponse, e.URL, e.Time)
	form.Add("Copal-Replay-Form-Of", exact.Get("WARC-Record-ID"))
	form.Add("WARC-Page-ID", e.PageID)
	form.Add("WARC-JSON-Metadata", exact.Get("WARC-JSON-Metadata"))
	form.Add("WARC-Truncated", e.Truncated)
	form.Add("WARC-Payload-Digest", e.Digest)
	form.SetBlock(warc.ResponseType, message, digest)
	return form, nil
}

func (f *normalizer) append(e index.Entry, form *warc.Builder) (_ *index.Entry, err error) {
	records := []*warc.Builder{form}
	if f.out == nil {
		if f.out, err = f.wacz.create(path.Join(index.WARCDir, NormalizedFile)); err != nil {
			return nil, err
		}
		info := map[string]string{"description": "Archived responses, restated for replay; not as they were sent"}
		records = []*warc.Builder{warc.NewInfo(NormalizedFile, info), form}
	}
	if e.Length, err = warc.WriteRecords(f.out, records); err != nil {
		return nil, err
	}
	e.File, e.Offset = NormalizedFile, f.out.N-e.Length
	return &e, nil
}
