package archive

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"

	"github.com/copal-archive/copal/archive/internal/scan"
	"github.com/copal-archive/copal/internal/net/http1"
	"github.com/copal-archive/copal/internal/storage/store"
)

var errNoOriginal = errors.New("the original of this revisit is not in the archive")

// A block is the content of a stored record.
type block struct {
	content io.Reader
	header  http1.Header // the record's
	close   func() error // nil once closed
}

func (b *block) Read(p []byte) (int, error) {
	if b.close == nil { // its buffers serve another by now
		return 0, os.ErrClosed
	}
	return b.content.Read(p)
}

func (b *block) Close() error {
	release := b.close
	if b.close = nil; release == nil {
		return nil
	}
	return release()
}

// withPlace says which record an error is about.
func withPlace(e Entry, b *block, err error) (io.ReadCloser, error) {
	if err != nil {
		return nil, fmt.Errorf("reading the record of %.200s in %s: %w", e.URL, e.File, err)
	}
	return b, nil
}

func (x *index) openRecord(e Entry) (*block, error) {
	file, start, err := x.openFile(e)
	if err != nil {
		return nil, err
	}
	record, release, err := scan.At(io.NewSectionReader(file, start, e.Offset+e.Length), e.Offset)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	var content io.Reader = record
	if x.parts != nil {
		content = untilCut{record}
	}
	return &block{content, record.Header, func() error { release(); return file.Close() }}, nil
}

// untilCut reads a record that may have been indexed for as much as there is of it.
type untilCut struct{ *scan.Record }

func (r untilCut) Read(p []byte) (int, error) {
	n, err := r.Record.Read(p)
	if r.CutAt > 0 {
		err = io.EOF
	}
	return n, err
}

// openFile returns the file that holds e's, and where in it that starts.
func (x *index) openFile(e Entry) (file store.File, start int64, err error) {
	if p := x.parts[e.File]; p != nil {
		file, err = os.Open(p.path)
		return file, p.start, err
	}
	holder := x
	if len(x.sources) > 0 {
		if holder, err = holderOf(e, append([]*index{x}, x.sources...), x); err != nil {
			return nil, 0, err
		}
	}
	file, err = holder.shelf.open(e.File)
	return file, 0, err
}

// openResolved is openRecord, but gives a collection's revisit its original's body.
func (x *index) openResolved(e Entry, find finder) (*block, error) {
	own, err := x.openRecord(e)
	if err != nil || own.header.Get("WARC-Type") != typeRevisit {
		return own, err
	}
	revisit, err := readResponse(own, e.Method)
	if err := errors.Join(err, own.Close()); err != nil {
		return nil, err
	}
	wanted := precedent{Digest: own.header.Get("WARC-Payload-Digest"), Coding: revisit.coding()}
	if own.header.Get(codingField) != "" {
		wanted.URL, wanted.Coding = e.URL, ""
	}
	found, err := find(wanted)
	if found == nil {
		return nil, cmp.Or(err, errNoOriginal)
	} else if wanted.URL != "" {
		return x.openResolved(found.Entry, find)
	}
	source, err := x.openRecord(found.Entry)
	if err != nil {
		return nil, err
	}
	original, err := readResponse(source, found.Method)
	if err != nil {
		return nil, errors.Join(err, source.Close())
	}
	return &block{io.MultiReader(bytes.NewReader(revisit.framedAs(original)), original.rest), own.header, source.Close}, nil
}

// framedAs returns r's head, fit to stand before the body of original.
func (r *response) framedAs(original *response) []byte {
	if r.framing == original.framing {
		return r.Raw
	}
	h := r.Header.Without("Content-Length", "Transfer-Encoding")
	switch original.framing {
	case http1.UntilClose:
		return r.headWith(h)
	case http1.Chunked:
		return r.headWith(h.With("Transfer-Encoding", "chunked"))
	default:
		return r.headWith(h.With("Content-Length", strconv.FormatInt(int64(original.framing), 10)))
	}
}
