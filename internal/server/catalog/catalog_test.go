package catalog

import (
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/replay/wayback"
	"github.com/copal-archive/copal/internal/server/access"
	"github.com/copal-archive/copal/internal/server/database"
)

var (
	collections = flag.Int("collections", 100, "in BenchmarkLookup, each of 1,000 pages")
	began       = time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func section(text string) *io.SectionReader {
	return io.NewSectionReader(strings.NewReader(text), 0, int64(len(text)))
}

func pageOf(collection, n int) *archive.Page {
	return &archive.Page{
		ID: fmt.Sprint(collection, "-", n), URL: fmt.Sprintf("https://site%d.example/page/%d", collection/10, n), Outcome: archive.Complete,
		Time: began.AddDate(0, 0, collection).Add(time.Duration(n) * time.Second), Seconds: 1,
	}
}

// archiveOf returns a server of collections, of which every ten are versions of one site. All have the script /all.js.
// Only the first pages of each are in its WARC file: the rest are only listed.
func archiveOf(t testing.TB, collections, stored, listed int) http.Handler {
	dir := t.TempDir()
	db, err := database.Open(dir)
	must(t, err)
	t.Cleanup(func() { _ = db.Close() })
	for c := range collections {
		entries := writeCollection(t, filepath.Join(dir, fmt.Sprint(c)), c, stored)
		for n := stored; n < listed; n++ {
			page := pageOf(c, n)
			for _, url := range []string{page.URL, pagePrefix + page.URL} {
				entries = append(entries, archive.Entry{URL: url, Time: page.Time, PageID: page.ID, Status: 200, Digest: entries[0].Digest})
			}
		}
		must(t, Add(t.Context(), db, fmt.Sprint(c), entries))
	}
	withheld, err := access.Open(t.Context(), db)
	must(t, err)
	catalog := New(db, dir, withheld)
	t.Cleanup(catalog.Close)
	return wayback.New(wayback.Config{Archive: catalog})
}

func writeCollection(t testing.TB, dir string, c, pages int) []archive.Entry {
	must(t, os.Mkdir(dir, 0o700))
	collection, err := archive.Open(dir, archive.Options{})
	must(t, err)
	for n := range pages {
		page := pageOf(c, n)
		for _, url := range []string{page.URL, "https://cdn.example/all.js"} {
			_, err := collection.WriteExchange(archive.Exchange{
				URL: url, PageID: page.ID, Time: page.Time,
				Request: section("GET / HTTP/1.1\r\n\r\n"), Response: section("HTTP/1.1 200 OK\r\n\r\n" + page.ID),
			})
			must(t, err)
		}
		must(t, collection.WritePage(page))
	}
	must(t, collection.Close())
	reader, err := archive.Read(dir)
	must(t, err)
	defer reader.Close()
	entries, err := reader.EntriesAfter(t.Context(), 0, 1<<62)
	must(t, err)
	return entries
}

// wantOwn asks for a URL at a page's time, and wants that page's capture.
func wantOwn(t testing.TB, server http.Handler, page *archive.Page, url string) {
	w := httptest.NewRecorder()
	server.ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/web/"+wayback.Timestamp(page.Time)+"id_/"+url, nil))
	if w.Body.String() != page.ID {
		t.Errorf("%s at the time of %s: %d %s", url, page.ID, w.Code, w.Body)
	}
}

func readTogether(t testing.TB, server http.Handler, collections, stored, each int) {
	var readers sync.WaitGroup
	for reader := range uint64(50) {
		readers.Go(func() {
			random := rand.New(rand.NewPCG(reader, 20))
			for range each {
				page := pageOf(random.IntN(collections), random.IntN(stored))
				wantOwn(t, server, page, page.URL)
				wantOwn(t, server, page, "https://cdn.example/all.js")
			}
		})
	}
	readers.Wait()
}

func TestManyReadersGetTheirOwnPagesFromMoreCollectionsThanStayOpen(t *testing.T) {
	readTogether(t, archiveOf(t, maxOpen+8, 2, 2), maxOpen+8, 2, 4)
}

func TestTheIndexIsListedWholeAcrossBatches(t *testing.T) {
	const pages = 2*batchRows + 1
	w := httptest.NewRecorder()
	archiveOf(t, 2, 1, pages).ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/web/cdx?url=site0.example/*&fl=urlkey,timestamp", nil))
	lines := slices.Collect(strings.Lines(w.Body.String()))
	if !slices.IsSorted(lines) || len(slices.Compact(lines)) != 2*pages {
		t.Errorf("got %d lines, want %d different ones in order", len(lines), 2*pages)
	}
}

// BenchmarkLookup times a whole request for a page of a random collection, and then lets 50 readers loose.
func BenchmarkLookup(b *testing.B) {
	const stored, requests = 3, 1000
	server, random := archiveOf(b, *collections, stored, 1000), rand.New(rand.NewPCG(1, 20))
	var times []time.Duration
	for range requests {
		page, start := pageOf(random.IntN(*collections), random.IntN(stored)), time.Now()
		wantOwn(b, server, page, page.URL)
		times = append(times, time.Since(start))
	}
	slices.Sort(times)
	b.ReportMetric(times[requests/2].Seconds()*1000, "median-ms")
	for _, round := range []string{"first", "second", "third"} {
		readTogether(b, server, *collections, stored, 20)
		runtime.GC()
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		b.ReportMetric(float64(memory.HeapAlloc)/1e6, round+"-heap-MB")
	}
}
