package http1

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// A body is a bomb once it has grown both past this size and by this factor.
const (
	bombSize   = 64 << 20
	bombFactor = 200
	maxCodings = 4
)

// ErrBomb means that a body expands far more than real content does.
var ErrBomb = errors.New("decompression bomb: the body expands over 200-fold, past 64 MiB")

var decoders = map[string]func(*bufio.Reader) (io.Reader, error){
	"gzip":    gunzip,
	"x-gzip":  gunzip,
	"deflate": inflate,
	"br":      func(r *bufio.Reader) (io.Reader, error) { return brotli.NewReader(r), nil },
	"zstd": func(r *bufio.Reader) (io.Reader, error) {
		// A concurrency of 1 needs no goroutine, and so no Close. The window is RFC 9659's.
		return zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(8<<20))
	},
}

// Codings returns the content codings that Decode would undo. Like a browser,
// it takes a body with a coding it does not know for one that has none.
func (h Header) Codings() []string {
	codings := h.Tokens("Content-Encoding")
	if len(codings) > maxCodings || slices.ContainsFunc(codings, func(c string) bool { return decoders[c] == nil }) {
		return nil
	}
	return codings
}

// Decode undoes the content codings of a body with header h. It reads nothing until it is read.
func Decode(body io.Reader, h Header) io.Reader {
	codings := h.Codings()
	if len(codings) == 0 {
		return body
	}
	return &decoder{codings: codings, coded: countingReader{r: body}}
}

type decoder struct {
	codings []string
	coded   countingReader
	plain   io.Reader
	err     error
}

func (d *decoder) Read(p []byte) (n int, err error) {
	if d.plain == nil && d.err == nil {
		d.plain, d.err = d.open()
	}
	if d.err == nil {
		n, d.err = d.plain.Read(p)
	}
	return n, d.err
}

func (d *decoder) open() (r io.Reader, err error) {
	r = &d.coded
	for _, coding := range slices.Backward(d.codings) {
		buffered := bufio.NewReader(r)
		if _, err := buffered.Peek(1); err != nil {
			return nil, err // io.EOF for an empty body, which is no error in any coding
		}
		if r, err = decoders[coding](buffered); err != nil {
			return nil, fmt.Errorf("content coding %s: %w", coding, err)
		}
		r = &expansionLimiter{plain: countingReader{r: r}, coded: &d.coded}
	}
	return r, nil
}

// An expansionLimiter limits the expansion of one coding. Each layer needs its own, since
// gigabytes of an inner coding may decode to nothing.
type expansionLimiter struct {
	plain countingReader
	coded *countingReader
}

func (f *expansionLimiter) Read(p []byte) (int, error) {
	if f.plain.n > bombSize && f.plain.n > f.coded.n*bombFactor {
		return 0, ErrBomb
	}
	return f.plain.Read(p)
}

// gunzip stops where the data does. Browsers do not mind a wrong checksum, or none, or junk after it.
func gunzip(buffered *bufio.Reader) (io.Reader, error) {
	if _, err := gzip.NewReader(buffered); err != nil { // it reads just the header
		return nil, err
	}
	return flate.NewReader(buffered), nil
}

// inflate takes "deflate" with its zlib wrapper or, as many servers send it, without.
func inflate(buffered *bufio.Reader) (io.Reader, error) {
	magic, err := buffered.Peek(2)
	if err != nil {
		return nil, err
	}
	if magic[0]&0x0f == 8 && (int(magic[0])<<8|int(magic[1]))%31 == 0 {
		_, _ = buffered.Discard(len(magic)) // peeked, so it cannot fail
	}
	return flate.NewReader(buffered), nil
}

type countingReader struct {
	r io.Reader
	n int64
}

func (c *countingReader) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	c.n += int64(n)
	return n, err
}
