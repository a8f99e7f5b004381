package capture

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/copal-archive/copal/internal/fixture"
)

// The dialer of a web reaches only its own sites, so nothing here can touch another address.
func TestAHostilePageReachesNothingOfOurs(t *testing.T) {
	t.Parallel()
	private, outside := fixture.Serve(t, fixture.Files{"/": "Inside"}), t.TempDir()
	_, port, _ := net.SplitHostPort(private.Address())
	secret := filepath.Join(outside, "secret.js")
	if err := os.WriteFile(secret, []byte(`new Image().src = "http://example.com/leaked.png"`), 0o600); err != nil {
		t.Fatal(err)
	}
	page := fmt.Sprintf(`<script src="file://%s"></script><iframe src="file://%[1]s"></iframe><iframe src=/to-file></iframe>
		<a href=/gift download>Gift</a><iframe src=/gift></iframe>
		<script>fetch("file://%[1]s").then(() => fetch("/leaked.png"))</script>`, secret)
	for _, host := range []string{
		"127.0.0.1", "127.1", "2130706433", "0x7f.1", "0177.0.0.1", "[::ffff:127.0.0.1]", "0", "１２７.0.0.1", "example.com@127.0.0.1",
	} {
		page += fmt.Sprintf(`<img src="http://%s:%s/a.png"><script>try { new WebSocket("ws://%[1]s:%[2]s/") } catch {}</script>`, host, port)
	}
	public := fixture.Serve(t, fixture.Files{
		"/": page, "/to-file": fixture.Redirect("file://" + secret),
		"/gift": fixture.With("gift", "Content-Disposition", `attachment; filename="../../../../../../..`+outside+`/gift"`),
	})
	for _, options := range []Options{{}, {Chrome: "chromium"}, {Mode: Classic}} {
		b := newTestCapturer(t, web{"example.com:80": public, "unused.example.com:80": private}.options(options))
		result, err := b.capturer.Capture(t.Context(), Request{URL: "http://example.com/"})
		if err != nil {
			t.Fatal(err)
		}
		b.WantWhole(t, "http://example.com/gift")
		wantText(t, fmt.Sprint(result.Page.Problems), "is a private address")
		if written, _ := os.ReadDir(outside); len(private.Requests())+public.Hits("/leaked.png") > 0 || len(written) != 1 {
			t.Errorf("the private site had %+v, a local file leaked %d times, and there is %v", private.Requests(),
				public.Hits("/leaked.png"), written)
		}
		if strings.Contains(fmt.Sprint(result.Links), "file:") {
			t.Errorf("the links: %q", result.Links)
		}
	}
}
