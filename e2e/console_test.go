package e2e

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/copal-archive/copal/internal/fixture"
)

var shots = flag.String("shots", "", "a directory for a screenshot of each of the console's screens")

// A curator is at the console, in a real Chrome.
type curator struct {
	*viewerTab
	console string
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
	return &curator{&viewerTab{t, offlineChrome(t, own, replay)}, "http://" + own}, strings.Fields(link)[0]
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

func (c *curator) types(selector, text string) {
	c.t.Helper()
	c.do(chromedp.SendKeys(selector, text))
}

// checkLayout checks that the screen fits a phone and a desktop. With -shots, it saves a screenshot of each.
func (c *curator) checkLayout(name string) {
	c.t.Helper()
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

func TestFromAPastedURLToAReplayedPage(t *testing.T) {
	t.Parallel()
	demo := http.FileServer(http.Dir("../testdata/sites/demo"))
	held := make(chan struct{})
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/guide.txt" { // which is fetched last
			select {
			case <-held:
			case <-r.Context().Done():
			}
		}
		demo.ServeHTTP(w, r)
	}))
	t.Cleanup(site.Close)
	c, link := newCurator(t)
	c.do(chromedp.Navigate(c.console))
	c.sees("paste its token")
	c.checkLayout("login")
	c.do(chromedp.Navigate(link))
	c.sees("Nothing has been captured yet")
	c.checkLayout("empty")
	c.types("#url", "htp:/typo\r")
	c.sees("Give the address of a web page")
	c.checkLayout("mistake")

	c.do(chromedp.Reload())
	c.types("#url", site.URL+"\r")
	c.sees("The browser is fetching the rest")
	c.checkLayout("capturing")
	close(held)
	c.sees("Verified in replay: nothing is missing. It shows in the readers' viewer.")
	c.checkLayout("captured")
	c.await(`fetch(wacz.href).then((r) => r.text()).then((text) => text.slice(0, 2))`, "PK")

	site.Close()
	c.presses("Replay")
	c.want(`document.images.length > 3 && [...document.images].slice(0, 2).every((image) => image.naturalWidth > 0)`, "true")
	const callAPI = `fetch("%s/api/v1/jobs", {credentials: "include", mode: "no-cors"}).then(() => "reached", () => "refused")`
	c.await(fmt.Sprintf(callAPI, c.console), "refused")
	c.await(`document.cookie`, "")

	c.do(chromedp.Navigate(c.console + "/tokens"))
	c.types("[name=name]", "The reading room\r")
	c.sees("reader ·")
	c.checkLayout("access")
	c.presses("withhold addresses")
	c.types("[name=url]", site.URL+"/art/*")
	c.types("[name=reason]", "The artist has asked\r")
	c.sees("for good")
	c.checkLayout("withheld")
	c.do(chromedp.Navigate(c.console + "/jobs/none"))
	c.sees("There is no such job")
	c.checkLayout("error")
}

// siteWithTraps has an endless shop and an endless calendar. Two of its images fail until fixed is set.
func siteWithTraps(t *testing.T, fixed *atomic.Bool) *fixture.Site {
	art := []string{"ant", "beetle", "fern", "flower", "moth", "dawn", "noon", "night"}
	files := fixture.Files{}
	index := `<title>The amber cabinet</title><h1>The amber cabinet</h1><a href=/calendar?1>Calendar</a> <a href=/shop?1>Shop</a> `
	for _, name := range art {
		image, err := os.ReadFile("../testdata/sites/demo/art/" + name + ".svg")
		if err != nil {
			t.Fatal(err)
		}
		index += fmt.Sprintf(`<a href=/%s>%[1]s</a> `, name)
		files["/"+name] = fmt.Sprintf(`<title>The %s</title><body style="font: 28px serif; margin: 60px; background: #fdf6e7">
			<img src=/%[1]s.svg height=560 align=right><h1>The %[1]s</h1>%s<script>fetch("/seen?%[1]s")</script>`, name, fixture.Prose(name))
		files["/"+name+".svg"] = func(w http.ResponseWriter, r *http.Request) {
			switch {
			case name == "moth" && !fixed.Load():
				w.Header().Set("Content-Length", "1000")
				_, _ = w.Write(image[:10])
			case name == "noon" && !fixed.Load():
				w.WriteHeader(http.StatusInternalServerError)
			default:
				fixture.With(image)(w, r)
			}
		}
	}
	files["/"], files["/seen"] = index, "{}"
	files["/calendar"] = func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `<title>Calendar</title><a href=?%s1>Next</a>`, r.URL.RawQuery)
	}
	files["/shop"] = func(w http.ResponseWriter, r *http.Request) {
		<-time.After(300 * time.Millisecond)
		fmt.Fprintf(w, `<title>Shop</title>%s<a href=?%s1>Next</a>`, fixture.Prose(r.URL), r.URL.RawQuery)
	}
	return fixture.Serve(t, files)
}

func TestFromACrawlThroughAnExclusionToAPatch(t *testing.T) {
	t.Parallel()
	var fixed atomic.Bool
	site := siteWithTraps(t, &fixed)
	c, link := newCurator(t)
	c.do(chromedp.Navigate(link))
	c.presses("Crawl a site")
	c.sees("Or use a job file")
	c.checkLayout("new")
	c.types("[name=seeds]", site.URL("/"))
	c.types("[name=delay]", "None")
	c.types("[name=name]", "The amber cabinet\r")
	c.sees("Suspected traps")
	c.sees("moth.svg is missing")
	c.checkLayout("crawling")
	c.presses("Cut")
	c.sees("Excluded")
	c.types("#exclude", "/shop\r")
	c.sees("Crawl again")

	c.presses("Check quality")
	c.sees("list what a reader would miss")
	c.presses("Check every page")
	c.sees("replayed: 2 gaps on 2 pages")
	c.checkLayout("qa")
	fixed.Store(true)
	c.presses("Patch all")
	c.sees("2 pages patched: 2 gaps before, 0 after")
	c.sees("Before the patch")
	c.checkLayout("patched")

	c.presses("The moth")
	c.sees("Versions")
	c.sees("complete")
	c.checkLayout("page")
	c.presses("Search")
	c.sees("Only incomplete pages")
	c.types("[name=q]", "the\r")
	c.await(`location.search`, "?q=the")
	c.sees("The beetle")
	c.checkLayout("search")
	c.presses("Collections")
	c.await(`location.pathname`, "/collections")
	c.checkLayout("collections")
	c.presses("Jobs")
	c.sees("finished")
	c.checkLayout("jobs")
}
