package index

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/copal-archive/copal/archive/internal/warc"
)

// IndexNewRecords indexes what files hold past their watermarks, and reports the damage that it skips.
// An unfinished file is indexed up to its first record that is incomplete.
func (x *Index) IndexNewRecords(ctx context.Context, files []StoredFile, damaged func(file string, damage error)) error {
	marks, err := x.Watermarks(ctx)
	if err != nil {
		return err
	}
	for _, f := range files {
		from := marks[f.Name]
		if from >= f.Size { // if it has been cut, its rows stay to say what is lost
			continue
		}
		err := x.Locator.Use(f, func(content *io.SectionReader) error { return x.addFile(ctx, f, content, from, damaged) })
		if err != nil {
			return fmt.Errorf("indexing %s: %w", f.Name, err)
		}
	}
	return nil
}

func (x *Index) addFile(ctx context.Context, f StoredFile, content *io.SectionReader, from int64, damaged func(string, error)) error {
	var rows []Row
	var requests warc.RequestTracker
	var pending *Row // a response that waits for its request's body
	reached := from
	for record, err := range warc.Records(warc.Cancellable(ctx, content), from) {
		var r *Row
		if err == nil {
			r, err = ReadRow(record, &requests)
		}
		if warc.IsDamage(err) && f.Unfinished {
			break
		} else if warc.IsDamage(err) {
			damaged(f.Name, err)
			continue
		} else if err != nil {
			return err
		}
		if pending != nil {
			pending.RequestQuery = cmp.Or(requests.Of(pending.ID), warc.PlainGet).Query
			rows, pending = append(rows, *pending), nil
		}
		if r != nil {
			r.File = f.Name
		}
		if r != nil && record.Header.Get(warc.MethodField) != "" {
			pending = r
			continue
		}
		reached = record.Offset + record.Length
		if r != nil {
			rows = append(rows, *r)
		}
		if len(rows) >= batchSize {
			if err := x.Add(ctx, rows, nil); err != nil {
				return err
			}
			rows = rows[:0]
		}
	}
	if !f.Unfinished {
		reached = f.Size
	}
	if !f.Unfinished && pending != nil {
		rows = append(rows, *pending)
	}
	return x.Add(ctx, rows, map[string]int64{f.Name: reached})
}

// ReadRow reads a record to its end. It returns nil for one that is not indexed.
func ReadRow(record *warc.Record, requests *warc.RequestTracker) (*Row, error) {
	req := requests.RequestFor(record.Header)
	recordType := record.Type()
	var resp *warc.Response
	// A block that is no HTTP message leaves the record out. Check reports it.
	switch recordType {
	case warc.TypeRequest:
		_ = requests.Read(record.Header, record, io.Discard)
	case warc.TypeResponse:
		if resp, _ = warc.ReadResponse(record, req.Method); resp != nil {
			resp.ReadBody(io.Discard)
		}
	case warc.TypeRevisit:
		resp, _ = warc.ReadResponse(record, req.Method)
	}
	if err := record.End(); err != nil || resp == nil && recordType != warc.TypeResource {
		return nil, err
	}
	if record.Length == 0 {
		return nil, &warc.Damage{Offset: record.Offset, Problem: warc.ErrSharedMember.Error()}
	}
	r := NewRow(record.Header, req, resp)
	r.Offset, r.Length = record.Offset, record.Length
	return &r, nil
}

const batchSize = 1000 // rows in one transaction
