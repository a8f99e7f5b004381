package archive

import (
	"errors"
	"io"
	"os"

	"github.com/copal-archive/copal/archive/internal/scan"
	"github.com/copal-archive/copal/internal/net/http1"
	"github.com/copal-archive/copal/internal/storage/store"
)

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
	b.close = nil
	if release == nil {
		return nil
	}
	return release()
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
	if x.segments != nil {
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
	if p, isExternal := x.segments[e.File]; isExternal {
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
	notModified := own.header.Get(codingField) != ""
	var lookups warc__Lookups[row]
	if notModified {
		lookups.ByURL = func(ref warc__Reference) (*row, error) { return find(precedent{URL: e.URL, Digest: ref.Digest}) }
	} else {
		lookups.ByDigest = func(ref warc__Reference) (*row, error) {
			return find(precedent{Digest: ref.Digest, Coding: revisit.coding()})
		}
	}
	found, err := warc__Resolve(warc__ReferenceOf(own.header), lookups)
	if err != nil {
		return nil, err
	}
	if notModified { // it stands for the complete earlier response, which may be a revisit too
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
	return &block{warc__JoinRevisit(revisit, original), own.header, source.Close}, nil
}
