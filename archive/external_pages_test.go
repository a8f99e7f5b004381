package archive

import (
	"archive/zip"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/copal-archive/copal/archive/internal/index"
	"github.com/copal-archive/copal/archive/internal/warc"
)

// wantPages compares each page, as its URL, title and outcome, and returns the IDs.
func wantPages(t *testing.T, r *Reader, want ...string) (ids []string) {
	t.Helper()
	var got []string
	for p, err := range r.Pages() {
		ok(err)
		got, ids = append(got, strings.TrimSpace(p.URL+" "+p.Title+" "+string(p.Outcome))), append(ids, p.ID)
	}
	if count := must(r.PageCount()); !slices.Equal(got, want) || count != len(want) {
		t.Errorf("got the pages %q, counted as %d; want %q", got, count, want)
	}
	return ids
}

func TestPagesAreFoundWhereNoneAreListed(t *testing.T) {
	asked := func(url, field string) string {
		return warcRecord("request", url, 1, "GET / HTTP/1.1\r\n"+field+"\r\n\r\n") + warcRecord("response", url, 1, sized(url, html))
	}
	file := namedFile(t, "a.warc",
		asked("http://a.test/", "Sec-Fetch-Dest: document"),
		asked("http://a.test/frame", "Sec-Fetch-Dest: iframe"),
		asked("http://a.test/fragment", "X-Requested-With: XMLHttpRequest"),
		asked("http://a.test/robots.txt", "Accept: */*"),
		warcRecord("response", "http://a.test/empty", 2, sized("", html)),
		warcRecord("response", "http://a.test/gone", 2, "HTTP/1.1 404 No\r\n"+html+"\r\n\r\ngone"),
		warcRecord("response", "http://a.test/", 5, sized("changed", html)),
		warcRecord("revisit", "http://a.test/", 6, "", "WARC-Payload-Digest: "+warc.DigestOf([]byte("changed"))),
		warcRecord("revisit", "http://a.test/twin", 7, "", "WARC-Payload-Digest: "+warc.DigestOf([]byte("changed"))),
		warcRecord("resource", "http://a.test/file", 3, "file", html))
	want := []string{"http://a.test/", "http://a.test/file", "http://a.test/", "http://a.test/twin"}
	first, again := wantPages(t, readerOf(t, file), want...), wantPages(t, readerOf(t, file), want...)
	if !slices.Equal(first, again) || first[0] == first[2] {
		t.Errorf("got the IDs %q, then %q", first, again)
	}
	copied := filepath.Join(t.TempDir(), "copy.wacz")
	ok(ExportAll(t.Context(), []string{file}, copied, ReadOptions{}))
	wantFaults(t, copied)
	for i, url := range want {
		want[i] += " " + url
	}
	wantPages(t, readerOf(t, copied), want...)
}

func TestPagesOfAnotherToolsWACZAndOfOurs(t *testing.T) {
	theirs := namedFile(t, "a.wacz", zipped(zip.Store,
		"pages/pages.jsonl", `{"format":"json-pages-1.0"}`+"\n"+`{"id":"1","url":"http://a.test/1","title":"One","ts":"`+dateAt(1)+`"}`,
		"pages/extraPages.jsonl", "{broken\n"+`{"url":"http://a.test/3","title":"Three"}`,
		"archive/data.warc", warcRecord("response", "http://a.test/unlisted", 1, sized("x", html))+
			warcRecord("response", "http://a.test/3", 3, sized("3", html))+
			warcRecord("resource", "urn:view:http://a.test/1", 1, "pixels")+
			warcRecord("resource", "urn:pageinfo:http://a.test/1", 1, `{"pageid":"1","url":"http://a.test/1","urls":{"http://a.test/1":200}}`)))
	c := newCollection(t, Options{})
	must(c.WriteExchange(get("http://a.test/frame", sized("x", html))))
	ok(c.WritePage(&Page{ID: "2", URL: "http://a.test/2", Title: "Two", Outcome: Partial, Time: must(time.Parse(time.RFC3339, dateAt(2)))}))
	ok(c.Close())
	ours := filepath.Join(t.TempDir(), "ours.wacz")
	ok(Export(t.Context(), c.Dir(), ours))
	for _, paths := range [][]string{{c.Dir()}, {ours}, {filepath.Join(c.Dir(), index.WARCDir)}, {c.Dir(), ours}} {
		r := readerOf(t, append(paths, theirs)...)
		wantPages(t, r, "http://a.test/1 One", "http://a.test/2 Two partial", "http://a.test/3 Three")
		if got := readAll(r.Open(must(r.Lookup("urn:view:http://a.test/1"))[0])); got != "pixels" {
			t.Errorf("got the screenshot %q", got)
		}
	}
}
