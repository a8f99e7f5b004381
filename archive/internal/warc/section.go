package warc

import (
	"bytes"
	"context"
	"io"
)

func SectionOf(b []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(b), 0, int64(len(b)))
}

// fromStart returns a reader of s that leaves s's own position alone.
func fromStart(s *io.SectionReader) *io.SectionReader { return io.NewSectionReader(s, 0, s.Size()) }

// Concat returns head followed by body.
func Concat(head []byte, body *io.SectionReader) *io.SectionReader {
	size := int64(len(head))
	return io.NewSectionReader(ReaderAtFunc(func(p []byte, offset int64) (int, error) {
		n, _ := bytes.NewReader(head).ReadAt(p, offset) // the body follows, so its EOF does not count
		if n == len(p) {
			return n, nil
		}
		more, err := body.ReadAt(p[n:], max(offset-size, 0))
		return n + more, err
	}), 0, size+body.Size())
}

// Cancellable returns content as a reader that fails once ctx is done.
func Cancellable(ctx context.Context, content *io.SectionReader) *io.SectionReader {
	return io.NewSectionReader(ReaderAtFunc(func(p []byte, offset int64) (int, error) {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		return content.ReadAt(p, offset)
	}), 0, content.Size())
}

type ReaderAtFunc func(p []byte, offset int64) (int, error)

func (f ReaderAtFunc) ReadAt(p []byte, offset int64) (int, error) { return f(p, offset) }

type CountingWriter struct {
	W io.Writer
	N int64
}

func (c *CountingWriter) Write(p []byte) (int, error) {
	n, err := c.W.Write(p)
	c.N += int64(n)
	return n, err
}
