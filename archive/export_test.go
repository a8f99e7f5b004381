package archive

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"

	"github.com/copal-archive/copal/archive/internal/index"
	"github.com/copal-archive/copal/archive/internal/wacz"
	"github.com/copal-archive/copal/archive/internal/warc"
)

// An unpacked is a WACZ's files, by name.
type unpacked map[string]string

func exportOf(t *testing.T, dir string) unpacked {
	t.Helper()
	path := filepath.Join(t.TempDir(), "out.wacz")
	ok(Export(t.Context(), dir, path))
	wantFaults(t, path)
	return unpack(path)
}

func unpack(path string) unpacked {
	z, files := must(zip.OpenReader(path)), unpacked{}
	defer func() { ok(z.Close()) }()
	for _, m := range z.File {
		files[m.Name] = readAll(m.Open())
	}
	return files
}

// replays returns the blocks that the index has for url, and whether any is a normalized record.
func (u unpacked) replays(url string) (blocks []string, normalized bool) {
	for entry := range strings.Lines(u["indexes/index.cdxj"]) {
		var line struct {
			URL, Filename string
			Offset        int64 `json:",string"`
		}
		ok(json.Unmarshal([]byte(entry[strings.Index(entry, " {"):]), &line))
		if line.URL == url {
			record, release, err := warc.At(text(u["archive/"+line.Filename]), line.Offset)
			blocks = append(blocks, string(must(io.ReadAll(must(record, err)))))
			normalized = normalized || line.Filename == wacz.NormalizedFile
			release()
		}
	}
	return blocks, normalized
}

func TestViewerIncompatibleResponsesAreNormalized(t *testing.T) {
	const body, status = "the body", "HTTP/1.1 200 OK\r\n"
	var deflated bytes.Buffer
	z := zlib.NewWriter(&deflated)
	must(io.WriteString(z, body))
	ok(z.Close())
	zstandard := must(zstd.NewWriter(nil))
	cutGzip := sized(gzipped(body), "Content-Encoding: gzip")

	for name, response := range map[string]string{
		"bare LF":            "HTTP/1.1 200 OK\nContent-Length: 8\n\n" + body,
		"no fields":          status + "\r\n" + body,
		"no headers":         body,
		"lower-case version": "http/1.1 200 OK\r\nContent-Length: 8\r\n\r\n" + body,
		"early hints":        "HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n" + sized(body),
		"doubled length":     sized(body, "Content-Length: 8"),
		"listed length":      status + "Content-Length: 8, 8\r\n\r\n" + body,
		"capital Chunked":    strings.Replace(chunked(body), "chunked", "Chunked", 1),
		"chunk extension":    status + "Transfer-Encoding: chunked\r\n\r\n8;x=y\r\n" + body + "\r\n0\r\n\r\n",
		"bare LF in chunks":  status + "Transfer-Encoding: chunked\r\n\r\n8\r\n" + body + "\n0\r\n\r\n",
		"cut in a chunk":     status + "Transfer-Encoding: chunked\r\n\r\nff\r\n" + body,
		"cut gzip":           cutGzip[:len(cutGzip)-4],
		"deflate":            sized(deflated.String(), "Content-Encoding: deflate"),
		"zstd":               chunked(string(zstandard.EncodeAll([]byte(body), nil)), "Content-Encoding: zstd"),
		"gzip twice":         sized(gzipped(gzipped(body)), "Content-Encoding: gzip, gzip"),
	} {
		t.Run(name, func(t *testing.T) {
			c := newCollection(t, Options{})
			first := must(c.WriteExchange(get("http://a.test/first", response)))
			again := must(c.WriteExchange(get("http://a.test/again", response)))
			ok(c.Close())
			files := exportOf(t, c.Dir())
			for _, e := range []Entry{first, again} {
				blocks, normalized := files.replays(e.URL)
				if len(blocks) != 1 || !normalized {
					t.Fatalf("the %s is not normalized: %q", e.Type, blocks)
				}
				if head, got := parse(blocks[0]); got != body || warc.IncompatibleHeaders(head) || len(head.Header) != 1 {
					t.Errorf("the normalized %s is %q", e.Type, blocks[0])
				}
			}
			if files["archive/"+first.File] != string(must(os.ReadFile(warcPath(c.Dir(), first.File)))) {
				t.Error("the exact records were changed")
			}
		})
	}
}

func TestRevisitsReplayWhateverTheirFraming(t *testing.T) {
	c := newCollection(t, Options{})
	exchanges := []struct {
		path, response string
		normalized     bool
	}{
		{"sized", sized("one"), false},
		{"chunked-after-sized", chunked("one"), true},
		{"chunked-before-sized", chunked("two"), true},
		{"sized-after-chunked", sized("two"), false},
		{"chunked", chunked(gzipped("three"), "Content-Encoding: gzip"), false},
		{"chunked-after-chunked", chunked(gzipped("three"), "Content-Encoding: gzip"), false},
	}
	for _, x := range exchanges {
		must(c.WriteExchange(get("http://a.test/"+x.path, x.response)))
	}
	files := exportOf(t, c.Dir())
	for _, x := range exchanges {
		if blocks, normalized := files.replays("http://a.test/" + x.path); len(blocks) != 1 || normalized != x.normalized {
			t.Errorf("%s: normalized %v, %q", x.path, normalized, blocks)
		}
	}
}

