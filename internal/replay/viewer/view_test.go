package viewer

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestOnlyAddressesAndLocalhostAreServed(t *testing.T) {
	for host, want := range map[string]int{
		"127.0.0.1:80": 404, "[::1]:80": 404, "[::1]": 404, "LocalHost": 404, "a.test:80": 421, "127.0.0.1.a.test": 421, "": 421,
	} {
		w, r := httptest.NewRecorder(), httptest.NewRequest("GET", "/", nil)
		r.Host = host
		WithoutRebinding(http.NotFoundHandler(), "").ServeHTTP(w, r)
		if w.Code != want {
			t.Errorf("for the host %q: got %d, want %d", host, w.Code, want)
		}
	}
}

func TestEverythingIsServedUnderThePolicy(t *testing.T) {
	wacz := filepath.Join(t.TempDir(), "a b.wacz")
	if err := os.WriteFile(wacz, []byte("zip"), 0o600); err != nil {
		t.Fatal(err)
	}
	handler, err := New(wacz)
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(http.StripPrefix("/view/", handler))
	defer server.Close()
	get := func(path string, status int) *http.Response {
		resp, err := server.Client().Get(server.URL + "/view/" + path)
		if err != nil {
			t.Fatal(err)
		}
		defer resp.Body.Close()
		if resp.StatusCode != status || !strings.HasPrefix(resp.Header.Get("Content-Security-Policy"), "default-src 'self'") {
			t.Errorf("%s: got %s, %v", path, resp.Status, resp.Header)
		}
		return resp
	}
	source := get("?source=http://elsewhere.test/a.wacz", 200).Request.URL.Query().Get("source")
	if !strings.HasSuffix(source, "/a%20b.wacz") {
		t.Fatalf("the source is %q", source)
	}
	for _, path := range []string{source, "ui.js", "sw.js", "replaywebpage-sw.js", "ruffle/ruffle.js"} {
		get(path, 200)
	}
	get("adblock/adblock.gz", 404)
}
