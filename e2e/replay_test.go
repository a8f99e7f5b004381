package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/copal-archive/copal/archive"
)

func TestACaptureReplaysWithItsOriginGone(t *testing.T) {
	const site = "testdata/post-and-revisit"
	mux := http.NewServeMux()
	mux.Handle("/", http.FileServer(http.Dir(site)))
	mux.HandleFunc("/earlier.svg", func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, site+"/bead.svg") })
	mux.HandleFunc("POST /answer", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprintf(w, "You asked %s", body)
	})
	origin := httptest.NewServer(mux)
	defer origin.Close()

	dir := t.TempDir()
	captureURL(t, dir, origin.URL+"/earlier.svg") // so that the page's bead.svg repeats a stored payload
	wacz := captureURL(t, dir, origin.URL+"/")
	origin.Close()
	wantRevisit(t, dir, origin.URL+"/bead.svg")
	runCopal(t, "check", wacz)

	inBothViewers(t, wacz, origin.URL+"/", func(v *viewerTab) {
		v.want(`document.querySelector("h1").textContent`, "Caught in résin")
		v.want(`document.getElementById("drop").naturalWidth`, "48")
		v.want(`document.getElementById("bead").naturalWidth`, "32")
		v.want(`document.getElementById("first").textContent`, `You asked {"about":"copal"}`)
		v.want(`document.getElementById("second").textContent`, `You asked {"about":"amber"}`)
		v.want(`document.getElementById("form").textContent`, "You asked about=resin")
	})
}

func wantRevisit(t *testing.T, dir, url string) {
	t.Helper()
	collection, err := archive.Read(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer collection.Close()
	entries, err := collection.Lookup(url)
	if err != nil || len(entries) != 1 || entries[0].Type != "revisit" {
		t.Fatalf("want one revisit of %s, got %+v, %v", url, entries, err)
	}
}
