package feeds

import (
	"bufio"
	"bytes"
	"compress/flate"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var declaration = regexp.MustCompile(`^\s*<\?xml[^>]*\sencoding\s*=\s*["']([^"']+)`)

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
	return bufio.NewReader(&bounded{r: decode(in, peek(in))}), nil
}

// peek can leave a failure to the next read, because bounded repeats it.
func peek(r *bufio.Reader) []byte {
	start, _ := r.Peek(sniffSize)
	return start
}

// decode goes by the byte order mark, or else by the XML declaration.
func decode(r io.Reader, start []byte) io.Reader {
	enc := encoding.Nop
	if m := declaration.FindSubmatch(start); m != nil {
		// A declaration that could be read as ASCII is not in UTF-16, whatever it says.
		if e, name := charset.Lookup(string(m[1])); e != nil && !strings.HasPrefix(name, "utf-") {
			enc = e
		}
	}
	return transform.NewReader(r, unicode.BOMOverride(enc.NewDecoder()))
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

// explain puts a decoder's error in a curator's words.
func explain(err error) error {
	var corrupt flate.CorruptInputError
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errCut
	case errors.Is(err, html.ErrBufferExceeded), errors.Is(err, bufio.ErrTooLong):
		return errTooLong
	case errors.Is(err, gzip.ErrHeader), errors.Is(err, gzip.ErrChecksum), errors.As(err, &corrupt):
		return fmt.Errorf("its compressed data is damaged: %w", err)
	}
	return err
}
