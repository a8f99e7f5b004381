package archive

import (
	"errors"
	"io"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/copal-archive/copal/archive/internal/warc"
	"github.com/copal-archive/copal/archive/internal/writer"
)

func TestRecordsSayWhatHappened(t *testing.T) {
	c := newCollection(t, Options{Info: map[string]string{"operator": "A.\r\nCurator"}})
	x := get("http://a.test/a b\r\nWARC-Type: x", chunked("hello"))
	x.PageID, x.IP, x.Protocols, x.CipherSuite = "p\n1", "192.0.2.1", []string{"h2", "tls/1.3"}, "TLS_AES_128_GCM_SHA256"
	x.Time, x.Metadata = time.Date(2030, 1, 2, 3, 4, 5, 6_999_999, time.UTC), map[string]any{"note": "a\nb"}
	e := must(c.WriteExchange(x))
	if got := readAll(c.Open(e)); got != chunked("hello") {
		t.Errorf("read back %q", got)
	}
	ok(c.Close())

	content := warcText(c.Dir(), e.File)
	for _, line := range []string{
		"WARC/1.1", "operator: A.  Curator", "WARC-Filename: " + e.File, "WARC-Date: 2030-01-02T03:04:05.006Z",
		"WARC-Target-URI: http://a.test/a%20b%0D%0AWARC-Type:%20x", "WARC-Page-ID: p 1", "WARC-IP-Address: 192.0.2.1",
		"WARC-Protocol: h2\r\nWARC-Protocol: tls/1.3", "WARC-Cipher-Suite: TLS_AES_128_GCM_SHA256", `WARC-JSON-Metadata: {"note":"a\nb"}`,
		"WARC-Payload-Digest: " + warc.DigestOf([]byte("hello")), "WARC-Block-Digest: " + warc.DigestOf([]byte(chunked("hello"))),
	} {
		if !strings.Contains(content, "\r\n"+line+"\r\n") {
			t.Errorf("no line %q in\n%s", line, content)
		}
	}
	if found := must(newReader(t, c.Dir()).Lookup(x.URL)); len(found) != 1 || found[0] != e {
		t.Errorf("looked up %+v, want %+v", found, e)
	}
	wantFaults(t, c.Dir())
}

func TestRevisitsReadAsCompleteMessages(t *testing.T) {
	untilClose := func(body string, fields ...string) string { return "HTTP/1.0 200 OK\n" + fields[0] + "\n\n" + body }
	framings := []func(string, ...string) string{sized, chunked, untilClose}
	c := newCollection(t, Options{MaxFileSize: 1})
	for i, original := range framings {
		body := strings.Repeat("body", i+1)
		must(c.WriteExchange(get("http://a.test/first", original(body, "X: first"))))
		for j, again := range framings {
			e := must(c.WriteExchange(get("http://a.test/again", again(body, "X: again"))))
			head, got := parse(readAll(c.Open(e)))
			isFramedAlike := (i == 1) == (j == 1) || i == 1 && j == 2 // as the one just before it
			if (e.Type == warc.TypeRevisit) != isFramedAlike || head.Header.Get("X") != "again" || got != body {
				t.Errorf("%s with head %q and body %q", e.Type, head.Raw, got)
			}
		}
	}
	wantFaults(t, c.Dir())
}

