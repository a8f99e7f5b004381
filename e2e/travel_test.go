package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/copal-archive/copal/internal/fixture"
)

func (v *viewerTab) click(selector string) {
	v.t.Helper()
	v.want(fmt.Sprintf(`void document.querySelector(%q).click()`, selector), "undefined")
}

func (v *viewerTab) says(id, text string) {
	v.t.Helper()
	const script = `(({hidden, innerText}) => !hidden && innerText.includes(%q) || innerText)(document.getElementById(%q))`
	v.await(fmt.Sprintf(script, text, id), "true")
}

func TestWhatACrawlCapturedReachesTheReader(t *testing.T) {
	const home = `<title>Home</title><img id=sized><p id=data></p><p id=head></p><p id=module></p>
		<a id=both href=/both>1</a> <a id=gate href=/gate>2</a> <a id=latin href=/latin>3</a> <a id=topic href="/topic;jsessionid=A1">4</a>
		<script type=importmap>{"imports": {"kit/": "/lib/kit/"}}</script>
		<script type=module>import("kit/chart.js").then((m) => module.textContent = m.default)</script>
		<script>sized.src = "/heron_w" + (top === window && !window.wbinfo ? 1280 : 900) + ".png";
		fetch("/both", {headers: {"X-Part": "data"}}).then((r) => r.text()).then((text) => data.textContent = text);
		fetch("/la" + "tin", {method: "HEAD"}).then((r) => head.textContent = r.status)</script>`
	const back = `<a id=home href=/>Home</a>`
	html := func(w http.ResponseWriter, text string) {
		fmt.Fprint(w, "<!doctype html><title>", text, "</title>", back)
	}
	site := fixture.Serve(t, fixture.Files{
		"/": home, "/heron_w1280.png": fixture.PNG("heron"), "/lib/kit/chart.js": `export default "Chart"`,
		"/both": func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Vary", "X-Part")
			if r.Header.Get("X-Part") != "" {
				fmt.Fprint(w, "Data")
			} else {
				html(w, "Page")
			}
		},
		"/gate": func(w http.ResponseWriter, r *http.Request) {
			if _, err := r.Cookie("seen"); err != nil {
				http.Redirect(w, r, "/stamp", http.StatusFound)
			} else {
				html(w, "Inside")
			}
		},
		"/stamp": func(w http.ResponseWriter, r *http.Request) {
			http.SetCookie(w, &http.Cookie{Name: "seen", Value: "1"})
			http.Redirect(w, r, "/gate", http.StatusFound)
		},
		"/latin": func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "text/html; charset=windows-1251")
			fmt.Fprintf(w, "<title>Cyrillic %x</title><a id=a href='http://%s/latin?q=\xe4\xee\xec'>a</a><a id=b href='?q=\xe4\xfb\xec'>b</a>%s",
				r.FormValue("q"), r.Host, back)
		},
		"/topic;jsessionid=A1": `<title>Topic</title><a id=again href="/topic;jsessionid=B2?utm_source=x">Again</a>`,
	})
	dir := filepath.Join(t.TempDir(), "site")
	runCopal(t, "crawl", site.URL("/"), "-o", dir, "--allow-private", "--delay", "0s")

	v := openViewer(t, dir, site.URL("/"))
	v.want(`["data", "head", "module"].map((id) => document.getElementById(id).textContent)`, "Data,200,Chart")
	v.want(`document.getElementById("sized").naturalWidth > 0`, "true")
	v.says("notes", "1 part is matched loosely")
	for _, step := range [][2]string{
		{"#both", "Page"}, {"#home", "Home"}, {"#gate", "Inside"}, {"#home", "Home"},
		{"#latin", "Cyrillic"}, {"#a", "Cyrillic e4eeec"}, {"#b", "Cyrillic e4fbec"}, {"#home", "Home"}, {"#topic", "Topic"},
	} {
		v.click(step[0])
		v.want(`document.title + " " + document.readyState`, step[1]+" complete")
	}
	v.want(`window.isOld = true`, "true")
	v.click("#again")
	v.want(`window.isOld || document.title`, "Topic")
	v.await(`location.pathname.endsWith("/topic;jsessionid=A1")`, "true")
}

