package extract

import (
	"bufio"
	"errors"
	"io"
	"sync"
)

// An input is a body that seems to end cleanly at the size limit or at a read
// error. It keeps the cause, so that no format has to tell these from bad syntax.
type input struct {
	*bufio.Reader
	source io.Reader
	left   int
	cut    bool
	err    error
}

// preview returns the start of the body without consuming it.
func (in *input) preview() []byte {
	start, _ := in.Peek(previewBytes) // fails only by being short
	return start
}

func (in *input) endedEarly() bool { return in.cut || in.err != nil }

func (in *input) fill(p []byte) (int, error) {
	if in.endedEarly() {
		return 0, io.EOF
	}
	n, err := in.source.Read(p)
	if n > in.left {
		n, in.cut = in.left, true
	}
	in.left -= n
	if err != nil && !errors.Is(err, io.EOF) {
		in.err = err
	}
	if err != nil || in.cut {
		return n, io.EOF
	}
	return n, nil
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

var buffers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, previewBytes) }}

// buffer readies the input, until release is called.
func (in *input) buffer() (release func()) {
	in.Reader, _ = buffers.Get().(*bufio.Reader)
	in.Reset(readerFunc(in.fill))
	return func() {
		in.Reset(nil)
		buffers.Put(in.Reader)
	}
}
