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
	"github.com/copal-archive/copal/internal/storage/store"
)

const NormalizedFile = "replay-forms.warc.gz"

// A normalizer gives a WACZ a normalized copy of each record that ReplayWeb.page would
// misread: the same response with well-formed headers, no chunks, and a coding that it knows.
type normalizer struct {
	wacz   *waczWriter
	source *Source
	tx     *sql.Tx
	out    *warc.CountingWriter // nil until the first record
}

// write returns the entry of e's normalized record, or e itself if nothing can be made of it.
func (n *normalizer) write(ctx context.Context, e index.Entry) (*index.Entry, error) {
	exact, err := n.source.Open(e)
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

	payload, digest := spool.New(n.source.TempDir), sha256.New()
	defer payload.Close()
	_, bodyErr := io.Copy(io.MultiWriter(payload, digest), body)
	if warc.IsDamage(bodyErr) || errors.Is(bodyErr, store.ErrUnavailable) || errors.As(bodyErr, &spool.WriteError{}) {
		return nil, bodyErr
	} else if bodyErr != nil && payload.Size() == 0 {
		return n.unchanged(e), nil
	} else if bodyErr != nil && e.Truncated == "" {
		e.Truncated = "unspecified"
	}
	e.Type, e.Digest = warc.TypeResponse, warc.FormatDigest(digest)

	head := resp.FormatHeaders(h.With("Content-Length", strconv.FormatInt(payload.Size(), 10)))
	record, err := newNormalizedRecord(e, exact.Header, warc.Cancellable(ctx, warc.Concat(head, payload.Section())))
	if err != nil {
		return nil, err
	}
	record.Precompressed = len(h.Codings()) > 0 || warc.IsPrecompressed(e.MIME)
	if (n.source.NormalizeAll || e.NotModified) && payload.Size() > 0 && e.Truncated == "" && e.Status != http.StatusPartialContent {
		if err := n.deduplicate(ctx, &e, record, strings.Join(h.Codings(), ","), int64(len(head))); err != nil {
			return nil, err
		}
	}
	return n.append(e, record)
}

// unchanged returns e, or nil if the WACZ lacks its file.
func (n *normalizer) unchanged(e index.Entry) *index.Entry {
	if n.source.NormalizeAll {
		return nil
	}
	return &e
}

// deduplicate makes record a revisit if an earlier one has its payload. Else a copy could be many times the archive's size.
func (n *normalizer) deduplicate(ctx context.Context, e *index.Entry, record *warc.Builder, coding string, headerSize int64) error {
	var original index.Row
	var millis int64
	err := n.tx.QueryRowContext(ctx, "SELECT id, url, time FROM normalized WHERE digest = ? AND coding = ?", e.Digest, coding).
		Scan(&original.ID, &original.URL, &millis)
	if errors.Is(err, sql.ErrNoRows) && e.NotModified && !n.source.NormalizeAll {
		plain, findErr := n.source.Index.Find(index.DedupKey{Digest: e.Digest, Coding: coding})
		if findErr != nil {
			return findErr
		}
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
		return record.MakeRevisit(original.Reference(), headerSize)
	} else if !errors.Is(err, sql.ErrNoRows) {
		return index.WrapError(err)
	} else if e.Method != http.MethodGet || e.Status != http.StatusOK {
		return nil
	}
	_, err = n.tx.ExecContext(ctx, "INSERT INTO normalized VALUES (?,?,?,?,?)", e.Digest, coding, record.ID(), e.URL, e.Time.UnixMilli())
	return index.WrapError(err)
}

// writeResource copies a resource record, and returns the copy's entry.
func (n *normalizer) writeResource(ctx context.Context, e index.Entry) (*index.Entry, error) {
	exact, err := n.source.Open(e)
	if err != nil {
		return nil, err
	}
	defer func() { _ = exact.Close() }()
	content := spool.New(n.source.TempDir)
	defer content.Close()
	if _, err := io.Copy(content, exact); err != nil {
		return nil, err
	}
	record := warc.NewBuilder(warc.TypeResource, e.URL, e.Time)
	record.Add("Copal-Replay-Form-Of", exact.Header.Get("WARC-Record-ID"))
	record.Add("WARC-Page-ID", e.PageID)
	record.Add("WARC-Payload-Digest", e.Digest)
	contentType := cmp.Or(exact.Header.Get("Content-Type"), "application/octet-stream")
	record.SetBlock(contentType, warc.Cancellable(ctx, content.Section()), e.Digest)
	record.Precompressed = warc.IsPrecompressed(e.MIME)
	return n.append(e, record)
}

func newNormalizedRecord(e index.Entry, exact http1.Header, message *io.SectionReader) (*warc.Builder, error) {
	digest, err := warc.NewDigester(message).Finish()
	if err != nil {
		return nil, err
	}
	record := warc.NewBuilder(warc.TypeResponse, e.URL, e.Time)
	record.Add("Copal-Replay-Form-Of", exact.Get("WARC-Record-ID"))
	record.Add("WARC-Page-ID", e.PageID)
	record.Add("WARC-JSON-Metadata", exact.Get("WARC-JSON-Metadata"))
	record.Add("WARC-Truncated", e.Truncated)
	record.Add("WARC-Payload-Digest", e.Digest)
	record.SetBlock(warc.ResponseType, message, digest)
	return record, nil
}

func (n *normalizer) append(e index.Entry, record *warc.Builder) (_ *index.Entry, err error) {
	records := []*warc.Builder{record}
	if n.out == nil {
		if n.out, err = n.wacz.create(path.Join(index.WARCDir, NormalizedFile)); err != nil {
			return nil, err
		}
		info := map[string]string{"description": "Archived responses, restated for replay; not as they were sent"}
		records = []*warc.Builder{warc.NewInfo(NormalizedFile, info), record}
	}
	lengths, err := warc.WriteRecords(n.out, records)
	if err != nil {
		return nil, err
	}
	e.Length = lengths[len(lengths)-1]
	e.File, e.Offset = NormalizedFile, n.out.N-e.Length
	return &e, nil
}
