package http1

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"sync"
)

// A Framing says where a body ends: after so many bytes, or as one of the constants says.
type Framing int64

// The framings of a body whose length is not declared.
const (
	UntilClose Framing = -1
	Chunked    Framing = -2
)

// ErrBadChunk means that a chunked body's framing is invalid.
var ErrBadChunk = errors.New("malformed chunk")

// Framing returns how the body of r, the response to a request with this method, ends.
func (r *Response) Framing(method string) Framing {
	if method == http.MethodHead || r.Status < http.StatusOK ||
		r.Status == http.StatusNoContent || r.Status == http.StatusNotModified {
		return 0
	}
	if r.Proto == "HTTP/1.0" { // it has no chunks, whatever a script behind the server says
		return r.Header.Without("Transfer-Encoding").framing(UntilClose)
	}
	return r.Header.framing(UntilClose)
}

// Framing returns how the body of r ends.
func (r *Request) Framing() Framing { return r.Header.framing(0) }

func (h Header) framing(undeclared Framing) Framing {
	if h.HasToken("Transfer-Encoding", "chunked") {
		return Chunked
	}
	if lengths := h.Tokens("Content-Length"); len(lengths) > 0 {
		if n, err := strconv.ParseUint(lengths[0], 10, 63); err == nil {
			return Framing(n)
		}
	}
	return undeclared
}

// Body returns the body that follows a head in r, without its framing.
// One that is cut short ends with io.ErrUnexpectedEOF.
func (f Framing) Body(r *bufio.Reader) io.Reader { return f.body(r, io.Discard) }

// CopyRaw copies the body that follows a head in r to w as it was sent, framing included.
func (f Framing) CopyRaw(w io.Writer, r *bufio.Reader) error {
	// Reading writes the framing to w, which a ReadFrom of w's own would not expect.
	_, err := Copy(struct{ io.Writer }{w}, f.body(r, w))
	return err
}

var copyBuffers = sync.Pool{New: func() any { return new([32 << 10]byte) }}

// Copy is io.Copy for the bodies of many small messages: it allocates no buffer.
func Copy(w io.Writer, r io.Reader) (int64, error) {
	buffer, _ := copyBuffers.Get().(*[32 << 10]byte)
	defer copyBuffers.Put(buffer)
	return io.CopyBuffer(w, r, buffer[:])
}

func (f Framing) body(r *bufio.Reader, framing io.Writer) io.Reader {
	switch f {
	case UntilClose:
		return struct{ io.Reader }{r}
	case Chunked:
		return &chunkReader{data: sizedReader{r: r}, framing: framing}
	default:
		return &sizedReader{r, int64(f)}
	}
}

type sizedReader struct {
	r    *bufio.Reader
	left int64
}

func (s *sizedReader) Read(p []byte) (int, error) {
	if s.left == 0 {
		return 0, io.EOF
	}
	n, err := s.r.Read(p[:min(int64(len(p)), s.left)])
	s.left -= int64(n)
	if err == io.EOF && s.left > 0 {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

// A chunkReader reads chunks' data, and writes what lies between them to framing.
type chunkReader struct {
	data    sizedReader
	framing io.Writer
	err     error
}

func (c *chunkReader) Read(p []byte) (int, error) {
	if c.data.left == 0 && c.err == nil {
		c.err = c.nextChunk()
	}
	if c.err != nil {
		return 0, c.err
	}
	n, err := c.data.Read(p)
	if err == io.EOF {
		err = nil // only the last chunk ends the body
	}
	return n, err
}

func (c *chunkReader) nextChunk() error {
	line, err := c.line()
	if err == nil && len(line) == 0 { // the end of the previous chunk
		line, err = c.line()
	}
	if err == io.EOF { // even after a "0", since sizes may be padded with zeros
		return io.ErrUnexpectedEOF
	}
	if err != nil {
		return err
	}
	digits, _, _ := bytes.Cut(line, []byte(";"))
	size, err := strconv.ParseUint(string(bytes.TrimSpace(digits)), 16, 63)
	if err != nil {
		return fmt.Errorf("%w size %.20q", ErrBadChunk, line)
	}
	c.data.left = int64(size)
	if size > 0 {
		return nil
	}
	for trailer := 0; trailer <= maxHead; trailer += len(line) {
		if line, err = c.line(); err != nil {
			return err
		} else if len(line) == 0 {
			return io.EOF
		}
	}
	return ErrHeadTooLong
}

func (c *chunkReader) line() ([]byte, error) {
	line, err := appendLine(nil, c.data.r)
	if _, writeErr := c.framing.Write(line); writeErr != nil {
		return nil, writeErr
	}
	return bytes.TrimSpace(line), err
}
