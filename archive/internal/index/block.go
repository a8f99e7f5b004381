package index

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/copal-archive/copal/archive/internal/warc"
	"github.com/copal-archive/copal/internal/net/http1"
	"github.com/copal-archive/copal/internal/storage/store"
)

// A Block is the content of a stored record.
type Block struct {
	Content io.Reader
	Header  http1.Header // the record's
	release func() error // nil once closed
}

func (b *Block) Read(p []byte) (int, error) {
	if b.release == nil { // its buffers may be in use elsewhere
		return 0, os.ErrClosed
	}
	return b.Content.Read(p)
}

// Metadata returns the JSON in which the record has hints for ReplayWeb.page, if any.
func (b *Block) Metadata() string { return b.Header.Get("WARC-JSON-Metadata") }

func (b *Block) Close() error {
	release := b.release
	b.release = nil
	if release == nil {
		return nil
	}
	return release()
}

func (x *Index) OpenRecord(e Entry) (*Block, error) {
	file, start, err := x.OpenFile(e)
	if err != nil {
		return nil, err
	}
	record, release, err := warc.At(io.NewSectionReader(file, start, e.Offset+e.Length), e.Offset)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	var content io.Reader = record
	if x.Segments != nil {
		content = untilCut{record}
	}
	return &Block{content, record.Header, func() error { release(); return file.Close() }}, nil
}

// untilCut reads a record that may have been indexed for as much as there is of it.
type untilCut struct{ *warc.Record }

func (r untilCut) Read(p []byte) (int, error) {
	n, err := r.Record.Read(p)
	if r.CutAt > 0 {
		err = io.EOF
	}
	return n, err
}

// OpenFile returns the file that holds e's, and where in it that starts.
func (x *Index) OpenFile(e Entry) (file store.File, start int64, err error) {
	if p, isExternal := x.Segments[e.File]; isExternal {
		file, err = os.Open(p.Path)
		return file, p.Start, err
	}
	holder := x
	if len(x.Sources) > 0 {
		if holder, err = holderOf(e, append([]*Index{x}, x.Sources...), x); err != nil {
			return nil, 0, err
		}
	}
	if !holder.isIntact(e) {
		return nil, 0, ErrLost
	}
	file, err = holder.Locator.open(e.File)
	return file, 0, err
}

// OpenResolved is OpenRecord, but gives a collection's revisit its original's body.
func (x *Index) OpenResolved(e Entry, find Finder) (*Block, error) {
	own, err := x.OpenRecord(e)
	if err != nil || own.Header.Get("WARC-Type") != warc.TypeRevisit {
		return own, err
	}
	revisit, err := warc.ReadResponse(own, e.Method)
	if err := errors.Join(err, own.Close()); err != nil {
		return nil, err
	}
	notModified := own.Header.Get(warc.CodingField) != ""
	ref := warc.Reference{URL: e.URL, Digest: own.Header.Get("WARC-Payload-Digest"), NotModified: notModified}
	found, err := resolve(ref, revisit.Coding(), find)
	if list := own.Header.Get(warc.ElsewhereField); err != nil && list != "" {
		return nil, fmt.Errorf("%w, but in the one that %s lists", err, list)
	}
	if err != nil {
		return nil, err
	}
	if notModified { // it stands for the complete earlier response, which may be a revisit too
		return x.OpenResolved(found.Entry, find)
	}
	source, err := x.OpenRecord(found.Entry)
	if err != nil {
		return nil, err
	}
	original, err := warc.ReadResponse(source, found.Method)
	if err != nil {
		return nil, errors.Join(err, source.Close())
	}
	return &Block{warc.JoinRevisit(revisit, original), own.Header, source.Close}, nil
}