func TestNothingHidesACompleteRecord(t *testing.T) {
	const page, stream, film = "http://a.test/page", "http://a.test/stream", "http://a.test/film"
	ranged := func(total int) string {
		return fmt.Sprintf("HTTP/1.1 206 Partial Content\r\nContent-Range: bytes 0-1/%d\r\nContent-Length: 2\r\n\r\nab", total)
	}
	head := get(page, "HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\n")
	head.Request = text("HEAD /page HTTP/1.1\r\n\r\n")
	c := newCollection(t, Options{})
	for _, x := range []Exchange{
		head, get(page, ranged(2)), get(page, sized("whole")), get(page, strings.TrimSuffix(sized("whole"), "le")),
		get(page, "HTTP/1.1 304 Not Modified\r\nETag: x\r\n\r\n"), get(page, "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\n\r\n"),
		get(stream, strings.TrimSuffix(sized("endless"), "less")), get(film, ranged(9)), get(film, ranged(2)),
	} {
		must(c.WriteExchange(x))
	}
	files := exportOf(t, c.Dir())
	for url, want := range map[string]string{page: sized("whole"), stream: strings.TrimSuffix(sized("endless"), "less"), film: ranged(2)} {
		if blocks, _ := files.replays(url); !slices.Equal(blocks, []string{want}) {
			t.Errorf("%s replays as %q", url, blocks)
		}
	}
}

func TestPagesAreListedWithTheirText(t *testing.T) {
	c := newCollection(t, Options{})
	must(c.WriteAsset(Asset{URL: "urn:text:http://a.test/", PageID: "1", MIME: "text/plain", Body: text("Some\nwords")}))
	when := time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)
	ok(c.WritePage(&Page{ID: "1", URL: "http://a.test/", Time: when, Title: "A", Status: 200, Outcome: Complete}))
	ok(c.WritePage(&Page{ID: "2", URL: "http://gone.test/", Outcome: Failed}))
	_, got, _ := strings.Cut(exportOf(t, c.Dir())[wacz.PagesFile], "\n")
	want := `{"id":"1","url":"http://a.test/","ts":"2030-01-02T03:04:05.000Z","title":"A","status":200,"text":"Some\nwords"}` + "\n"
	if got != want {
		t.Errorf("got %s", got)
	}
}

func TestExportAfterAKill(t *testing.T) {
	c, entries := unfinished(t)
	dir, last := killedCopy(t, c), entries[len(entries)-1]
	path := warcPath(dir, last.File+index.OpenSuffix)
	ok(os.Truncate(path, last.Offset+30))
	if lines := strings.Count(exportOf(t, dir)["indexes/index.cdxj"], "\n"); lines != len(entries)-1 {
		t.Errorf("%d index lines", lines)
	}
	if must(os.Stat(path)).Size() != last.Offset+30 {
		t.Error("the collection was changed")
	}
}

func TestExportSavesWhatDamageHasLeft(t *testing.T) {
	c, entries := unfinished(t)
	ok(c.Close())
	flipByte(warcPath(c.Dir(), entries[0].File), entries[0].Offset+entries[0].Length/2)
	path := filepath.Join(t.TempDir(), "out.wacz")
	if err := Export(t.Context(), c.Dir(), path); !errors.Is(err, ErrDamaged) {
		t.Errorf("got %v", err)
	}
	if lines := strings.Count(unpack(path)["indexes/index.cdxj"], "\n"); lines != len(entries)-2 { // and its revisit
		t.Errorf("%d index lines", lines)
	}
}

func TestCancelledExportLeavesNothing(t *testing.T) {
	c, _ := unfinished(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	out := t.TempDir()
	if err := Export(ctx, c.Dir(), filepath.Join(out, "out.wacz")); !errors.Is(err, context.Canceled) || len(must(os.ReadDir(out))) > 0 {
		t.Errorf("got %v, and left %v", err, must(os.ReadDir(out)))
	}
}

func TestLargeIndexIsCompressed(t *testing.T) {
	c := newCollection(t, Options{})
	for i := range wacz.MaxPlainLines + 1 {
		must(c.WriteAsset(Asset{URL: fmt.Sprint("http://a.test/", i), Body: text("")}))
	}
	if idx := exportOf(t, c.Dir())["indexes/index.idx"]; strings.Count(idx, "\ntest,a)/") != wacz.MaxPlainLines/wacz.BlockLines+1 {
		t.Errorf("the blocks are\n%s", idx)
	}
}

func TestAPageIsExportedWithWhatItShared(t *testing.T) {
	c := newCollection(t, Options{})
	for _, x := range [][3]string{
		{"1", "/", "one"}, {"1", "/style", "brown"}, {"1", "/logo", "drop"}, {"2", "/two", "two"}, {"2", "/same-logo", "drop"},
	} {
		exchange := get("http://a.test"+x[1], sized(x[2]))
		exchange.PageID = x[0]
		must(c.WriteExchange(exchange))
	}
	resources := map[string]Resource{"http://a.test/two": {}, "http://a.test/style": {Shared: true}, "http://a.test/same-logo": {}}
	ok(c.WritePage(&Page{ID: "2", URL: "http://a.test/two", Time: time.Now(), Outcome: Complete, Resources: resources}))
	file := filepath.Join(t.TempDir(), "page.wacz")
	ok(ExportPage(t.Context(), c.Dir(), "2", file))
	wantFaults(t, file)

	r := must(ReadAll(t.Context(), []string{file}, ReadOptions{}))
	defer r.Close()
	for path, want := range map[string]string{"/two": "two", "/style": "brown", "/same-logo": "drop", "/": "", "/logo": ""} {
		got := ""
		for _, e := range must(r.Lookup("http://a.test" + path)) {
			_, got = parse(readAll(r.Open(e)))
		}
		if got != want {
			t.Errorf("%s is %q, want %q", path, got, want)
		}
	}
}
