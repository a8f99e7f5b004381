package browser

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"sync"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"
)

// housekeepingTimeout bounds opening and closing a tab. It is over the time in which a frozen Chrome is noticed.
const housekeepingTimeout = 30 * time.Second

// TabOptions holds a Tab's settings.
type TabOptions struct {
	Proxy   string  // HOST:PORT on 127.0.0.1, through which every request goes
	Traffic Traffic // the proxy's view of those requests
	Device  Device
	Cookies []*http.Cookie     // a Domain with a leading dot covers subdomains
	Storage map[string]Storage // by origin
	Urgent  bool               // it need not wait behind tabs that are not

	// OnPassword, if set, is called with each password that is typed. It must not call the tab.
	OnPassword func(string)

	Date      time.Time // the page's current time, if set
	Seed      uint32    // of Math.random, if set
	BypassCSP bool      // let scripts be added whatever the Content-Security-Policy says

	// WatchLookups notes which elements the page's scripts look for, until the first call of Frame.Lookups.
	WatchLookups bool

	// Scripts run in every document before the page's own, in one closure with
	// the pool's. What they pass to expose can be reached by Frame.Call.
	Scripts []string
}

// A Tab is one page, with its frames, popups and workers, in a context of its own.
// Its methods are for one goroutine at a time.
type Tab struct {
	instance      *instance
	context       cdp.BrowserContextID
	options       TabOptions
	script        string
	scripted      sync.Once
	release       func()
	alive         context.Context // ends, with ErrCrashed, when Chrome or the renderer does
	crash         context.CancelCauseFunc
	prepared      chan reply[cdp.Empty] // the last command that readies the main window
	requests      requests
	scale         float64           // at which the main window is drawn
	settleTimeout time.Duration     // how long the next Settle waits for a page that is never idle
	unresponsive  map[*session]bool // workers too busy to respond

	mu                sync.Mutex
	main              *window
	windows           map[*session]*window
	workers           []*session
	frames            []*Frame
	navigationBlocked bool
	events            []PageEvent
	errors            []string
}

// A window is the tab's own page, or a popup.
type window struct {
	*session
	target target.ID // also the id of its top frame
}

func openTab(ctx context.Context, in *instance, options TabOptions, release func()) (*Tab, error) {
	t := &Tab{
		instance: in, options: options, script: pageScript(options), release: release,
		prepared: make(chan reply[cdp.Empty], 1), windows: map[*session]*window{},
		scale: 1, settleTimeout: maxSettleTimeout, unresponsive: map[*session]bool{},
	}
	t.alive, t.crash = context.WithCancelCause(in.alive)
	if err := t.open(ctx); err != nil {
		t.Close()
		if ctx.Err() == nil && !errors.Is(err, ErrCrashed) {
			err = fmt.Errorf("%w: opening a tab: %w", ErrCrashed, err)
			in.kill(err)
		}
		return nil, err
	}
	return t, nil
}

func (t *Tab) open(ctx context.Context) error {
	ctx, done := t.withTimeout(ctx, housekeepingTimeout)
	defer done()
	root := t.instance.root
	created, err := send(root, target.CreateBrowserContext, target.CreateBrowserContextParams{
		ProxyServer: "http://" + t.options.Proxy, ProxyBypassList: "<-loopback>",
	})(ctx)
	if err != nil {
		return err
	}
	t.context = created.BrowserContextID
	t.instance.tabs.Store(t.context, t)

	// The proxy has a download's bytes; Chrome need not write them anywhere.
	send(root, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{Behavior: "deny", BrowserContextID: t.context})
	t.SetCookies(ctx, t.options.Cookies)
	err = send(root, target.CreateTarget, target.CreateTargetParams{URL: "about:blank", BrowserContextID: t.context}).wait(ctx)
	if err != nil {
		return err
	}
	select {
	case last := <-t.prepared:
		return last.wait(ctx)
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// withTimeout returns a context that also ends after timeout, and when the tab crashes.
func (t *Tab) withTimeout(ctx context.Context, timeout time.Duration) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	stop := context.AfterFunc(t.alive, func() { cancel(context.Cause(t.alive)) })
	ctx, expire := context.WithTimeoutCause(ctx, timeout, ErrUnresponsive)
	return ctx, func() { stop(); expire(); cancel(nil) }
}

// Navigate sends the tab to url, and returns once the document has begun to arrive.
func (t *Tab) Navigate(ctx context.Context, url, referer string) error {
	ctx, done := t.withTimeout(ctx, time.Hour) // the proxy bounds the wait for the server
	defer done()
	t.scripted.Do(func() { t.addScript(t.main.session) })
	result, err := send(t.main.session, page.Navigate, page.NavigateParams{URL: url, Referrer: referer})(ctx)
	if err != nil {
		return err
	}
	if result.ErrorText != "" {
		return fmt.Errorf("the browser could not show the page: %s", result.ErrorText)
	}
	return nil
}

// AllWindowsClosed reports whether every window has been closed, or Chrome has ended.
func (t *Tab) AllWindowsClosed() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	maps.DeleteFunc(t.windows, func(s *session, _ *window) bool { return s.isGone() })
	return len(t.windows) == 0 || t.alive.Err() != nil
}

// Close discards the tab and its context.
func (t *Tab) Close() {
	defer t.release()
	defer t.crash(ErrGone)
	if t.context == "" {
		return
	}
	ctx, cancel := context.WithTimeout(t.instance.alive, housekeepingTimeout)
	defer cancel()
	err := send(t.instance.root, target.DisposeBrowserContext, target.DisposeBrowserContextParams{BrowserContextID: t.context}).wait(ctx)
	if err != nil {
		t.instance.kill(fmt.Errorf("%w: closing a tab: %w", ErrCrashed, err))
	}
	t.instance.tabs.Delete(t.context)
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, worker := range t.workers { // their end is told to windows that are gone
		worker.devtools.detach(worker.id)
	}
}
