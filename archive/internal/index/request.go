package index

import (
	"bufio"
	"context"
	"io"
	"math"

	"github.com/copal-archive/copal/archive/internal/warc"
	"github.com/copal-archive/copal/internal/net/http1"
)

// RequestHeader returns the header of the request that e answered, or nil if that has no record.
// The index has no requests. Some tools write one after its response, and others, like Copal's first release, before.
func (x *Index) RequestHeader(e Entry) (http1.Header, error) {
	ctx := context.Background()
	const place = "key = ?1 AND time = ?2 AND file = ?3 AND offset = ?4"
	args := []any{KeyOf(e.URL), e.Time.UnixMilli(), e.File, e.Offset}
	own, err := x.First(ctx, "WHERE "+place, args...)
	if own == nil {
		return nil, err
	}
	file, start, err := x.OpenFile(e)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content := io.NewSectionReader(file, start, math.MaxInt64-start)
	if record, release, err := warc.At(content, e.Offset+e.Length); err == nil {
		defer release()
		if record.Type() == warc.TypeRequest && record.Header.Get("WARC-Concurrent-To") == own.ID {
			return headerOf(record), nil
		}
	}
	const before = "WHERE rowid < (SELECT rowid FROM archive_records WHERE " + place + ") AND file = ?3 AND offset < ?4 ORDER BY rowid DESC"
	previous, err := x.First(ctx, before, args...)
	if err != nil {
		return nil, err
	}
	var from int64
	if previous != nil {
		from = previous.Offset + previous.Length
	}
	return lastRequest(io.NewSectionReader(content, 0, e.Offset), from, e.URL), nil
}

func lastRequest(file *io.SectionReader, from int64, url string) (header http1.Header) {
	for record, err := range warc.Records(file, from) {
		if err == nil && record.Type() == warc.TypeRequest && record.URL() == url {
			header = headerOf(record)
		}
	}
	return header
}

func headerOf(record *warc.Record) http1.Header {
	request, err := http1.ReadRequest(bufio.NewReader(record))
	if err != nil {
		return nil
	}
	return request.Header
}
