package archive

import (
	"bufio"
	"bytes"
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"go.uber.org/goleak"

	"github.com/copal-archive/copal/archive/internal/index"
	"github.com/copal-archive/copal/archive/internal/warc"
	"github.com/copal-archive/copal/internal/net/http1"
)

func TestMain(m *testing.M) {
	// The same few cases each time, unless flags ask for others.
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "40")
	goleak.VerifyTestMain(m)
}

// must fails the test, by a panic, unless a setup call succeeds.
func must[T any](value T, err error) T {
	ok(err)
	return value
}

func ok(err error) {
	if err != nil {
		panic(err)
	}
}

func newCollection(t *testing.T, opts Options) *Collection {
	t.Helper()
	c := must(Open(t.TempDir(), opts))
	t.Cleanup(func() { ok(c.Close()) })
	return c
}

func newReader(t *testing.T, dir string) *Reader {
	t.Helper()
	r := must(Read(dir))
	t.Cleanup(func() { ok(r.Close()) })
	return r
}

func text(s string) *io.SectionReader { return warc.SectionOf([]byte(s)) }

func sized(body string, fields ...string) string {
	fields = append(fields, fmt.Sprint("Content-Length: ", len(body)))
	return fmt.Sprintf("HTTP/1.1 200 OK\r\n%s\r\n\r\n%s", strings.Join(fields, "\r\n"), body)
}

func chunked(body string, fields ...string) string {
	return fmt.Sprintf("HTTP/1.1 200 OK\r\n%s\r\n\r\n1\r\n%s\r\n%x\r\n%s\r\n0\r\n\r\n",
		strings.Join(append(fields, "Transfer-Encoding: chunked"), "\r\n"), body[:1], len(body)-1, body[1:])
}

func get(url, response string) Exchange {
	return Exchange{URL: url, Request: text("GET / HTTP/1.1\r\nHost: a.test\r\n\r\n"), Response: text(response)}
}

func post(url, contentType, body, response string) Exchange {
	x := get(url, response)
	x.Request = text(fmt.Sprintf("POST / HTTP/1.1\r\nContent-Type: %s\r\nContent-Length: %d\r\n\r\n%s", contentType, len(body), body))
	return x
}

func gzipped(s string) string {
	var b bytes.Buffer
	z := gzip.NewWriter(&b)
	must(io.WriteString(z, s))
	ok(z.Close())
	return b.String()
}

func readAll(r io.ReadCloser, err error) string {
	ok(err)
	defer func() { ok(r.Close()) }()
	return string(must(io.ReadAll(r)))
}

// parse returns a response's headers, and its body without framing.
func parse(message string) (*http1.Response, string) {
	r := bufio.NewReader(strings.NewReader(message))
	head := must(http1.ReadResponse(r))
	return head, string(must(io.ReadAll(head.Framing("GET").Body(r))))
}

func warcPath(dir, name string) string { return filepath.Join(dir, index.WARCDir, name) }

func warcText(dir, name string) string {
	return readAll(gzip.NewReader(bytes.NewReader(must(os.ReadFile(warcPath(dir, name))))))
}

// killedCopy returns a directory that is as c's would be if its writer were killed now.
func killedCopy(t *testing.T, c *Collection) string {
	t.Helper()
	dir := t.TempDir()
	ok(os.CopyFS(dir, os.DirFS(c.Dir())))
	return dir
}

func faultsOf(path string) (faults []string) {
	must(Check(context.Background(), path, func(f Fault) { faults = append(faults, f.String()) }))
	return faults
}

// wantFaults fails unless Check reports as many faults as there are phrases, each with its phrase.
func wantFaults(t *testing.T, path string, phrases ...string) {
	t.Helper()
	faults := faultsOf(path)
	same := len(faults) == len(phrases)
	for i := 0; same && i < len(faults); i++ {
		same = strings.Contains(faults[i], phrases[i])
	}
	if !same {
		t.Errorf("got the faults\n\t%s\nwant %q", strings.Join(faults, "\n\t"), phrases)
	}
}
