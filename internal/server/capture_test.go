package server

import (
	"fmt"
	"net/http"
	"net/netip"
	"strings"
	"testing"

	"github.com/copal-archive/copal/internal/fixture"
	"github.com/copal-archive/copal/internal/server/jobs"
)

func TestACapturesTabsAreSearchedAndItsWholePageIsShown(t *testing.T) {
	c := newClient(t, Config{AllowPrivate: true})
	site := fixture.Serve(t, fixture.Files{
		"/": `<html><button role=tab onclick="show('two')">Two</button><button role=tab onclick="show('three')">Three</button>
			<p id=panel>Amber</p><details><summary>More</summary>Dammar</details>
			<script>const show = async (name) => panel.textContent = await (await fetch(name + ".txt")).text()</script>`,
		"/two.txt": "Succinite", "/three.txt": "Kauri",
	})
	j := c.finish("POST /captures", fmt.Sprintf(`{"url": %q, "full_page": true}`, site.URL("/")))
	for _, word := range []string{"amber", "succinite", "kauri", "dammar"} {
		if c.readerFinds("q="+word) != 1 {
			t.Errorf("%s is not found", word)
		}
	}
	c.want(http.StatusOK, `<img src="/api/v1/pages/1/pictures/fullPage"`, "GET /jobs/"+j.ID, c.curator, "")
	c.api("GET /pages/1/pictures/fullPage", "")

	c.api("POST /jobs/"+j.ID+"/qa", "")
	screen := c.want(http.StatusOK, "", "GET /jobs/"+j.ID, c.curator, "").Body.String()
	if j = decode[jobs.Job](c.api("GET /jobs/"+j.ID, "")); j.IsChecking() && !strings.Contains(screen, "Stop QA") {
		t.Error("the job does not say that QA is running")
	}
	c.await(j.ID, "QA's end", idle)
	c.want(http.StatusOK, site.Address(), "GET /api/v1/jobs/"+j.ID+"/qa-report/report.html", c.curator, "")
}

func TestACaptureThatGetsNoPageOffersNoReplayAndLosesNoVersion(t *testing.T) {
	c := newClient(t, Config{AllowPrivate: true})
	site := fixture.Serve(t, fixture.Files{"/shut": failWith(http.StatusForbidden), "/": "<html>Amber"})
	for url, sentence := range map[string]string{
		site.URL("/shut"): "Ask the site&#39;s owner", "http://127.0.0.1:" + fixture.FreePort(t): "The server was down",
	} {
		j := c.finish("POST /captures", fmt.Sprintf(`{"url": %q}`, url))
		screen := c.want(http.StatusOK, sentence, "GET /jobs/"+j.ID, c.curator, "").Body.String()
		if strings.Contains(screen, "Replay") || strings.Contains(screen, "Download") || strings.Count(screen, "refused the connection") > 1 {
			t.Errorf("the screen of %s is %s", url, screen)
		}
	}
	j := c.finish("POST /captures", fmt.Sprintf(`{"url": %q}`, site.URL("/")))
	good := c.pages("collection=" + j.ID).Items[0]
	site.Add(fixture.Files{"/": failWith(http.StatusBadGateway)})
	c.finish("POST /jobs/"+j.ID+"/resume", "")
	c.want(http.StatusOK, fmt.Sprintf(`href="/pages/%d"`, good.ID), "GET /jobs/"+j.ID, c.curator, "")
}

func TestNoPageReachesTheConsolesOwnPorts(t *testing.T) {
	own := fixture.Serve(t, fixture.Files{"/": "The console"})
	c := newClient(t, Config{AllowPrivate: true, Listeners: []netip.AddrPort{netip.MustParseAddrPort(own.Address())}})
	site := fixture.Serve(t, fixture.Files{"/": fmt.Sprintf("<html><img src=%s>", own.URL("/a.png"))})
	c.finish("POST /captures", fmt.Sprintf(`{"url": %q}`, site.URL("/")))
	if len(own.Requests()) > 0 || site.Hits("/") == 0 {
		t.Errorf("the console had %v", own.Requests())
	}
}

func TestLoggingInLeadsToThePageThatWasAskedFor(t *testing.T) {
	c := newClient(t, Config{})
	c.want(http.StatusUnauthorized, `name="next" value="/pages?q=amber"`, "GET /pages?q=amber", "", "")
	for next, want := range map[string]string{
		"/pages%3Fq%3Damber": "/pages?q=amber", "//other.example": "/", `/\other.example`: "/", "https://other.example": "/", "": "/",
		`/a/../\other.example`: "/",
	} {
		form := "token=" + c.reader + "&next=" + next
		w := c.want(http.StatusSeeOther, "", "POST /login", "", form, "Content-Type", "application/x-www-form-urlencoded")
		if got := w.Header().Get("Location"); got != want {
			t.Errorf("%s leads to %s", next, got)
		}
	}
}
