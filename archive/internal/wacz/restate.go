package wacz

import (
	"context"
	"errors"
	"io"

	"github.com/copal-archive/copal/archive/internal/index"
	"github.com/copal-archive/copal/archive/internal/warc"
)

// ExportWARC writes all the source's records as one file, in the form that pywb needs, and that Copal's first release did not
// write: each request follows its response, and a revisit has the status and the framing of what it stands for.
func ExportWARC(ctx context.Context, w io.Writer, source *Source) error {
	e := &exporter{Source: source}
	originals, err := e.gatherOriginals(ctx)
	if err != nil {
		return err
	}
	for _, f := range append(originals, e.Files...) {
		err := e.Index.Locator.Use(f, func(content *io.SectionReader) error { return e.restateFile(ctx, w, f.Name, content) })
		if err != nil {
			return err
		}
	}
	return nil
}

func (e *exporter) restateFile(ctx context.Context, w io.Writer, name string, content *io.SectionReader) error {
	var request *io.SectionReader // that waits for its response
	var previousID string
	var requests warc.RequestTracker
	for record, err := range warc.Records(warc.Cancellable(ctx, content), 0) {
		var row *index.Row
		if err == nil {
			row, err = index.ReadRow(record, &requests)
		}
		if warc.IsDamage(err) { // indexing has reported it
			continue
		} else if err != nil {
			return err
		}
		member := io.NewSectionReader(content, record.Offset, record.Length)
		if record.Type() == warc.TypeRequest && record.Header.Get("WARC-Concurrent-To") != previousID {
			request = member
			continue
		}
		previousID = record.Header.Get("WARC-Record-ID")
		if row != nil && row.Type == warc.TypeRevisit && record.Header.Get("WARC-Truncated") == "" {
			row.File = name
			err = e.restateRevisit(w, row, member)
		} else {
			_, err = io.Copy(w, member)
		}
		if err == nil && request != nil {
			_, err = io.Copy(w, request)
		}
		request = nil
		if err != nil {
			return err
		}
	}
	return nil
}

func (e *exporter) restateRevisit(w io.Writer, r *index.Row, member io.Reader) error {
	revisit, err := e.restated(r)
	if errors.Is(err, warc.ErrNoOriginal) || warc.IsDamage(err) {
		e.OnDamage(r.File, err)
		_, err = io.Copy(w, member)
		return err
	} else if err != nil {
		return err
	}
	return revisit.Write(w)
}

// restated keeps the record's ID, by which its request names it.
func (e *exporter) restated(r *index.Row) (*warc.Builder, error) {
	block, err := e.Open(r.Entry)
	if err != nil {
		return nil, err
	}
	resp, err := warc.ReadResponse(block, r.Method)
	if err := errors.Join(err, block.Close()); err != nil {
		return nil, err
	}
	original, err := e.Index.Find(index.DedupKey{Digest: r.Digest, Coding: resp.Coding(), Framing: index.FramingOf(resp)})
	if err != nil {
		return nil, err
	}
	if original == nil {
		return nil, warc.ErrNoOriginal
	}
	revisit := warc.NewBuilder(warc.TypeRevisit, r.URL, r.Time)
	revisit.Header = revisit.Header.With("WARC-Record-ID", r.ID)
	for _, name := range []string{"WARC-Page-ID", "WARC-IP-Address", "WARC-JSON-Metadata", "WARC-Payload-Digest", "Copal-Masked"} {
		revisit.Add(name, block.Header.Get(name))
	}
	revisit.Add("Copal-Restated", "true")
	revisit.AddMethod(r.Method)
	if r.NotModified {
		revisit.Add(warc.ConfirmedField, "304")
	}
	revisit.Block = warc.SectionOf(resp.Raw)
	return revisit, revisit.MakeRevisit(original.Reference(), revisit.Block.Size())
}
