package archive

import (
	"archive/zip"
	"bytes"
	"crypto/md5"
	"crypto/sha1"
	"encoding/base32"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/copal-archive/copal/archive/internal/warc"
	"github.com/copal-archive/copal/internal/net/weburl"
)

const html = "Content-Type: text/html"

// warcRecord returns a record as another tool might write it, dated so many seconds into 2010.
func warcRecord(recordType, url string, second int, block string, fields ...string) string {
	fields = append(fields, "WARC-Type: "+recordType, "WARC-Target-URI: "+url, "WARC-Date: "+dateAt(second))
	return fmt.Sprintf("WARC/1.0\r\n%s\r\nContent-Length: %d\r\n\r\n%s\r\n\r\n", strings.Join(fields, "\r\n"), len(block), block)
}

func dateAt(second int) string { return fmt.Sprintf("2010-01-01T00:00:%02dZ", second) }

func namedFile(t *testing.T, name string, parts ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	ok(os.WriteFile(path, []byte(strings.Join(parts, "")), 0o400))
	return path
}

func zipped(method uint16, namesAndContents ...string) string {
	var b bytes.Buffer
	z := zip.NewWriter(&b)
	for i := 0; i < len(namesAndContents); i += 2 {
		must(io.WriteString(must(z.CreateHeader(&zip.FileHeader{Name: namesAndContents[i], Method: method})), namesAndContents[i+1]))
	}
	ok(z.Close())
	return b.String()
}

func readerOf(t *testing.T, paths ...string) *Reader {
	t.Helper()
	r := must(ReadAll(t.Context(), paths, ReadOptions{}))
	t.Cleanup(func() { ok(r.Close()) })
	return r
}

// wantCaptures compares each capture of url, as "METHOD STATUS BODY", with "!" added if it is truncated.
func wantCaptures(t *testing.T, r *Reader, url string, want ...string) {
	t.Helper()
	var got []string
	for _, e := range must(r.Lookup(url)) {
		resp := must(warc.ReadResponse(strings.NewReader(readAll(r.Open(e))), e.Method))
		var body strings.Builder
		resp.ReadBody(&body)
		if e.Truncated != "" {
			body.WriteString("!")
		}
		if resp.Status != e.Status || resp.Coding() != "" || (resp.BodyErr != nil) != (e.Truncated != "") {
			t.Errorf("the headers %q (%v) contradict %+v", resp.Raw, resp.BodyErr, e)
		}
		got = append(got, fmt.Sprintf("%s%s %d %s", e.Method, e.RequestQuery, e.Status, &body))
	}
	if fmt.Sprintf("%q", got) != fmt.Sprintf("%q", want) {
		t.Errorf("%s: got %q, want %q", url, got, want)
	}
}

func TestReadAllReadsEveryPacking(t *testing.T) {
	a, b := warcRecord("response", "<http://a.test/>", 1, sized("one")), warcRecord("response", "http://a.test/x y|é", 2, chunked("two"))
	arc := func(url, block string) string {
		return fmt.Sprintf("%s 0.0.0.0 20100101000001 text/html %d\n%s\n", url, len(block), block)
	}
	arcs := []string{arc("filedesc://old.arc", "1 0 Test\n"), arc("http://a.test/", sized("one")), arc("http://a.test/x y|é", chunked("two"))}
	for name, content := range map[string]string{
		"plain.warc": a + b, "members.warc.gz": gzipped(a) + gzipped(b), "stream.warc.gz": gzipped(a + b),
		"mixed.warc.gz": gzipped(a) + gzipped(warcRecord("metadata", "", 1, "x")+b),
		"plain.arc":     strings.Join(arcs, ""), "members.arc.gz": gzipped(arcs[0]) + gzipped(arcs[1]) + gzipped(arcs[2]),
		"stored.wacz":   zipped(zip.Store, "archive/1.warc.gz", gzipped(a), "archive/2.warc", b),
		"deflated.wacz": zipped(zip.Deflate, "archive/1.warc.gz", gzipped(a+b)),
	} {
		t.Run(name, func(t *testing.T) {
			file, copied := namedFile(t, name, content), filepath.Join(t.TempDir(), "copy.wacz")
			ok(ExportAll(t.Context(), []string{file}, copied, ReadOptions{}))
			wantFaults(t, copied)
			for _, r := range []*Reader{readerOf(t, filepath.Dir(file), file), readerOf(t, copied)} {
				wantCaptures(t, r, "http://a.test/", "GET 200 one")
				wantCaptures(t, r, must(weburl.Parse("http://a.test/x y|é")).String(), "GET 200 two")
			}
		})
	}
}

