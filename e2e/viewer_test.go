package e2e

import (
	"context"
	_ "embed"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/copal-archive/copal/internal/replay/viewer"
)

const waitTimeout = 90 * time.Second // spent only when a test fails

//go:embed testdata/replayed.js
var replayedWindow string

// A viewerTab is ReplayWeb.page showing one page of a WACZ, in a Chrome that can reach nothing else.
type viewerTab struct {
	t   *testing.T
	tab context.Context
}

// openViewer lets Chrome reach the addresses in reachable, too.
func openViewer(t *testing.T, wacz, pageURL string, reachable ...string) *viewerTab {
	t.Helper()
	server := serveViewer(t, wacz)
	v := &viewerTab{t: t, tab: offlineChrome(t, append(reachable, server.Listener.Addr().String())...)}
	ctx, cancel := context.WithTimeout(v.tab, waitTimeout)
	defer cancel()
	if err := chromedp.Do(ctx, chromedp.Navigate(server.URL+"/view/#url="+url.QueryEscape(pageURL))); err != nil {
		t.Fatalf("opening the viewer: %v", err)
	}
	return v
}

// want waits until a JavaScript expression, as a string, has the wanted value.
// In it, window and document are the replayed page's. It is evaluated over and
// over, and a promise is awaited, so it may start a video and report on it.
func (v *viewerTab) want(expression, want string) {
	v.t.Helper()
	v.await(fmt.Sprintf(`(async (window, document = window.document) => (%s))(%s)`, expression, replayedWindow), want)
}

// await is want for the tab's own window.
func (v *viewerTab) await(expression, want string) {
	v.t.Helper()
	script := fmt.Sprintf(`(async () => String(await (%s)))()`, expression)
	ctx, cancel := context.WithTimeout(v.tab, waitTimeout)
	defer cancel()
	last := "no result"
	for poll := time.Tick(50 * time.Millisecond); ; <-poll {
		got, err := chromedp.Run(ctx, chromedp.Evaluate[string](script, chromedp.EvalAwaitPromise))
		switch {
		case err == nil && got == want:
			return
		case ctx.Err() != nil:
			v.t.Fatalf("%s: got %s, want %q", expression, last, want)
		case err != nil:
			last = err.Error()
		default:
			last = fmt.Sprintf("%q", got)
		}
	}
}

// serveViewer mounts the viewer under a path, as a larger server would.
func serveViewer(t *testing.T, wacz string) *httptest.Server {
	t.Helper()
	handler, err := viewer.New(wacz)
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(http.StripPrefix("/view", handler))
	t.Cleanup(server.Close)
	return server
}

// offlineChrome returns a tab in a new Chrome whose proxy, for all but these addresses, does not exist.
func offlineChrome(t *testing.T, addresses ...string) context.Context {
	t.Helper()
	allocator, stop := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()),
		chromedp.Headless, chromedp.DisableGPU, chromedp.NoFirstRun, chromedp.WindowSize(1280, 800),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("use-mock-keychain", true),
		chromedp.Flag("password-store", "basic"),
		chromedp.Flag("autoplay-policy", "no-user-gesture-required"),
		chromedp.Flag("disable-background-networking", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-popup-blocking", true),
		chromedp.ProxyServer("http://nowhere.invalid"),
		chromedp.Flag("proxy-bypass-list", "<-loopback>;"+strings.Join(addresses, ";")),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	)
	t.Cleanup(stop)
	tab, closeTab := chromedp.NewContext(allocator)
	t.Cleanup(closeTab)
	if err := chromedp.Do(tab); err != nil {
		t.Fatalf("starting Chrome: %v", err)
	}
	t.Cleanup(func() {
		// Debian's launcher is a shell, and killing that would leave Chrome running.
		ctx, cancel := context.WithTimeout(tab, waitTimeout)
		defer cancel()
		if err := chromedp.Cancel(ctx); err != nil {
			t.Logf("closing Chrome: %v", err)
		}
	})
	return tab
}
