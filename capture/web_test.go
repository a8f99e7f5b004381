package capture

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"maps"
	"net"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/fixture"
)

// A web puts fixture sites at public-looking names, as HOST:PORT. Nothing else can be reached through it.
type web map[string]*fixture.Site

// addressOf makes up an address for each host. None is ever dialled.
func (w web) addressOf(host string) (netip.Addr, bool) {
	i := slices.IndexFunc(slices.Sorted(maps.Keys(w)), func(name string) bool { return strings.HasPrefix(name, host+":") })
	return netip.AddrFrom4([4]byte{203, 0, 113, byte(i + 1)}), i >= 0
}

func (w web) options(o Options) Options {
	o.resolve = func(_ context.Context, host string) ([]netip.Addr, error) {
		if address, ok := w.addressOf(host); ok {
			return []netip.Addr{address}, nil
		}
		return nil, &net.DNSError{Name: host, IsNotFound: true}
	}
	o.dial = func(ctx context.Context, network, address string) (net.Conn, error) {
		for name, site := range w {
			host, port, _ := net.SplitHostPort(name)
			if ip, _ := w.addressOf(host); address == net.JoinHostPort(ip.String(), port) || address == site.Address() {
				return new(net.Dialer).DialContext(ctx, network, site.Address())
			}
		}
		return nil, syscall.ECONNREFUSED
	}
	return o
}

const scriptedPage = `<title>Seen</title><script>new Image().src = "/seen" + ".png"</script>`

func TestPublicLookingSites(t *testing.T) {
	t.Parallel()
	scripted := fixture.Files{"/": scriptedPage}
	w := web{
		"www.example.com:443":  fixture.ServeTLS(t, scripted),
		"plain.example.com:80": fixture.Serve(t, scripted),
		"old.example.com:443": fixture.ServeTLS(t, scripted, func(s *httptest.Server) {
			s.EnableHTTP2 = false
			s.TLS = &tls.Config{MinVersion: tls.VersionTLS10, MaxVersion: tls.VersionTLS10, CipherSuites: []uint16{tls.TLS_RSA_WITH_AES_128_CBC_SHA}}
		}),
		"strict.example.org:80": fixture.Serve(t, fixture.Files{"/": fixture.Redirect("https://strict.example.org/")}),
		"strict.example.org:443": fixture.ServeTLS(t, fixture.Files{
			"/": fixture.With(`<script>fetch("http://strict.example.org/asked" + ".png")</script><img src="http://strict.example.org/named.png">`,
				"Strict-Transport-Security", "max-age=31536000"),
		}),
		// Full Chrome knows beforehand that all of .dev is https.
		"example.dev:80":  fixture.Serve(t, scripted),
		"example.dev:443": fixture.ServeTLS(t, scripted),
	}
	for _, chrome := range []string{"", "chromium"} {
		b := newTestCapturer(t, w.options(Options{Chrome: chrome}))

		t.Run(chrome+" https", func(t *testing.T) {
			result := b.capture(t, "https://www.example.com/", archive.Complete)
			b.WantWhole(t, "https://www.example.com/seen.png")
			wantText(t, notes(result), "certificate of www.example.com is not to be trusted")
			header := b.Records("response", "https://www.example.com/")[0].Header
			address, _ := w.addressOf("www.example.com")
			wantText(t, fmt.Sprint(header), "h2", "tls/1.3", address.String(), "cert_error", "Warc-Block-Digest", "Warc-Payload-Digest")
			if proto := w["www.example.com:443"].Requests("/seen.png")[0].Proto; proto != "HTTP/2.0" {
				t.Errorf("the server was asked over %s", proto)
			}
		})

		t.Run(chrome+" http only", func(t *testing.T) {
			result := b.capture(t, "https://plain.example.com/", archive.Complete)
			b.WantWhole(t, "http://plain.example.com/", "http://plain.example.com/seen.png")
			wantText(t, notes(result), "so http was tried")
			if len(result.Page.Problems) > 1 {
				t.Errorf("more than the try of https is listed: %+v", result.Page.Problems)
			}
		})

		t.Run(chrome+" TLS 1.0", func(t *testing.T) {
			wantText(t, notes(b.capture(t, "https://old.example.com/", archive.Complete)), "an older one was used", "tls/1.0", "TLS_RSA_WITH")
			b.WantWhole(t, "https://old.example.com/seen.png")
		})

		t.Run(chrome+" HSTS", func(t *testing.T) {
			b.capture(t, "http://strict.example.org/", archive.Complete)
			b.WantWhole(t, "https://strict.example.org/", "https://strict.example.org/named.png")
			if status := b.only(t, "http://strict.example.org/").Status; status != 302 {
				t.Errorf("the redirect is recorded as %d", status)
			}
		})

		t.Run(chrome+" preloaded HSTS", func(t *testing.T) {
			page := b.capture(t, "http://example.dev/", archive.Complete).Page
			b.WantWhole(t, page.URL, cmp.Or(page.FinalURL, page.URL)+"seen.png")
		})
	}
}

func TestPrivateAddressesAreRefused(t *testing.T) {
	t.Parallel()
	private := fixture.Serve(t, fixture.Files{"/": "<title>Inside</title>"})
	public := fixture.Serve(t, fixture.Files{
		"/away": fixture.Redirect(private.URL("/")),
		"/":     `<img src="` + private.URL("/inside.png") + `">`,
	})
	b := newTestCapturer(t, web{"example.com:80": public, "unused.example.com:80": private}.options(Options{}))

	wantText(t, b.capture(t, "http://example.com/away", archive.Failed).Page.Reason, "private", "--allow-private")
	wantProblem(t, b.capture(t, "http://example.com/", archive.Complete), private.URL("/inside.png"), archive.Refused, "private")
	if got := private.Requests(); len(got) > 0 {
		t.Fatalf("the private site had %+v", got)
	}

	if err := b.capturer.Trust(t.Context(), private.URL("/")); err != nil {
		t.Fatal(err)
	}
	b.capture(t, private.URL("/"), archive.Complete)
}
