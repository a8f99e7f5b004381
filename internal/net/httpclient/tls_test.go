package httpclient

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
)

func withTLS(config *tls.Config) func(*httptest.Server) {
	return func(s *httptest.Server) { s.TLS = config }
}

func TestHelloIsChromes(t *testing.T) {
	const applicationSettings = 17613
	hellos := make(chan *tls.ClientHelloInfo, 4)
	r := tlsRig(t, serveTLS(t, sayOK, withTLS(&tls.Config{GetConfigForClient: func(h *tls.ClientHelloInfo) (*tls.Config, error) {
		hellos <- h
		return nil, nil
	}})))
	grease := func(value uint16) bool { return value&0x0f0f == 0x0a0a }
	for _, c := range []struct {
		request   *Request
		protocols []string
	}{
		{get("https://example.com/"), []string{"h2", "http/1.1"}},
		{get("https://example.com/", upgrade), []string{"http/1.1"}},
	} {
		wantBody(t, r.Client, c.request, "ok")
		h := <-hellos
		if !grease(h.CipherSuites[0]) || !grease(h.Extensions[0]) || !grease(h.SupportedVersions[0]) || !grease(uint16(h.SupportedCurves[0])) {
			t.Errorf("GREASE is missing from %+v", h)
		}
		if h.ServerName != "example.com" || h.SupportedCurves[1] != tls.X25519MLKEM768 || !slices.Equal(h.SupportedProtos, c.protocols) ||
			slices.Contains(h.Extensions, applicationSettings) != slices.Contains(c.protocols, "h2") {
			t.Errorf("for %v, got %+v", c.protocols, h)
		}
	}
}

func TestOldServersAreReachedAndReported(t *testing.T) {
	only := func(version, suite uint16) *tls.Config {
		return &tls.Config{MinVersion: version, MaxVersion: version, CipherSuites: []uint16{suite}}
	}
	for name, c := range map[string]struct {
		config   *tls.Config
		protocol string
		old      bool
	}{
		"modern":                      {&tls.Config{}, "tls/1.3", false},
		"asks for another key share":  {&tls.Config{CurvePreferences: []tls.CurveID{tls.CurveP256}}, "tls/1.3", false},
		"RSA exchange Chrome has":     {only(tls.VersionTLS12, tls.TLS_RSA_WITH_AES_128_GCM_SHA256), "tls/1.2", false},
		"RSA exchange Chrome lacks":   {only(tls.VersionTLS12, tls.TLS_RSA_WITH_3DES_EDE_CBC_SHA), "tls/1.2", true},
		"TLS 1.0":                     {only(tls.VersionTLS10, tls.TLS_ECDHE_RSA_WITH_AES_128_CBC_SHA), "tls/1.0", true},
		"TLS 1.0 and an RSA exchange": {only(tls.VersionTLS10, tls.TLS_RSA_WITH_AES_128_CBC_SHA), "tls/1.0", true},
	} {
		t.Run(name, func(t *testing.T) {
			r := tlsRig(t, serveTLS(t, sayOK, onlyHTTP1, withTLS(c.config)))
			p := wantBody(t, r.Client, get("https://example.com/"), "ok").Peer
			if p.OldTLS != c.old || !slices.Equal(p.Protocols, []string{"http/1.1", c.protocol}) || p.CertError != nil {
				t.Errorf("got %+v", p)
			}
			if suites := c.config.CipherSuites; suites != nil && p.CipherSuite != tls.CipherSuiteName(suites[0]) {
				t.Errorf("got %s", p.CipherSuite)
			}
			dials := r.dials.Load()
			wantBody(t, r.Client, get("https://example.com/"), "ok")
			r.wantDials(t, dials)
		})
	}
}

func TestBrokenCertificateIsOnlyReported(t *testing.T) {
	s := serveTLS(t, sayOK)
	for _, c := range []struct {
		url   string
		roots *x509.CertPool
		want  string
	}{
		{"https://example.com/", x509.NewCertPool(), "unknown authority"},
		{"https://other.test/", rootsOf(s), "not other.test"},
	} {
		r := newRig(t, s.Listener.Addr(), Config{Roots: c.roots})
		if err := wantBody(t, r.Client, get(c.url), "ok").Peer.CertError; err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.url, err, c.want)
		}
	}
}

func TestPlainServerIsTheWrongScheme(t *testing.T) {
	r := newRig(t, serve(t, func(p peer) { _, _ = io.WriteString(p, "HTTP/1.0 400 Bad Request\r\n\r\n") }), Config{})
	if _, _, err := fetch(t, r.Client, get("https://example.com/")); !IsWrongScheme(err) || IsHostDown(err) {
		t.Errorf("got %v", err)
	}
}

func TestHowATLSResponseEnds(t *testing.T) {
	const whole = "HTTP/1.0 200 OK\r\n\r\nok"
	for name, c := range map[string]struct {
		secured, bare string
		want          error
	}{
		"with no goodbye": {whole, "", nil},
		"within a record": {whole, "\x17\x03\x03\x01\x00half", io.ErrUnexpectedEOF},
		"within the head": {"HTTP/1.0 200 OK\r\nServer: a\r\n", "", io.ErrUnexpectedEOF},
	} {
		r := tlsRig(t, serveTLS(t, func(w http.ResponseWriter, _ *http.Request) {
			conn, _, _ := http.NewResponseController(w).Hijack()
			under := conn.(*tls.Conn).NetConn()
			defer under.Close()
			_, _ = io.WriteString(conn, c.secured)
			_, _ = io.WriteString(under, c.bare)
		}, onlyHTTP1))
		if _, _, err := fetch(t, r.Client, get("https://example.com/")); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
}
