package feeds

import (
	"bufio"
	"bytes"
	"compress/flate"
	"compress/gzip"
	"errors"
	"fmt"
	"io"

	"github.com/copal-archive/copal/internal/format/xmlscan"
)

// open returns the document unpacked, bounded and in UTF-8.
func open(r io.Reader) (*bufio.Reader, error) {
	in := bound(r)
	// Twice, since servers compress a .gz file again on its way out.
	for range 2 {
		if !bytes.HasPrefix(peek(in), []byte("\x1f\x8b")) {
			break
		}
		unpacked, err := gzip.NewReader(in)
		if err != nil {
			return nil, err
		}
		in = bound(unpacked)
	}
	return bufio.NewReader(&bounded{r: xmlscan.ToUTF8(in, peek(in))}), nil
}

// peek can leave a failure to the next read, because bounded repeats it.
func peek(r *bufio.Reader) []byte {
	start, _ := r.Peek(sniffSize)
	return start
}

// A bounded reader fails after maxSize bytes, and repeats its first error.
type bounded struct {
	r    io.Reader
	size int
	err  error
}

func bound(r io.Reader) *bufio.Reader { return bufio.NewReader(&bounded{r: r}) }

func (b *bounded) Read(p []byte) (n int, err error) {
	if b.err != nil {
		return 0, b.err
	}
	n, b.err = b.r.Read(p)
	if b.size += n; b.size > maxSize {
		n, b.err = n-(b.size-maxSize), errTooBig
	}
	return n, b.err
}

// explain describes a decoder's error in plain words.
func explain(err error) error {
	var corrupt flate.CorruptInputError
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errTruncated
	case errors.Is(err, xmlscan.ErrTokenTooLong), errors.Is(err, bufio.ErrTooLong):
		return errTooLong
	case errors.Is(err, gzip.ErrHeader), errors.Is(err, gzip.ErrChecksum), errors.As(err, &corrupt):
		return fmt.Errorf("its compressed data is damaged: %w", err)
	}
	return err
}
