package server

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/copal-archive/copal/internal/fixture"
	"github.com/copal-archive/copal/internal/server/access"
	"github.com/copal-archive/copal/internal/server/auth"
	"github.com/copal-archive/copal/internal/server/database"
	"github.com/copal-archive/copal/internal/server/jobs"
	"github.com/copal-archive/copal/internal/server/replay"
	"github.com/copal-archive/copal/internal/server/search"
)

func (c *client) crawl(seed, mode string) jobs.Job {
	c.t.Helper()
	return c.finish("POST /crawls", fmt.Sprintf(`{"seeds": [%q], "delay": "0s", "mode": %q}`, seed, mode))
}

// replays asks the replay origin with the reader's token.
func (c *client) replays(target string, status int) string {
	c.t.Helper()
	w := send(c.server.Replay, "GET "+target, c.reader, "")
	if w.Code != status {
		c.t.Errorf("%s: got %d, want %d: %.300s", target, w.Code, status, w.Body)
	}
	return w.Body.String()
}

func TestAllCollectionsAreOneArchive(t *testing.T) {
	c := newClient(t, Config{AllowPrivate: true})
	site := fixture.Serve(t, fixture.Files{"/a/": "First", "/b/": "Other"})
	c.crawl(site.URL("/a/"), "classic")
	first := c.pages("").Items[0].Time.Format("20060102150405.000")
	site.Add(fixture.Files{"/a/": "Second"})
	c.crawl(site.URL("/a/"), "classic")
	c.crawl(site.URL("/b/"), "classic")
	atFirst := "/web/" + strings.Replace(first, ".", "", 1) + "id_/"
	for target, want := range map[string]string{
		atFirst + site.URL("/a/"): "First", "/web/2999id_/" + site.URL("/a/"): "Second", atFirst + site.URL("/b/?utm_source=a"): "Other",
	} {
		if body := c.replays(target, http.StatusOK); !strings.Contains(body, want) {
			t.Errorf("%s gives %q, want %q", target, body, want)
		}
	}
	if lines := c.replays("/web/cdx?filter=status:200&url="+site.URL("/*"), http.StatusOK); strings.Count(lines, "\n") != 3 {
		t.Errorf("the index has\n%s", lines)
	}
}

func TestAWithheldAddressReachesNoReader(t *testing.T) {
	c := newClient(t, Config{AllowPrivate: true})
	site := fixture.Serve(t, fixture.Files{
		"/": `<a href=private/a?utm_source=home>1</a><a href=short>2</a><img src=private/face.png>`, "/short": fixture.Redirect("/private/b"),
		"/private/a": "Secret one", "/private/b": "Secret two", "/private/face.png": fixture.PNG("face"),
	})
	c.crawl(site.URL("/"), "browser")
	alone := c.crawl(site.URL("/private/b"), "classic")
	home, secret := c.pages("url=" + site.URL("/")).Items[0].ID, c.pages("q=secret").Items[0].ID
	seen := func() (ways []string) {
		for _, target := range []string{
			"/web/2999id_/" + site.URL("/private/a"), "/web/2999id_/" + site.URL("/private/face.png"), "/web/2999/" + site.URL("/private/b"),
			"/web/timemap/link/" + site.URL("/private/b"),
		} {
			if send(c.server.Replay, "GET "+target, c.reader, "").Code == http.StatusOK {
				ways = append(ways, target)
			}
		}
		for _, path := range []string{
			fmt.Sprint("/pages/", secret), fmt.Sprint("/pages/", secret, "/replay"), fmt.Sprint("/pages/", home, "/pictures/view"),
			"/collections/" + alone.ID,
		} {
			if send(c.server.Console, "GET /api/v1"+path, c.reader, "").Code == http.StatusOK {
				ways = append(ways, path)
			}
		}
		for _, text := range []string{
			c.replays("/web/cdx?url="+site.URL("/*"), http.StatusOK),
			c.want(200, "", fmt.Sprint("GET /api/v1/pages/", home), c.reader, "").Body.String(),
		} {
			if strings.Contains(text, "/private/face") {
				ways = append(ways, text)
			}
		}
		for _, page := range decode[database.List[search.Page]](c.want(200, "", "GET /api/v1/pages?q=secret", c.reader, "")).Items {
			ways = append(ways, page.URL)
		}
		return ways
	}
	open := len(seen())
	rule := decode[access.Rule](c.api("POST /withheld", fmt.Sprintf(`{"url": %q, "reason": "A court order"}`, site.URL("/Private/*"))))
	c.restart()
	if ways := seen(); open < 13 || len(ways) > 0 {
		t.Errorf("of %d ways to it, these are open: %q", open, ways)
	}
	if len(c.pages("q=secret").Items) < 3 {
		t.Error("a curator does not find it")
	}
	c.replays("/web/2999id_/"+site.URL("/"), http.StatusOK)
	c.api("DELETE /withheld/"+rule.ID, "")
	c.want(http.StatusOK, "A court order", "GET /withheld", c.curator, "")
	if ways := seen(); len(ways) != open {
		t.Errorf("once it is lifted, only these are open: %q", ways)
	}
}