func TestReadAllSkipsDamageAndRefusesWhatIsNoArchive(t *testing.T) {
	good, last := warcRecord("response", "http://a.test/", 1, sized("one")), warcRecord("response", "http://a.test/", 2, sized("broken off"))
	file := namedFile(t, "a.warc", "junk\n", good, strings.TrimSuffix(last, " off\r\n\r\n"))
	var log strings.Builder
	var reached int64
	r := must(ReadAll(t.Context(), []string{file}, ReadOptions{
		Log: slog.New(slog.NewTextHandler(&log, nil)), Progress: func(_ string, done, _ int64) { reached = done },
	}))
	defer r.Close()
	wantCaptures(t, r, "http://a.test/", "GET 200 one", "GET 200 broken!")
	if strings.Count(log.String(), "\n") != 2 || reached != must(os.Stat(file)).Size() {
		t.Errorf("reached %d, and logged %s", reached, &log)
	}
	for _, path := range []string{
		namedFile(t, "a.txt", "words"), namedFile(t, "a.warc"), namedFile(t, "a.zip", zipped(zip.Store, "a", "b")), t.TempDir(),
	} {
		if _, err := ReadAll(t.Context(), []string{file, path}, ReadOptions{}); !strings.Contains(fmt.Sprint(err), "no WARC, ARC or WACZ") {
			t.Errorf("%s: got %v", path, err)
		}
	}
}

func TestReadAllResolvesRevisitsAcrossPaths(t *testing.T) {
	c := newCollection(t, Options{})
	x := get("http://a.test/ours", sized("ours"))
	x.Time = time.Date(2009, 1, 1, 0, 0, 0, 0, time.UTC)
	must(c.WriteExchange(x))
	ok(c.Sync())
	const head = "HTTP/1.1 203 OK\r\nContent-Encoding: gzip\r\n\r\n"
	const notModified = "WARC-Profile: http://netpreserve.org/warc/1.0/revisit/server-not-modified"
	sum := sha1.Sum([]byte("old"))
	revisits := namedFile(t, "revisits.warc",
		warcRecord("revisit", "http://a.test/named", 9, head, "WARC-Refers-To-Target-URI: <http://a.test/>", "WARC-Refers-To-Date: "+dateAt(1)),
		warcRecord("revisit", "http://a.test/headless", 9, "",
			"WARC-Payload-Digest: sha1:"+base32.StdEncoding.EncodeToString(sum[:]), "WARC-Truncated: length"),
		warcRecord("revisit", "http://a.test/ours", 9, head, fmt.Sprintf("WARC-Payload-Digest: MD5:%x", md5.Sum([]byte("ours")))),
		warcRecord("revisit", "http://a.test/", 3, "HTTP/1.1 304 Not Modified\r\n\r\n", notModified),
		warcRecord("revisit", "http://a.test/", 4, "", notModified),
		warcRecord("revisit", "http://a.test/lost", 9, head, "WARC-Payload-Digest: "+warc.DigestOf([]byte("lost"))))
	originals := namedFile(t, "originals.warc", warcRecord("response", "http://a.test/", 1, chunked("old")),
		warcRecord("response", "http://a.test/", 2, sized("new")), warcRecord("response", "http://a.test/", 5, sized("newest")))
	r := readerOf(t, revisits, originals, c.Dir())
	wantCaptures(t, r, "http://a.test/named", "GET 203 old")
	wantCaptures(t, r, "http://a.test/headless", "GET 200 old")
	wantCaptures(t, r, "http://a.test/ours", "GET 200 ours", "GET 203 ours")
	wantCaptures(t, r, "http://a.test/", "GET 200 old", "GET 200 new", "GET 200 new", "GET 200 new", "GET 200 newest")
	if _, err := r.Open(must(r.Lookup("http://a.test/lost"))[0]); !strings.Contains(fmt.Sprint(err), warc.ErrNoOriginal.Error()) {
		t.Errorf("with no original, got %v", err)
	}
}

