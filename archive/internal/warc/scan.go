// Package warc writes WARC records and files, and reads the records of WARC and ARC files: plain, gzipped
// record by record, or gzipped as one stream. It tells damage from a clean end, and goes on after it.
package warc

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"iter"
	"sync"

	"github.com/klauspost/compress/gzip"
)

const (
	warcMagic = "WARC/"
	arcMagic  = "filedesc:"
	gzipMagic = "\x1f\x8b\x08"
)

// Records yields the records of file from the one at offset from. Each is good
// until the next, and is known to be complete only once its End has returned nil.
// Errors are a *Damage, after which the scan goes on, or the file's own, which end it.
func Records(file *io.SectionReader, from int64) iter.Seq2[*Record, error] {
	return func(yield func(*Record, error) bool) {
		s := newScanner(file, from)
		defer s.release()
		for {
			record, err := s.next()
			if err == io.EOF || !yield(record, err) {
				return
			}
			if err == nil {
				err = record.End()
			}
			if err != nil && (!IsDamage(err) || !s.resume()) {
				return
			}
		}
	}
}

// At returns the record that starts at offset. The caller must call release, once, when done with it.
func At(file *io.SectionReader, offset int64) (record *Record, release func(), err error) {
	s := newScanner(file, offset)
	s.single = true
	if record, err = s.next(); err == nil {
		return record, s.release, nil
	}
	if err == io.EOF {
		err = s.damage(io.ErrUnexpectedEOF)
	}
	s.release()
	return nil, nil, err
}

// buffers are pooled because they cost more to make than a small record does to read.
type buffers struct {
	raw, inflated *bufio.Reader
	member        gzip.Reader
}

var bufferPool = sync.Pool{New: func() any {
	return &buffers{raw: bufio.NewReaderSize(nil, 64<<10), inflated: bufio.NewReaderSize(nil, 16<<10)}
}}

type scanner struct {
	*buffers
	file *io.SectionReader
	read int64 // where raw's next read of file begins

	gzipped, arc bool
	single       bool  // one record is read, without the file's first, which says whether it is ARC
	inMember     bool  // more of the current gzip member is to be read
	start        int64 // of the current record, or of its gzip member
	failure      error // of the file itself
}

func newScanner(file *io.SectionReader, offset int64) *scanner {
	s := &scanner{file: file}
	s.buffers, _ = bufferPool.Get().(*buffers)
	s.seek(offset)
	s.gzipped = startsWith(s.raw, gzipMagic[:2])
	return s
}

func (s *scanner) release() {
	s.raw.Reset(nil)
	bufferPool.Put(s.buffers)
}

// Read feeds raw.
func (s *scanner) Read(p []byte) (int, error) {
	n, err := s.file.ReadAt(p, s.read)
	s.read += int64(n)
	if err != nil && err != io.EOF {
		s.failure = err
	}
	return n, err
}

func (s *scanner) seek(offset int64) {
	s.read, s.start, s.inMember = offset, offset, false
	s.raw.Reset(s)
}

func (s *scanner) position() int64 { return s.read - int64(s.raw.Buffered()) }

// text returns the stream that the records are in.
func (s *scanner) text() *bufio.Reader {
	if s.gzipped {
		return s.inflated
	}
	return s.raw
}

func (s *scanner) next() (*Record, error) {
	startsMember := !s.inMember
	for !s.inMember {
		s.start = s.position()
		if _, err := s.raw.Peek(1); err != nil {
			return nil, err
		}
		if !s.gzipped {
			break
		}
		if err := s.openMember(); err != nil {
			return nil, s.damage(err)
		}
	}
	s.arc = s.arc || startsWith(s.text(), arcMagic) || s.single && !startsWith(s.text(), warcMagic) && atARCRecord(s.text())
	readHeader := readWARCHeader
	if s.arc {
		readHeader = readARCHeader
	}
	record, err := readHeader(s.text())
	if err != nil {
		return nil, s.damage(err)
	}
	record.ARC, record.Offset = s.arc, s.start
	record.scanner, record.left, record.startsMember = s, record.Size, startsMember
	return record, nil
}

func (s *scanner) openMember() error {
	if err := s.member.Reset(s.raw); err != nil {
		return err
	}
	s.member.Multistream(false)
	s.inflated.Reset(&s.member)
	_, err := s.inflated.Peek(1)
	s.inMember = err == nil
	if err == io.EOF { // an empty member is harmless
		return nil
	}
	return err
}

// resume finds the first record after a damaged one.
func (s *scanner) resume() bool {
	if s.inMember && s.findLine() {
		return true
	}
	damaged := s.start
	// Damage to the first bytes hides whether the file is gzipped.
	if s.gzipped || damaged == 0 && !s.startsPlain() {
		s.gzipped = s.findMember(damaged + 1)
		if s.gzipped || damaged > 0 {
			return s.gzipped
		}
	}
	s.seek(damaged + 1)
	return s.findLine()
}

func (s *scanner) startsPlain() bool {
	s.seek(0)
	return s.arc || startsWith(s.raw, warcMagic)
}

// findLine skips to the next line of the text that starts a record.
func (s *scanner) findLine() bool {
	for {
		_, err := s.text().ReadSlice('\n')
		if err == nil && s.atRecord(s.text()) {
			return true
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return false
		}
	}
}

// findMember skips to the next gzip member that starts a record.
func (s *scanner) findMember(from int64) bool {
	for s.seek(from); ; {
		_, err := s.raw.ReadSlice(gzipMagic[0])
		if errors.Is(err, bufio.ErrBufferFull) || err == nil && !startsWith(s.raw, gzipMagic[1:]) {
			continue
		} else if err != nil {
			return false
		}
		candidate := s.position() - 1
		s.seek(candidate)
		if s.openMember() == nil && s.atRecord(s.inflated) {
			s.seek(candidate)
			return true
		}
		s.seek(candidate + 1)
	}
}

func (s *scanner) atRecord(r *bufio.Reader) bool {
	if !s.arc {
		return startsWith(r, warcMagic+"1.") || startsWith(r, warcMagic+"0.")
	}
	return atARCRecord(r)
}

func atARCRecord(r *bufio.Reader) bool {
	ahead, _ := r.Peek(8 << 10)
	line, _, _ := bytes.Cut(ahead, []byte("\n"))
	return arcLine.Match(line)
}

func startsWith(r *bufio.Reader, prefix string) bool {
	ahead, _ := r.Peek(len(prefix))
	return string(ahead) == prefix
}
