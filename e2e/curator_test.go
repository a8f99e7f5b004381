package e2e

import (
	"context"
	_ "embed"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/copal-archive/copal/internal/fixture"
)

var shots = flag.String("shots", "", "a directory for a screenshot of each of the console's screens")

//go:embed testdata/faint.js
var faintTexts string

// A curator is at the console, in a real Chrome.
type curator struct {
	*viewerTab
	console string
	server  *exec.Cmd
}

func newCurator(t *testing.T) (c *curator, link string) {
	copal, err := program()
	if err != nil {
		t.Fatal(err)
	}
	own, replay := "127.0.0.1:"+fixture.FreePort(t), "127.0.0.1:"+fixture.FreePort(t)
	command := exec.Command(copal, "serve", "--data", t.TempDir(), "--listen", own, "--replay-listen", replay, "--allow-private")
	server := fixture.Start(t, command)
	fixture.Await(t, "the server", func() bool { return strings.Contains(server.Output(), "Console: ") })
	_, link, _ = strings.Cut(server.Output(), "Console: ")
	return &curator{&viewerTab{t, offlineChrome(t, own, replay)}, "http://" + own, command}, strings.Fields(link)[0]
}

func (c *curator) do(actions ...chromedp.Action[chromedp.Void]) {
	c.t.Helper()
	ctx, cancel := context.WithTimeout(c.tab, waitTimeout)
	defer cancel()
	if err := chromedp.Do(ctx, actions...); err != nil {
		c.t.Fatal(err)
	}
}

// sees waits until the screen has this text, in any case.
func (c *curator) sees(text string) {
	c.t.Helper()
	quoted, _ := json.Marshal(strings.ToLower(text))
	const script = `document.readyState == "complete" && document.body.innerText.toLowerCase().includes(%s) ?
		"seen" : document.body.innerText`
	c.await(fmt.Sprintf(script, quoted), "seen")
}

// presses the button or the link that has this text.
func (c *curator) presses(text string) {
	c.t.Helper()
	const script = `[...document.querySelectorAll("button, a")].find((e) => e.innerText.includes(%q)).click() ?? "pressed"`
	c.await(fmt.Sprintf(script, text), "pressed")
}

func (c *curator) here() string {
	address, _ := chromedp.Run(c.tab, chromedp.Evaluate[string]("location.href"))
	return address
}

func (c *curator) types(selector, text string) {
	c.t.Helper()
	c.do(chromedp.SendKeys(selector, text))
}

// tabsTo moves the focus by the Tab key alone, to the control whose text or label has this, and there types keys.
func (c *curator) tabsTo(text, keys string) {
	c.t.Helper()
	const script = `((e) => e != document.body && (e.ariaLabel ?? (e.labels?.[0] ?? e).innerText).includes(%q))(document.activeElement)`
	focused := emulation.SetFocusEmulationEnabledParams{Enabled: true}
	if _, err := chromedp.Call(c.tab, emulation.SetFocusEmulationEnabled, focused); err != nil {
		c.t.Fatal(err)
	}
	c.await(`document.readyState`, "complete")
	for range 200 {
		if isThere, _ := chromedp.Run(c.tab, chromedp.Evaluate[bool](fmt.Sprintf(script, text))); isThere {
			c.await(`getComputedStyle(document.activeElement).outlineStyle != "none"`, "true")
			c.do(chromedp.KeyEvent(keys))
			return
		}
		c.do(chromedp.KeyEvent("\t"))
	}
	c.t.Fatalf("the Tab key does not reach %q", text)
}

// checkLayout checks that the screen can be read, and fits a phone and a desktop. With -shots, it saves a screenshot of each.
func (c *curator) checkLayout(name string) {
	c.t.Helper()
	c.await(faintTexts, "")
	for _, width := range []int64{390, 1280} {
		c.do(chromedp.EmulateViewport(width, 800))
		c.await(`document.documentElement.scrollWidth <= innerWidth`, "true")
		if *shots == "" {
			continue
		}
		c.await(`[...document.images].every((image) => (image.loading = "eager") && image.complete)`, "true")
		image, err := chromedp.Run(c.tab, chromedp.FullScreenshot(100))
		if err == nil {
			err = os.WriteFile(filepath.Join(*shots, fmt.Sprint(name, "-", width, ".png")), image, 0o600)
		}
		if err != nil {
			c.t.Fatal(err)
		}
	}
}
