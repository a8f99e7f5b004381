package swf

import (
	"bufio"
	"bytes"
	"compress/flate"
	"encoding/binary"
	"io"

	"github.com/ulikunitz/xz/lzma"
)

// A movie is the uncompressed body of one file.
type movie struct {
	*scan
	version byte
	body    *bufio.Reader
	offset  int64
}

func (s *scan) movie(r io.Reader, depth int) {
	var header [8]byte
	if _, err := io.ReadFull(r, header[:]); err != nil || !HasSignature(header[:]) {
		s.fail(ErrDamaged)
		return
	}
	body, err := s.uncompress(header[0], r)
	if err != nil {
		s.fail(ErrDamaged)
		return
	}
	// The length in the header is often wrong, so it is ignored.
	m := &movie{scan: s, version: header[3], body: bufio.NewReader(limitedBody{body, s})}
	first, err := m.body.Peek(1)
	if err != nil {
		s.fail(ErrDamaged)
		return
	}
	const rateAndCount = 4
	stage := (5 + 4*int64(first[0]>>3) + 7) / 8
	if !m.skipTo(stage+rateAndCount) || !m.tags(noEnd, depth) {
		s.fail(ErrDamaged)
	}
}

func (s *scan) uncompress(method byte, r io.Reader) (io.Reader, error) {
	switch method {
	case 'C':
		// Like the player, this checks neither zlib's header nor its checksum.
		_, err := io.CopyN(io.Discard, r, 2)
		return flate.NewReader(r), err
	case 'Z':
		return s.unLZMA(r)
	default:
		return r, nil
	}
}

// unLZMA rewrites the movie's LZMA header as the usual one.
func (s *scan) unLZMA(r io.Reader) (io.Reader, error) {
	var own [9]byte // the compressed length, the properties, the size of the dictionary
	if _, err := io.ReadFull(r, own[:]); err != nil {
		return nil, err
	}
	// The dictionary is allocated at once. A smaller one fails only at a match beyond it.
	dictionary := min(binary.LittleEndian.Uint32(own[5:]), maxDictionaryBytes)
	if s.bytesLeft -= int(dictionary); s.bytesLeft <= 0 {
		s.fail(ErrTooLarge)
		return nil, ErrTooLarge
	}
	const unknownLength = 1<<64 - 1
	header := binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint32([]byte{own[4]}, dictionary), unknownLength)
	decoder, err := lzma.NewReader(bufio.NewReader(io.MultiReader(bytes.NewReader(header), r)))
	return &drainingReader{r: decoder}, err
}

// drainingReader reads on past an LZMA decoder's first error, which it reports
// while it still holds all that it decoded before.
type drainingReader struct {
	r      io.Reader
	failed bool
}

func (d *drainingReader) Read(p []byte) (int, error) {
	n, err := d.r.Read(p)
	if err != nil && !d.failed {
		d.failed, err = true, nil
	}
	return n, err
}

// limitedBody ends a body when the scan's bytes are spent.
type limitedBody struct {
	r    io.Reader
	scan *scan
}

func (m limitedBody) Read(p []byte) (int, error) {
	if m.scan.bytesLeft <= 0 || m.scan.workLeft < 0 {
		m.scan.fail(ErrTooLarge)
		return 0, ErrTooLarge
	}
	n, err := m.r.Read(p)
	m.scan.bytesLeft -= n
	return n, err
}

func (m *movie) Read(p []byte) (int, error) {
	n, err := m.body.Read(p)
	m.offset += int64(n)
	return n, err
}

func (m *movie) skipTo(offset int64) bool {
	// No more than MaxBytes can come, and so the count fits an int of 32 bits.
	n, _ := m.body.Discard(int(min(max(offset-m.offset, 0), MaxBytes)))
	m.offset += int64(n)
	return m.offset >= offset
}
