package viewer

import (
	"net/http"
	"net/http/httptest"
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
