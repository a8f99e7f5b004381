package http1

import (
	"bufio"
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	// The same cases on every run, unless the command line says otherwise.
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

const chunkedHead = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"

// A reading is what the package makes of a response.
type reading struct {
	kept, body, rest string
	err              error
}

// read takes the raw form a byte at a time and the body in bulk, so that both ways are tried.
func read(message string) reading {
	in := bufio.NewReaderSize(iotest.OneByteReader(strings.NewReader(message)), 16)
	head, err := ReadResponse(in)
	if err != nil {
		return reading{rest: message, err: err}
	}
	kept := bytes.NewBuffer(bytes.Clone(head.Raw))
	err = head.Framing("GET").CopyRaw(kept, in)
	rest, _ := io.ReadAll(in)
	body, _ := io.ReadAll(head.Framing("GET").Body(reader(message[len(head.Raw):])))
	return reading{kept.String(), string(body), string(rest), err}
}

func TestFraming(t *testing.T) {
	for _, c := range []struct {
		name, message, body string
		err                 error
	}{
		{"length twice", "HTTP/1.1 200 OK\r\nContent-Length: 2, 2\r\n\r\nhi", "hi", nil},
		{"negative length", "HTTP/1.1 200 OK\r\nContent-Length: -1\r\n\r\nhi", "hi", nil},
		{"HTTP/0.9", "<p>hi", "<p>hi", nil},
		{"HTTP/1.0 has no chunks", "HTTP/1.0 200 OK\r\nTransfer-Encoding: chunked\r\n\r\nhi", "hi", nil},
		{"304 with a length", "HTTP/1.1 304 x\r\nContent-Length: 2\r\n\r\n", "", nil},
		{"chunks beat a length", "HTTP/1.1 200 OK\r\nContent-Length: 1\r\nTransfer-Encoding: Chunked\r\n\r\n2\r\nhi\r\n0\r\n\r\n", "hi", nil},
		{"no last blank line", chunkedHead + "2\r\nhi\r\n0\r\n", "hi", nil},
		{"short", "HTTP/1.1 200 OK\r\nContent-Length: 3\r\n\r\nhi", "hi", io.ErrUnexpectedEOF},
		{"cut in a chunk", chunkedHead + "3\r\nhi", "hi", io.ErrUnexpectedEOF},
		{"cut in a padded size", chunkedHead + "02\r\nhi\r\n0", "hi", io.ErrUnexpectedEOF},
		{"no size", chunkedHead + "2\r\nhi\r\nzz\r\n", "hi", ErrBadChunk},
		{"huge size", chunkedHead + "ffffffffffffffff\r\n", "", ErrBadChunk},
	} {
		got := read(c.message)
		if got.kept != c.message || got.body != c.body || !errors.Is(got.err, c.err) {
			t.Errorf("%s: got %+v", c.name, got)
		}
	}
}

func TestEndlessTrailerIsRefused(t *testing.T) {
	if got := read(chunkedHead + "0\r\n" + strings.Repeat("A: b\r\n", maxHead/2)); !errors.Is(got.err, ErrHeadTooLong) {
		t.Errorf("got %v", got.err)
	}
}

func TestAnyFramingKeepsBytesAndShowsCuts(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pick := func(options ...string) string { return rapid.SampledFrom(options).Draw(t, "spelling") }
		eol := func() string { return pick("\r\n", "\n") }
		parts := rapid.SliceOfN(rapid.SliceOfN(rapid.Byte(), 1, 40), 1, 5).Draw(t, "parts")
		body := string(bytes.Join(parts, nil))

		head := pick("", "\r\n") + pick("HTTP/1.1 200 OK", "http/1.1 404", "HTTP/1.1") + eol() + pick("", "junk\n", "A: \xff\n b\n")
		framed, ending := body, ""
		if rapid.Bool().Draw(t, "chunked") {
			head, framed = head+"Transfer-Encoding: "+pick("chunked", "Chunked", "chunked, chunked"), ""
			for _, part := range parts {
				framed += fmt.Sprintf(pick("%x", "%04X", "%x ", "%x;a=b"), len(part)) + eol() + string(part) + eol()
			}
			framed, ending = framed+"0"+eol(), pick("", "Sum: 1\r\n")+eol()
		} else {
			head += fmt.Sprintf(pick("Content-Length: %d", "content-length:%[1]d, %[1]d"), len(body))
		}
		head += eol() + eol()

		message := head + framed + ending
		if got, want := read(message+"next"), (reading{kept: message, body: body, rest: "next"}); got != want {
			t.Fatalf("got %+v, want %+v", got, want)
		}
		cut := head + framed[:rapid.IntRange(0, len(framed)-1).Draw(t, "cut")]
		if got := read(cut); got.kept != cut || !strings.HasPrefix(body, got.body) || !errors.Is(got.err, io.ErrUnexpectedEOF) {
			t.Fatalf("cut to %q: got %+v", cut, got)
		}
	})
}

func FuzzReadResponse(f *testing.F) {
	for _, seed := range []string{
		"", "hi", "\n\nhttp", "HTTP/1.0 99999\n a\nb:\n c\n\nx", "HTTP/1.1 200 OK\r\nContent-Length: 1\r\n\r\nab",
		chunkedHead + "1;x\na\n0\nA: b\n\nmore",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, message string) {
		got := read(message)
		if got.kept+got.rest != message || len(got.body) > len(got.kept) {
			t.Fatalf("bytes were lost or made up: %+v", got)
		}
		if head, err := ReadResponse(reader(message)); err == nil {
			again, err := ReadResponse(reader(string(NewResponse(head.Status, head.Header).Raw)))
			if err == nil && (again.Status != head.Status || len(again.Header) != len(head.Header)) {
				t.Fatalf("%+v was written and read back as %+v", head, again)
			}
		}
	})
}
