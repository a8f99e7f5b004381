package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/copal-archive/copal/internal/fixture"
)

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
	c.sees("would be dropped")
	c.checkLayout("cut")
	c.presses("Exclude them")
	c.sees("Change the crawl")
	c.types("#exclude", "/SHOP*\r")
	c.sees("would be dropped")
	c.presses("Exclude them")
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

func TestFromATestCrawlToItsHarvestsByKeyboardAlone(t *testing.T) {
	t.Parallel()
	const look = `<body style="font: 28px serif; margin: 60px; background: #fdf6e7">`
	page := func(title, text string) string {
		return fmt.Sprintf(`<title>%s</title>%s<h1>%[1]s</h1><p>%[3]s`, title, look, text)
	}
	site := fixture.Serve(t, fixture.Files{
		"/":           page("Resins", `<a href=news/1>1</a> <a href=news/2>2</a> <a href=print/1>3</a> <a href=staff>4</a><img src=a.png>`),
		"/robots.txt": "User-agent: *\nDisallow: /staff", "/print/1": page("Rosin", "For printing"),
		"/news/1": page("Rosin", "Rosin is a yellow resin that pines give."), "/news/2": page("Myrrh", "Myrrh comes from a thorny tree."),
	})
	c, link := newCurator(t)
	c.open(link)
	c.open(c.console + "/collections")
	c.tabsTo("A new collection", "Resins\tGums and resins of the world\r")
	c.sees("Gums and resins of the world")
	c.open(c.console)
	c.tabsTo("Crawl a site", "\r")
	c.sees("Or use a job file")
	c.tabsTo("Seeds", site.URL("/")+"\tThe resin news\t\tFor")
	c.tabsTo("Pause between", "None\tResins")
	c.tabsTo("Repeat", "On set")
	c.tabsTo("Monday", " ")
	c.checkLayout("schedule")
	c.tabsTo("Test it first", "\r")
	c.sees("Forbidden by robots.txt")
	c.checkLayout("test")
	c.tabsTo("/print/*", "\r")
	c.sees("Excluded: undo")
	c.tabsTo("Start the real crawl", "\r")
	c.sees("every Monday at 06:00")

	site.Add(fixture.Files{"/news/1": page("Rosin", "Rosin is a brittle resin that pines and firs give."), "/news/2": http.NotFoundHandler()})
	c.tabsTo("Crawl again", "\r")
	c.await(`document.querySelectorAll("#harvests tr").length`, "3")
	c.checkLayout("repeating")
	c.open(c.here() + "/harvests/2?change=changed")
	c.checkLayout("harvest")
	c.tabsTo("Compare", "\r")
	c.sees("brittle")
	c.await(`[...document.querySelectorAll(".passages del, .passages ins, .shot")].map((e) => e.innerText)`, ",,yellow,brittle,and firs")
	c.checkLayout("comparison")

	c.open(c.console + "/collections")
	c.tabsTo("Resins", "\r")
	c.sees("Myrrh")
	c.checkLayout("collection")
	c.tabsTo("The resin news", "\r")
	c.sees("Keep it in order")
	c.tabsTo("Reject", "\r")
	c.sees("It is rejected")
	c.tabsTo("Delete", "\r")
	c.sees("This cannot be undone")
	c.checkLayout("delete")
	c.tabsTo("Delete it for good", "\r")
	c.sees("Nothing has been captured yet")
	if site.Hits("/print/1") != 1 {
		t.Errorf("the excluded page had %d requests, of which the test made one", site.Hits("/print/1"))
	}
}

func TestADoubleClickPausesAndALostServerIsTold(t *testing.T) {
	t.Parallel()
	site := fixture.Serve(t, fixture.Files{"/": `<a href=1>1</a><a href=2>2</a><a href=3>3</a><a href=4>4</a><a href=5>5</a>`})
	c, link := newCurator(t)
	c.open(link)
	c.presses("Crawl a site")
	c.types("[name=seeds]", site.URL("/"))
	c.types("[name=delay]", "5")
	c.presses("Start the crawl")
	c.sees("Pages a minute")

	// The second click lands on the button that has changed.
	box, err := chromedp.Run(c.tab, chromedp.Evaluate[[]float64](`((box) => [box.x + 9, box.y + 9])(toggle.getBoundingClientRect())`))
	if err != nil {
		t.Fatal(err)
	}
	c.do(chromedp.MouseClickXY(box[0], box[1]))
	c.await(`toggle.innerText`, "Resume")
	c.await(`addEventListener("submit", () => (window.isSent = Boolean(document.querySelector("[aria-busy]"))))`, "undefined")
	c.do(chromedp.MouseClickXY(box[0], box[1], chromedp.ClickCount(2)))
	c.await(`window.isSent`, "false")

	if err := c.server.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	c.sees("The server does not answer")
	c.checkLayout("offline")
}