func TestReadAllPairsRequestsAndKnowsWhatIsComplete(t *testing.T) {
	ask := func(body string) string {
		return "POST / HTTP/1.1\r\nContent-Type: application/x-www-form-urlencoded\r\nContent-Length: 3\r\n\r\n" + body
	}
	const url, long = "http://a.test/", "HTTP/1.1 200 OK\r\nContent-Length: 99\r\n"
	r := readerOf(t, namedFile(t, "a.warc",
		warcRecord("request", url, 1, ask("a=1"), "WARC-Record-ID: <q1>"),
		warcRecord("response", url, 2, sized("2"), "WARC-Record-ID: <a2>"),
		warcRecord("response", url, 1, sized("1"), "WARC-Concurrent-To: <q1>"),
		warcRecord("request", url, 2, ask("a=2"), "WARC-Concurrent-To: <a2>"),
		warcRecord("response", url, 3, long+"\r\n"), warcRecord("request", url, 3, "HEAD / HTTP/1.1\r\n\r\n"),
		warcRecord("response", url, 4, long+"\r\nshort"),
		warcRecord("response", url, 5, long+"Content-Encoding: gzip\r\n\r\ndecoded"),
		warcRecord("response", url, 6, long+"X-Orig-Content-Encoding: br\r\n\r\nrenamed"),
		warcRecord("response", url, 7, "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\nContent-Encoding: br\r\n\r\n<p>no chunks")))
	wantCaptures(t, r, url, "POSTa=1 200 1", "POSTa=2 200 2", "HEAD__wb_post_data= 200 ",
		"GET 200 short!", "GET 200 decoded", "GET 200 renamed", "GET 200 <p>no chunks")
}

func TestReadAllSeesWhatAPatchWriterSyncs(t *testing.T) {
	c := newCollection(t, Options{Patch: true})
	r := readerOf(t, namedFile(t, "a.warc", warcRecord("response", "http://a.test/p?v=1", 1, sized("old"))), c.Dir())
	for _, path := range []string{"p?v=2", "p", "p/q", "pq", "p@"} {
		must(c.WriteExchange(get("http://a.test/"+path, sized("new", html))))
	}
	ok(c.Sync())
	wantCaptures(t, r, "http://a.test/p", "GET 200 new")
	found := must(r.LookupPath("https://www.a.test/p?v=3", 0))
	if len(found) != 3 || found[0].URL != "http://a.test/p?v=1" || len(must(r.LookupPath("http://a.test/p", 2))) != 2 {
		t.Fatalf("by path, got %+v", found)
	}
	ok(c.Close())
	if name := found[1].File; !strings.HasSuffix(name, "-patch.warc.gz") {
		t.Errorf("the patch is named %s", name)
	}
	wantPages(t, readerOf(t, warcPath(c.Dir(), found[1].File)))
}

func TestReadAllReadsWhatWgetWrites(t *testing.T) {
	const page = `<img src="a b.png">`
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/a b.png" {
			fmt.Fprint(w, "pixels")
			return
		}
		w.Header().Set("Content-Type", "text/html")
		fmt.Fprint(w, page)
	}))
	defer site.Close()
	dir := t.TempDir()
	for _, args := range [][]string{{"--warc-file=1", "--warc-cdx"}, {"--warc-file=2", "--warc-dedup=1.cdx"}} {
		wget := exec.CommandContext(t.Context(), "wget", append(args, "--no-config", "--no-proxy", "--delete-after", "-p", site.URL+"/")...)
		wget.Dir = dir
		if output, err := wget.CombinedOutput(); err != nil {
			t.Fatalf("running wget: %v\n%s", err, output)
		}
	}
	r := readerOf(t, dir)
	wantCaptures(t, r, site.URL+"/a%20b.png", "GET 200 pixels", "GET 200 pixels")
	wantPages(t, r, site.URL+"/")
}
