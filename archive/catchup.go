package archive

import (
	"context"
	"fmt"
	"io"

	"github.com/copal-archive/copal/archive/internal/scan"
)

// catchUp indexes what files hold past their watermarks, and tells of the damage it passes over.
// An unfinished file is indexed up to its first record that is not whole.
func (x *index) catchUp(ctx context.Context, files []storedFile, damaged func(file string, damage error)) error {
	marks, err := x.watermarks(ctx)
	if err != nil {
		return err
	}
	for _, f := range files {
		from := marks[f.name]
		if from > f.size { // it has been cut or replaced
			if err := x.forget(ctx, f.name); err != nil {
				return err
			}
			from = 0
		}
		if from == f.size {
			continue
		}
		err := x.shelf.use(f, func(content *io.SectionReader) error { return x.addFile(ctx, f, content, from, damaged) })
		if err != nil {
			return fmt.Errorf("indexing %s: %w", f.name, err)
		}
	}
	return nil
}

func (x *index) addFile(ctx context.Context, f storedFile, content *io.SectionReader, from int64, damaged func(string, error)) error {
	var rows []row
	var requests warc__RequestTracker
	reached := from
	for record, err := range scan.Records(cancellable(ctx, content), from) {
		var r *row
		if err == nil {
			r, err = readRow(record, &requests)
		}
		if scan.IsDamage(err) && f.unfinished {
			break
		} else if scan.IsDamage(err) {
			damaged(f.name, err)
			continue
		} else if err != nil {
			return err
		}
		reached = record.Offset + record.Length
		if r != nil {
			r.File = f.name
			rows = append(rows, *r)
		}
		if len(rows) == batchSize {
			if err := x.add(ctx, rows, nil); err != nil {
				return err
			}
			rows = rows[:0]
		}
	}
	if !f.unfinished {
		reached = f.size
	}
	return x.add(ctx, rows, map[string]int64{f.name: reached})
}

// readRow reads a record to its end. It returns nil for one that is not indexed.
func readRow(record *scan.Record, requests *warc__RequestTracker) (*row, error) {
	req := requests.RequestFor(record.Header)
	recordType := record.Type()
	var resp *response
	// A block that is no HTTP message leaves the record out. Check reports it.
	switch recordType {
	case typeRequest:
		_ = requests.Read(record.Header, record, io.Discard)
	case typeResponse:
		if resp, _ = readResponse(record, req.method); resp != nil {
			resp.readBody(io.Discard)
		}
	case typeRevisit:
		resp, _ = readResponse(record, req.method)
	}
	if err := record.End(); err != nil || resp == nil && recordType != typeResource {
		return nil, err
	}
	if record.Length == 0 {
		return nil, &scan.Damage{Offset: record.Offset, Problem: errSharedMember.Error()}
	}
	r := newRow(record.Header, req, resp)
	r.Offset, r.Length = record.Offset, record.Length
	return &r, nil
}

const batchSize = 1000 // rows in one transaction
