package report

import (
	"context"
	"encoding/base64"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/net/html"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/sys/atomicfile"
)

var monday = time.Date(2026, time.March, 2, 9, 30, 0, 0, time.UTC)

func collect(t *testing.T, pages []archive.Page, assets ...archive.Asset) string {
	t.Helper()
	dir := t.TempDir()
	collection, err := archive.Open(dir, archive.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, a := range assets {
		if _, err := collection.WriteAsset(a); err != nil {
			t.Fatal(err)
		}
	}
	for _, page := range pages {
		if err := collection.WritePage(&page); err != nil {
			t.Fatal(err)
		}
	}
	if err := collection.Close(); err != nil {
		t.Fatal(err)
	}
	return dir
}

func asset(url, pageID, body string) archive.Asset {
	return archive.Asset{URL: url, PageID: pageID, Body: io.NewSectionReader(strings.NewReader(body), 0, int64(len(body)))}
}

func writeAndRead(t *testing.T, dir string) (string, Summary) {
	t.Helper()
	summary, err := Write(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	page, err := os.ReadFile(filepath.Join(dir, FileName))
	if err != nil {
		t.Fatal(err)
	}
	return string(page), summary.Summary
}

func wantInOrder(t *testing.T, page string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		var found bool
		if _, page, found = strings.Cut(page, part); !found {
			t.Fatalf("%q is missing or out of order among %q", part, parts)
		}
	}
}

func TestWorstPagesComeFirstAndGapsBeforeNotes(t *testing.T) {
	page, summary := writeAndRead(t, collect(t, []archive.Page{
		{ID: "1", URL: "http://a.test/a.pdf", Outcome: archive.Complete, MIME: "application/pdf", Route: "classic"},
		{
			ID: "2", URL: "http://a.test/film", Title: "Film", Outcome: archive.Partial, Reason: "a video is missing", Route: "browser",
			Resources: map[string]archive.Resource{"a": {}, "b": {Shared: true}},
			Problems: []archive.Problem{
				{URL: "http://ads.test/", Reason: "no such host"},
				{URL: "http://a.test/v.mp4", Cause: archive.Broken, Gap: true},
			},
			Actions: []archive.Action{{Behavior: "explore", Verb: "click", Target: "Play"}},
		},
		{ID: "3", URL: "http://b.test/", Outcome: archive.Failed, Reason: "connection refused"},
	}))
	if want := (Summary{Pages: 3, Complete: 1, Partial: 1, Failed: 1}); summary != want {
		t.Errorf("summary %+v; want %+v", summary, want)
	}
	wantInOrder(t, page, "3 captures", "connection refused", "Film", "a video is missing", "browser", "2 resources, 1 shared",
		"1 gap", "broken", "v.mp4", "1 note", "no such host", "1 action", "click", "Play", "a.pdf", "classic")
}

func TestEachVersionHasItsTimeAndThumbnail(t *testing.T) {
	const url = "http://a.test/"
	newer := archive.Page{ID: "new", URL: url, Outcome: archive.Complete, Time: monday.AddDate(0, 0, 1)}
	page, _ := writeAndRead(t, collect(t,
		[]archive.Page{{ID: "old", URL: url, Outcome: archive.Complete, Time: monday}, newer, newer},
		asset("urn:thumbnail:"+url, "old", "old image"), asset("urn:thumbnail:"+url, "new", "new image")))
	encoded := func(s string) string { return "data:image/jpeg;base64," + base64.StdEncoding.EncodeToString([]byte(s)) }
	wantInOrder(t, page, encoded("new image"), "Version 2 of 2, the newest", "3 Mar 2026, 09:30:00 UTC",
		encoded("old image"), "Version 1 of 2", "2 Mar 2026, 09:30:00 UTC")
}

func TestADamagedThumbnailIsLeftOut(t *testing.T) {
	page := archive.Page{ID: "1", URL: "http://a.test/", Title: "Still listed", Outcome: archive.Complete}
	dir := collect(t, []archive.Page{page}, asset("urn:thumbnail:"+page.URL, page.ID, "image"))
	collection, err := archive.Read(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer collection.Close()
	entry, err := collection.Rendition(&page, "thumbnail")
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(dir, "archive", filepath.Base(entry.File))
	warc, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	clear(warc[entry.Offset : entry.Offset+entry.Length])
	if err := os.WriteFile(path, warc, 0o600); err != nil {
		t.Fatal(err)
	}

	if _, err := ReadRendition(collection, &page, "thumbnail", 100); !errors.Is(err, ErrDamagedRendition) {
		t.Errorf("reading the damaged thumbnail: %v", err)
	}
	if text, err := ReadRendition(collection, &page, "text", 100); text != nil || err != nil {
		t.Errorf("reading a text that was never stored: %q, %v", text, err)
	}
	written, _ := writeAndRead(t, dir)
	wantInOrder(t, written, "Web page", "Still listed")
}

func TestHostileTextStaysText(t *testing.T) {
	const evil = `"'></bdi><script evil>alert(1)</script><img evil src=//x.test>`
	page, _ := writeAndRead(t, collect(t, []archive.Page{{
		ID: "1", URL: "javascript:" + evil, FinalURL: evil, Title: evil, MIME: evil, Outcome: evil, Reason: evil,
		Route: evil, RouteReason: evil, Notes: []string{evil},
		Problems: []archive.Problem{{URL: evil, Method: evil, Type: evil, Reason: evil, Gap: true}},
		Actions:  []archive.Action{{Behavior: evil, Verb: evil, Target: evil, Result: evil}},
	}}))
	wantInOrder(t, page, "default-src 'none'", "&lt;script evil&gt;")
	tree, err := html.Parse(strings.NewReader(page))
	if err != nil {
		t.Fatal(err)
	}
	for node := range tree.Descendants() {
		if slices.ContainsFunc(node.Attr, func(a html.Attribute) bool { return a.Key == "evil" || a.Key == "href" && a.Val[0] != '#' }) {
			t.Errorf("the report has <%s %v>", node.Data, node.Attr)
		}
	}
}

func TestUnreadablePageIsCountedAndTheRestShown(t *testing.T) {
	page, summary := writeAndRead(t, collect(t, []archive.Page{{ID: "1", URL: "http://a.test/", Outcome: archive.Complete}},
		asset("urn:pageinfo:http://b.test/", "2", `{"version":999}`)))
	if want := (Summary{Pages: 1, Complete: 1, Unreadable: 1}); summary != want {
		t.Errorf("summary %+v; want %+v", summary, want)
	}
	wantInOrder(t, page, "1 page record could not be read", "copal check", "upgrade Copal", "http://a.test/")
}

func TestEmptyCollection(t *testing.T) {
	page, _ := writeAndRead(t, collect(t, nil))
	wantInOrder(t, page, "no pages yet")
}

func TestFailureKeepsTheOldReport(t *testing.T) {
	dir := collect(t, []archive.Page{{ID: "1", URL: "http://a.test/", Outcome: archive.Complete}})
	before, _ := writeAndRead(t, dir)
	path := filepath.Join(dir, FileName)

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Write(ctx, dir); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling: %v", err)
	}
	if err := atomicfile.Write(path, func(io.Writer) error { return io.ErrShortWrite }); !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("after a failed write: %v", err)
	}
	after, _ := os.ReadFile(path)
	if left, _ := filepath.Glob(path + ".*"); string(after) != before || left != nil {
		t.Errorf("the report changed, or files were left: %v", left)
	}
}