func TestWhatIsNoRevisit(t *testing.T) {
	cut := get("http://a.test/", sized("body"))
	cut.Truncated = "time"
	whole, empty := get("http://a.test/", sized("body")), get("http://a.test/", sized(""))
	ranged := get("http://a.test/", "HTTP/1.1 206 Partial Content\r\nContent-Length: 4\r\n\r\nbody")
	for name, pair := range map[string][2]Exchange{
		"empty":           {empty, empty},
		"cut original":    {cut, whole},
		"cut repeat":      {whole, cut},
		"cut in a chunk":  {whole, get("http://a.test/", "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n9\r\nbody")},
		"ranged original": {ranged, whole},
		"ranged repeat":   {whole, ranged},
		"another coding":  {whole, get("http://a.test/", sized("body", "Content-Encoding: br"))},
		"no headers":      {whole, get("http://a.test/", "body")},
		"posted original": {post("http://a.test/", "text/plain", "q", sized("body")), whole},
	} {
		t.Run(name, func(t *testing.T) {
			c := newCollection(t, Options{})
			must(c.WriteExchange(pair[0]))
			if e := must(c.WriteExchange(pair[1])); e.Type != warc.TypeResponse {
				t.Errorf("got a %s", e.Type)
			}
			wantFaults(t, c.Dir())
		})
	}
}

func TestRevisitsAcrossRunsNeedTheFile(t *testing.T) {
	dir := t.TempDir()
	run := func() Entry {
		c := must(Open(dir, Options{}))
		defer func() { ok(c.Close()) }()
		return must(c.WriteExchange(get("http://a.test/", sized("body"))))
	}
	first := run()
	if e := run(); e.Type != warc.TypeRevisit {
		t.Errorf("the second run wrote a %s", e.Type)
	}
	ok(os.Remove(warcPath(dir, first.File)))
	wantFaults(t, dir, "the file is gone (indexed records lost: 1)", "the original of this revisit")
	if e := run(); e.Type != warc.TypeResponse {
		t.Errorf("wrote a %s of what is gone", e.Type)
	}
}

func TestFailedWriteLeavesTheFileIntact(t *testing.T) {
	c := newCollection(t, Options{})
	must(c.WriteExchange(get("http://a.test/1", sized("one"))))
	failure := errors.New("no space left")

	x := get("http://a.test/unreadable", "")
	unreadable := warc.ReaderAtFunc(func([]byte, int64) (int, error) { return 0, failure })
	x.Response = warc.Concat([]byte("HTTP/1.1 200 OK\r\n\r\n"), io.NewSectionReader(unreadable, 0, 9))
	if _, err := c.WriteExchange(x); !errors.Is(err, failure) {
		t.Errorf("an unreadable body: got %v", err)
	}
	must(c.WriteExchange(get("http://a.test/2", sized("two"))))
	ok(c.Sync())
	wantFaults(t, killedCopy(t, c), "left unfinished")
}

func TestLargeBodyStreamsIntoItsOwnFile(t *testing.T) {
	c := newCollection(t, Options{})
	small := must(c.WriteExchange(get("http://a.test/", sized("small"))))
	endless := warc.ReaderAtFunc(func(p []byte, _ int64) (int, error) { clear(p); return len(p), nil })
	zeros := io.NewSectionReader(endless, 0, writer.OwnFileSize)
	x := get("http://a.test/film", "")
	x.Response = warc.Concat([]byte("HTTP/1.1 200 OK\r\nContent-Type: video/mp4\r\n\r\n"), zeros)

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	e := must(c.WriteExchange(x))
	content := must(c.Open(e))
	size := must(io.Copy(io.Discard, content))
	ok(content.Close())
	runtime.ReadMemStats(&after)

	if size != x.Response.Size() || e.File == small.File || e.Length < writer.OwnFileSize {
		t.Errorf("read %d bytes from %+v", size, e)
	}
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > writer.OwnFileSize/8 {
		t.Errorf("allocated %d bytes", allocated)
	}
	if again := must(c.WriteExchange(x)); again.Type != warc.TypeRevisit || again.File != small.File {
		t.Errorf("the repeat is %+v", again)
	}
}

func BenchmarkWriteExchange(b *testing.B) {
	c := must(Open(b.TempDir(), Options{}))
	defer func() { ok(c.Close()) }()
	body := string(must(os.ReadFile("reader.go"))) + string(must(os.ReadFile("page.go")))
	b.ReportAllocs()
	for b.Loop() {
		now := time.Now().String()
		must(c.WriteExchange(get("http://a.test/"+now, sized(now+body))))
	}
}