func TestTheBannerTellsOfOtherTimes(t *testing.T) {
	var records strings.Builder
	for _, r := range [][4]string{
		{"2009", "", "text/html", `<title>Old</title><img src=a.png><a id=next href=next>1</a><a id=never href=never>2</a>`},
		{"2015", "", "text/html", `<title>New</title>`}, {"2012", "a.png", "image/png", string(fixture.PNG("a"))},
		{"2009", "next", "text/html", `<meta http-equiv=refresh content="0; url=later">`}, {"2019", "later", "text/html", `<title>Later</title>`},
	} {
		block := fmt.Sprintf("HTTP/1.1 200 OK\r\nContent-Type: %s\r\n\r\n%s", r[2], r[3])
		fmt.Fprintf(&records, "WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: %s\r\nWARC-Date: %s-01-01T00:00:00Z\r\n", oldSite+r[1], r[0])
		fmt.Fprintf(&records, "Content-Length: %d\r\n\r\n%s\r\n\r\n", len(block), block)
	}
	warc := filepath.Join(t.TempDir(), "old.warc")
	if err := os.WriteFile(warc, []byte(records.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	c := &curator{viewerTab: openViewer(t, warc, oldSite)}
	c.want("document.title", "New")
	c.says("date", "1 Jan 2015")
	c.await(`earlier.click() ?? "pressed"`, "pressed")
	c.want("document.title", "Old")
	c.says("notes", "1 part is from another time, up to 3 years later")
	c.await(`notes.open = true`, "true")
	c.says("parts", oldSite+"a.png")
	c.checkLayout("banner")
	c.click("#never")
	c.says("absent", "not in the archive")
	c.checkLayout("absent")
	c.await(`history.back() ?? "back"`, "back")
	c.want("document.title", "Old")
	c.click("#next")
	c.says("jump", "10 years later than the page before it")
	c.await(`location.pathname`, "/web/20190101000000000/"+oldSite+"later")
	c.presses("Copal")
	c.sees("1 Jan 2019")
	c.checkLayout("pages")
}

func TestReplayBehindATLSProxy(t *testing.T) {
	copal, err := program()
	if err != nil {
		t.Fatal(err)
	}
	proxyTo := func(address string) *httptest.Server {
		proxy := httptest.NewTLSServer(httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: address}))
		t.Cleanup(proxy.Close)
		return proxy
	}
	own, replay, dir := "127.0.0.1:"+fixture.FreePort(t), "127.0.0.1:"+fixture.FreePort(t), t.TempDir()
	consoleURL, replayURL := proxyTo(own).URL, strings.Replace(proxyTo(replay).URL, "127.0.0.1", "localhost", 1)
	serve := func() (*exec.Cmd, string) {
		command := exec.Command(copal, "serve", "--data", dir, "--listen", own, "--replay-listen", replay, "--allow-private",
			"--url", consoleURL, "--replay-url", replayURL)
		server := fixture.Start(t, command)
		fixture.Await(t, "the server", func() bool { return strings.Contains(server.Output(), "Console: ") })
		_, link, _ := strings.Cut(server.Output(), "Console: ")
		return command, strings.Fields(link)[0]
	}
	first, link := serve()
	site := fixture.ServeTLS(t, fixture.Files{
		"/a": `<title>First</title><a id=b href=b>Second</a>`, "/b": `<title>Second</title><a id=a href=a>1</a><a id=c href=c>3</a>`,
	})
	c := &curator{&viewerTab{t, offlineChrome(t, consoleURL[len("https://"):], replayURL[len("https://"):])}, consoleURL, first}
	c.open(link)
	for _, path := range []string{"/b", "/a"} { // each is a collection of its own
		c.open(consoleURL)
		c.types("#url", site.URL(path)+"\r")
		c.sees("It shows in the readers' viewer")
	}
	c.presses("Replay")
	c.want("document.title", "First")

	if err := first.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	fixture.Await(t, "the server to end", func() bool { status, _ := fixture.Get("http://" + own); return status == 0 })
	serve()
	c.click("#b")
	c.want("document.title", "Second")
	c.click("#c")
	c.says("absent", "Capture it now")
	c.presses("Capture it now")
	c.await(`document.getElementById("url").value`, site.URL("/c"))

	c.open(replayURL + "/web/" + site.URL("/b"))
	c.want("document.title", "Second")
	replaying := c.viewerTab
	c.viewerTab = c.newTab()
	c.open(consoleURL)
	c.presses("Log out")
	c.sees("token")
	replaying.click("#a")
	replaying.says("trouble", "Your session has ended")
}