func TestAnEmbargoEndsOnItsDay(t *testing.T) {
	c := newClient(t, Config{AllowPrivate: true})
	site := fixture.Serve(t, fixture.Files{"/a": `<a href=ab>Next</a>`, "/ab": "Another"})
	c.crawl(site.URL("/a"), "classic")
	withhold := func(until string) string {
		return fmt.Sprintf(`{"url": %q, "reason": "A thesis", "until": %q}`, site.URL("/a"), until)
	}
	c.want(http.StatusBadRequest, "a day to come", "POST /api/v1/withheld", c.curator, withhold("2001-01-01"))
	c.want(http.StatusBadRequest, "Give a reason", "POST /api/v1/withheld", c.curator, `{"url": "a.test", "reason": " "}`)
	c.api("POST /withheld", withhold(time.Now().AddDate(0, 0, 2).Format(time.DateOnly)))
	c.replays("/web/2999id_/"+site.URL("/a"), http.StatusNotFound)
	c.replays("/web/2999id_/"+site.URL("/ab"), http.StatusOK)
	if _, err := c.server.db.ExecContext(t.Context(), "UPDATE withheld SET until = until - 3*24*3600"); err != nil {
		t.Fatal(err)
	}
	c.restart()
	c.replays("/web/2999id_/"+site.URL("/a"), http.StatusOK)
}

func TestReplayOutlivesARestartAndEndsWithItsLogin(t *testing.T) {
	c := newClient(t, Config{AllowPrivate: true})
	c.crawl(fixture.Serve(t, fixture.Files{"/": "Home"}).URL("/"), "classic")
	cookiesOf := func(header http.Header) string {
		var pairs []string
		for _, cookie := range header.Values("Set-Cookie") {
			pairs = append(pairs, strings.Split(cookie, ";")[0])
		}
		return strings.Join(pairs, "; ")
	}
	logIn := func() (console, ticket string) {
		console = cookiesOf(c.want(http.StatusSeeOther, "", "GET /login?token="+c.reader, "", "").Header())
		link := decode[replay.Link](c.want(http.StatusOK, "", "GET /api/v1/pages/1/replay", "", "", "Cookie", console)).URL
		return console, cookiesOf(send(c.server.Replay, "GET "+strings.Split(link, "#")[0], "", "").Header())
	}
	console, leaving := logIn()
	_, staying := logIn()
	c.restart()
	c.want(http.StatusSeeOther, "", "POST /logout", "", "", "Cookie", console)
	for ticket, want := range map[string]int{
		leaving: http.StatusUnauthorized, staying: http.StatusOK, staying + "0": http.StatusUnauthorized,
	} {
		if w := send(c.server.Replay, "GET /", "", "", "Cookie", ticket); w.Code != want {
			t.Errorf("%s gets %d, want %d", ticket, w.Code, want)
		}
	}
}

// The first release wrote testdata/v1: a crawl of three pages, a single page with its QA, and the tokens of a curator and a reader.
func TestADirectoryOfTheFirstReleaseIsUpgraded(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/v1")); err != nil {
		t.Fatal(err)
	}
	c := newClient(t, Config{Dir: dir})
	secret, err := os.ReadFile("testdata/v1-reader.txt")
	if err != nil {
		t.Fatal(err)
	}
	c.reader = strings.TrimSpace(string(secret))
	fixture.Await(t, "the records to be listed", func() bool {
		return strings.Count(c.replays("/web/cdx?url=127.0.0.1:8/*&filter=mime:html&filter=status:200", http.StatusOK), "\n") == 4
	})
	if body := c.replays("/web/2020id_/http://127.0.0.1:8/moth.html", http.StatusOK); !strings.Contains(body, "A moth") {
		t.Errorf("the page is %q", body)
	}
	all := decode[database.List[jobs.Job]](c.api("GET /jobs", "")).Items
	tokens := decode[database.List[auth.Token]](c.api("GET /tokens", "")).Items
	if len(all) != 2 || len(tokens) != 2+2 || len(c.pages("").Items) != 4 || len(c.pages("q=moth").Items) != 2 {
		t.Errorf("there are %d jobs, %d tokens and the pages %+v", len(all), len(tokens), c.pages("").Items)
	}
	for _, j := range all {
		c.want(http.StatusOK, "127.0.0.1:8", "GET /jobs/"+j.ID, c.curator, "")
	}
}
