package http1

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

// encode codes text, repeated so many times. Writes to memory cannot fail.
func encode(coding, text string, times int) string {
	var out bytes.Buffer
	var w io.WriteCloser
	switch coding {
	case "gzip":
		w = gzip.NewWriter(&out)
	case "zlib":
		w = zlib.NewWriter(&out)
	case "flate":
		w, _ = flate.NewWriter(&out, flate.BestSpeed)
	case "br":
		w = brotli.NewWriterLevel(&out, 1)
	case "zstd":
		w, _ = zstd.NewWriter(&out, zstd.WithEncoderConcurrency(1))
	}
	block := []byte(text)
	for range times {
		_, _ = w.Write(block)
	}
	_ = w.Close()
	return out.String()
}

func decode(codings string, body io.Reader) io.Reader {
	return Decode(body, Header{{"Content-Encoding", codings}})
}

func TestDecode(t *testing.T) {
	const text = "hello, hello, hello"
	zipped := encode("gzip", text, 1)
	bare := zipped[:len(zipped)-8]
	for _, c := range []struct{ name, codings, body, want string }{
		{"gzip", "X-Gzip", zipped, text},
		{"junk after gzip", "gzip", zipped + "junk", text},
		{"wrong checksum", "gzip", bare + "12345678", text},
		{"no checksum", "gzip", bare, text},
		{"deflate", "deflate", encode("zlib", text, 1), text},
		{"bare deflate", "deflate", encode("flate", text, 1), text},
		{"zstd", "zstd", encode("zstd", text, 1), text},
		{"two codings", "gzip, br", encode("br", zipped, 1), text},
		{"unknown coding", "gzip, utf-8", text, text},
		{"empty gzip", "gzip", "", ""},
		{"empty deflate", "deflate", "", ""},
		{"empty br", "br", "", ""},
		{"empty zstd", "zstd", "", ""},
	} {
		if got, err := io.ReadAll(decode(c.codings, strings.NewReader(c.body))); string(got) != c.want || err != nil {
			t.Errorf("%s: got %q, %v", c.name, got, err)
		}
	}
}

func TestDecodeReportsDamage(t *testing.T) {
	for _, coding := range []string{"gzip", "br", "zstd"} {
		coded := encode(coding, "hello", 100)
		cut := io.MultiReader(strings.NewReader(coded[:len(coded)/2]), iotest.ErrReader(io.ErrUnexpectedEOF))
		if _, err := io.ReadAll(decode(coding, cut)); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("%s, cut: got %v", coding, err)
		}
		if got, err := io.ReadAll(decode(coding, strings.NewReader("<html>this is not coded at all"))); err == nil {
			t.Errorf("%s, not coded: got %q", coding, got)
		}
	}
}

func TestBombs(t *testing.T) {
	megabyte := strings.Repeat("\x00", 1<<20)
	emptyBlocks := strings.Repeat("\x00\x00\x00\xff\xff", 1<<20/5) // of deflate
	for _, c := range []struct {
		name, codings, body string
		want                error
	}{
		{"gzip", "gzip", encode("gzip", megabyte, 80), ErrBomb},
		{"br", "br", encode("br", megabyte, 80), ErrBomb},
		{"zstd", "zstd", encode("zstd", megabyte, 80), ErrBomb},
		{"an inner layer that yields nothing", "deflate, zstd", encode("zstd", emptyBlocks, 80), ErrBomb},
		{"dense but small", "gzip", encode("gzip", megabyte, 8), nil},
	} {
		n, err := io.Copy(io.Discard, decode(c.codings, strings.NewReader(c.body)))
		if !errors.Is(err, c.want) || n > bombSize+1<<20 {
			t.Errorf("%s: got %d bytes, %v", c.name, n, err)
		}
	}
}
