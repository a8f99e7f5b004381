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

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/replay/wayback"
	"github.com/copal-archive/copal/internal/sys/npmassets"
)

const waitTimeout = 90 * time.Second // spent only when a test fails

//go:embed testdata/replayed.js
var replayedWindow string

// A viewerTab shows one archived page, in a Chrome that can reach nothing else.
type viewerTab struct {
	t   *testing.T
	tab context.Context
}

// openViewer shows a page in Copal's viewer. Chrome can reach the addresses in reachable, too.
func openViewer(t *testing.T, path, pageURL string, reachable ...string) *viewerTab {
	t.Helper()
	server := httptest.NewServer(waybackOf(t, path))
	t.Cleanup(server.Close)
	v := &viewerTab{t: t, tab: offlineChrome(t, append(reachable, server.Listener.Addr().String())...)}
	v.open(server.URL + "/#url=" + url.QueryEscape(pageURL))
	return v
}

func waybackOf(t *testing.T, paths ...string) http.Handler {
	t.Helper()
	reader, err := archive.ReadAll(t.Context(), paths, archive.ReadOptions{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = reader.Close() })
	return wayback.New(wayback.Config{Archive: wayback.Files{Reader: reader}, Pages: reader.Pages})
}

// openWACZ shows a page in ReplayWeb.page, which searches the file by its own rules.
func openWACZ(t *testing.T, wacz, pageURL string) *viewerTab {
	t.Helper()
	installed, _ := npmassets.Viewer.Dir()
	mux := http.NewServeMux()
	mux.Handle("/", http.FileServer(http.Dir(installed)))
	mux.HandleFunc("/a.wacz", func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, wacz) })
	mux.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<!doctype html><html class=no-overflow><script src=ui.js></script><body><replay-app-main></replay-app-main>`)
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	v := &viewerTab{t: t, tab: offlineChrome(t, server.Listener.Addr().String())}
	v.open(server.URL + "/?source=a.wacz#url=" + url.QueryEscape(pageURL))
	return v
}

// inBothViewers checks a page of a WACZ as Copal's readers get it, and as those of ReplayWeb.page do.
func inBothViewers(t *testing.T, wacz, pageURL string, check func(*viewerTab)) {
	t.Helper()
	t.Run("in Copal", func(t *testing.T) { check(openViewer(t, wacz, pageURL)) })
	t.Run("in ReplayWeb.page", func(t *testing.T) { check(openWACZ(t, wacz, pageURL)) })
}

func (v *viewerTab) newTab() *viewerTab {
	v.t.Helper()
	tab, closeTab := chromedp.NewContext(v.tab)
	v.t.Cleanup(closeTab)
	if err := chromedp.Do(tab); err != nil {
		v.t.Fatal(err)
	}
	return &viewerTab{v.t, tab}
}

func (v *viewerTab) open(address string) {
	v.t.Helper()
	ctx, cancel := context.WithTimeout(v.tab, waitTimeout)
	defer cancel()
	if err := chromedp.Do(ctx, chromedp.Navigate(address)); err != nil {
		v.t.Fatalf("opening %s: %v", address, err)
	}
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
			at, _ := chromedp.Run(v.tab, chromedp.Evaluate[string]("location.href"))
			v.t.Fatalf("%s: got %s, want %q, at %s", strings.Replace(expression, replayedWindow, "page", 1), last, want, at)
		case err != nil:
			last = err.Error()
		default:
			last = fmt.Sprintf("%q", got)
		}
	}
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
		chromedp.Flag("ignore-certificate-errors", true), // of a test's TLS proxy
		chromedp.ProxyServer("http://nowhere.invalid"),
		chromedp.Flag("proxy-bypass-list", "<-loopback>;"+strings.Join(addresses, ";")),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"),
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
