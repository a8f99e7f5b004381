package server

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/copal-archive/copal/internal/fixture"
	"github.com/copal-archive/copal/internal/server/auth"
	"github.com/copal-archive/copal/internal/server/database"
	"github.com/copal-archive/copal/internal/server/endpoint"
	"github.com/copal-archive/copal/internal/server/jobs"
	"github.com/copal-archive/copal/internal/server/replay"
	"github.com/copal-archive/copal/internal/server/search"
)

// A client calls a server's handlers directly.
type client struct {
	t               *testing.T
	server          *Server
	config          Config
	curator, reader string
}

func (c *client) restart() {
	c.t.Helper()
	err := c.server.Close()
	if err == nil {
		c.server, err = Open(c.t.Context(), c.config)
	}
	if err != nil {
		c.t.Fatal(err)
	}
}

func newClient(t *testing.T, cfg Config) *client {
	t.Parallel()
	cfg.Dir = cmp.Or(cfg.Dir, t.TempDir())
	cfg.ConsoleURL = &url.URL{Scheme: "http", Host: "localhost:1"}
	cfg.ReplayURL = &url.URL{Scheme: "http", Host: "localhost:2"}
	s, err := Open(t.Context(), cfg)
	if err != nil {
		t.Fatal(err)
	}
	first, err := s.Tokens.Create(t.Context(), auth.TokenRequest{Name: "First", Role: auth.Curator})
	if err != nil {
		t.Fatal(err)
	}
	c := &client{t: t, curator: first.Secret, server: s, config: cfg}
	t.Cleanup(func() { _ = c.server.Close() })
	c.reader = decode[auth.Token](c.api("POST /tokens", `{"name": "Second", "role": "reader"}`)).Secret
	return c
}

func send(handler http.Handler, request, token, body string, headers ...string) *httptest.ResponseRecorder {
	method, target, _ := strings.Cut(request, " ")
	w, r := httptest.NewRecorder(), httptest.NewRequest(method, target, strings.NewReader(body))
	r.Host = "localhost"
	if token != "" {
		r.Header.Set("Authorization", "Bearer "+token)
	}
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	r.Host = cmp.Or(r.Header.Get("Host"), r.Host)
	handler.ServeHTTP(w, r)
	return w
}

// want makes a request, whose response must have this status and text.
func (c *client) want(status int, text, request, token, body string, headers ...string) *httptest.ResponseRecorder {
	c.t.Helper()
	w := send(c.server.Console, request, token, body, headers...)
	if w.Code != status || !strings.Contains(w.Body.String(), text) {
		c.t.Errorf("%s: got %d, %.1000s\nwant %d, %s", request, w.Code, w.Body, status, text)
	}
	return w
}

func (c *client) api(request, body string) *httptest.ResponseRecorder {
	c.t.Helper()
	return c.want(http.StatusOK, "", strings.Replace(request, " ", " "+endpoint.APIRoot, 1), c.curator, body)
}

func decode[T any](w *httptest.ResponseRecorder) (value T) {
	_ = json.Unmarshal(w.Body.Bytes(), &value) // want has said what is wrong
	return value
}

func (c *client) await(id, what string, done func(jobs.Job) bool) (j jobs.Job) {
	c.t.Helper()
	fixture.Await(c.t, what, func() bool {
		j = decode[jobs.Job](c.api("GET /jobs/"+id, ""))
		return done(j)
	})
	return j
}

func idle(j jobs.Job) bool { return !j.Busy() && j.Live == nil }

func (c *client) finish(request, body string) jobs.Job {
	c.t.Helper()
	return c.await(decode[jobs.Job](c.api(request, body)).ID, "the job's end", idle)
}

func (c *client) pages(query string) database.List[search.Page] {
	c.t.Helper()
	return decode[database.List[search.Page]](c.api("GET /pages?"+query, ""))
}

func TestEveryRouteNeedsATokenAndChangesNeedACurator(t *testing.T) {
	c := newClient(t, Config{})
	readable := regexp.MustCompile(`^GET (/api/v1)?/(|pages.*|collections.*|openapi.json)$|^POST /logout$`)
	for _, r := range append(c.server.routes, auth.Route{Method: "GET", Path: "/pages/unknown/route"}) {
		request := r.Method + " " + strings.NewReplacer("{$}", "", "{id}", "1", "{kind}", "view").Replace(r.Path)
		c.want(http.StatusUnauthorized, "oken", request, "", "")
		c.want(http.StatusUnauthorized, "oken", request, "guess", "")
		if r.Path != "/login" && !readable.MatchString(request) {
			c.want(http.StatusForbidden, "only search and replay", request, c.reader, "")
		}
	}
	for _, path := range []string{
		"/", "/enter/key", "/enter/key?ticket=" + c.reader, "/view/key/", "/web/cdx?url=a.test", "/web/2020/a.test", "/web/2020id_/a.test",
		"/web/a.test", "/web/timemap/link/a.test", "/copal/record?url=a.test", "/copal/about?url=a.test",
	} {
		if w := send(c.server.Replay, "GET "+path, "guess", "", "Cookie", "copal-token1="+c.curator); w.Code != http.StatusUnauthorized {
			t.Errorf("replay responds to %s with %d", path, w.Code)
		}
	}
}

func TestADatabaseErrorIsNotReportedAsABadToken(t *testing.T) {
	c := newClient(t, Config{AllowPrivate: true})
	site := fixture.Serve(t, fixture.Files{"/": "Home"})
	c.finish("POST /crawls", fmt.Sprintf(`{"seeds": [%q], "delay": "0s", "mode": "classic"}`, site.URL("/")))
	link, _, _ := strings.Cut(decode[replay.Link](c.api("GET /pages/1/replay", "")).URL, "#")
	entered := send(c.server.Replay, "GET "+link, "", "").Header()

	if _, err := c.server.db.ExecContext(t.Context(), "DROP TABLE tokens"); err != nil {
		t.Fatal(err)
	}
	for _, request := range []string{"GET /api/v1/jobs", "GET /pages", "GET /unknown"} {
		c.want(http.StatusInternalServerError, "went wrong on the server", request, c.curator, "")
	}
	c.want(http.StatusInternalServerError, "went wrong on the server", "GET /login?token="+c.curator, "", "")
	for _, target := range []string{link, entered.Get("Location")} {
		if w := send(c.server.Replay, "GET "+target, "", "", "Cookie", entered.Get("Set-Cookie")); w.Code != http.StatusInternalServerError {
			t.Errorf("replay responds to %s with %d", target, w.Code)
		}
	}
}

func TestRequestsFromOtherSitesAreRefused(t *testing.T) {
	c := newClient(t, Config{})
	cookie := c.want(http.StatusSeeOther, "", "GET /login?token="+c.curator, "", "").Header().Get("Set-Cookie")
	c.want(http.StatusOK, "Capture a page", "GET /", "", "", "Cookie", cookie)
	const request, body = "POST /api/v1/tokens", `{"name": "Thief", "role": "curator"}`
	c.want(http.StatusForbidden, "Another site", request, "", body, "Cookie", cookie, "Sec-Fetch-Site", "same-site") // as replay is
	c.want(http.StatusForbidden, "Another site", request, "", body, "Cookie", cookie, "Origin", "http://localhost:2")
	c.want(http.StatusMisdirectedRequest, "", request, c.curator, body, "Host", "rebound.example")
	c.want(http.StatusRequestEntityTooLarge, "1 MiB", request, c.curator, `{"name": "`+strings.Repeat("x", endpoint.MaxBody))
}

func TestAWebUserCannotReachIntoTheServer(t *testing.T) {
	c, site := newClient(t, Config{}), fixture.Serve(t, fixture.Files{"/": "Inside"})
	for _, line := range []string{
		"file: /etc/passwd", "output: /tmp/x", "chrome: /bin/sh", "behavior-file: a.js", "profile: me.json", "allow-private: true",
		"proxy: http://a", "redis: redis://a", "store: /tmp", "dedupe-from: ..", "forms: {url: a.example, terms-file: /etc/passwd}",
	} {
		body, _ := json.Marshal(jobs.CrawlRequest{JobFile: "seeds: " + site.URL("/") + "\n" + line})
		c.want(http.StatusBadRequest, "job file:2:", "POST /api/v1/crawls", c.curator, string(body))
	}
	c.want(http.StatusBadRequest, "web page", "POST /api/v1/captures", c.curator, `{"url": "file:///etc/passwd"}`)
	c.finish("POST /captures", fmt.Sprintf(`{"url": %q}`, site.URL("/")))
	j := c.finish("POST /crawls", fmt.Sprintf(`{"seeds": [%q], "delay": "0s"}`, site.URL("/")))
	c.want(http.StatusNotFound, "", "GET /api/v1/jobs/"+j.ID+"/qa/a-..%2f..%2f..%2fcopal.db", c.curator, "")
	pages := c.pages("lacking=true").Items
	if len(site.Requests()) > 0 || len(pages) != 2 || !strings.Contains(pages[0].Reason, "private address") {
		t.Errorf("the site had %v, and the pages are %+v", site.Requests(), pages)
	}
}

func TestSearchVersionsAndReplay(t *testing.T) {
	c := newClient(t, Config{AllowPrivate: true})
	const hostile = `<img src=x onerror=alert(1)>`
	site := fixture.Serve(t, fixture.Files{
		"/":    `<title>` + hostile + `</title><a href=a/1>1</a><a href=a/2>2</a><a href='b?"><b>'>3</a>`,
		"/a/1": "Crème brûlée", "/a/2": "<meta charset=utf-8>Plain creme 図書館の本", "/b": "Bread",
	})
	crawl := fmt.Sprintf(`{"name": %q, "seeds": [%q], "delay": "0s", "mode": "classic"}`, hostile, site.URL("/"))
	first, second := c.finish("POST /crawls", crawl), c.finish("POST /crawls", crawl)
	for query, want := range map[string]int{
		"": 8, "q=creme": 4, "q=図書館": 2, "q=館図": 0, "q=CREME+brulee&collection=" + first.ID: 1,
		`q="creme+plain"`: 0, `q=creme"+OR+(*`: 0, "q=%00": 0,
		"q=" + site.Address() + "/a/": 4, "url=" + site.URL("/b"): 0, "url=" + site.URL("/a/1"): 2, "collection=" + second.ID: 4,
	} {
		got := 0
		for part := c.pages(query + "&limit=3"); ; part = c.pages(query + "&limit=3&after=" + part.Next) {
			got += len(part.Items)
			if part.Next == "" {
				break
			}
		}
		if got != want {
			t.Errorf("%s finds %d pages, want %d", query, got, want)
		}
	}
	page := fmt.Sprint("/pages/", c.pages("url=" + site.URL("/")).Items[0].ID)
	firstJob := "/jobs/" + first.ID
	for _, path := range []string{"/", "/collections", "/pages?q=" + url.QueryEscape(hostile), page, firstJob, firstJob + "/qa"} {
		if body := c.want(http.StatusOK, "&lt;img src=x", "GET "+path, c.curator, "").Body.String(); strings.Contains(body, hostile) {
			t.Errorf("%s has the title as markup", path)
		}
	}

	to := decode[replay.Link](c.want(http.StatusOK, "http://localhost:2/", "GET "+endpoint.APIRoot+page+"/replay", c.reader, ""))
	entered := send(c.server.Replay, "GET "+strings.Split(to.URL, "#")[0], "", "").Header()
	viewer := func() int {
		return send(c.server.Replay, "GET "+entered.Get("Location"), "", "", "Cookie", entered.Get("Set-Cookie")).Code
	}
	before := viewer()
	tokens := decode[database.List[auth.Token]](c.api("GET /tokens", "")).Items
	c.api("DELETE /tokens/"+tokens[0].ID, "")
	if after := viewer(); before != http.StatusOK || after != http.StatusUnauthorized {
		t.Errorf("replay responds with %d, and %d once the token is revoked", before, after)
	}
	c.want(http.StatusConflict, "last curator", "DELETE /api/v1/tokens/"+tokens[1].ID, c.curator, "")
}

func TestACrawlIsChangedAndRepeated(t *testing.T) {
	c := newClient(t, Config{AllowPrivate: true})
	site := fixture.Serve(t, fixture.Files{
		"/extra": "More",
		"/in/":   fixture.Prose() + `<a href=day?1>Day</a>`,
		"/in/day": func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprintf(w, `<html>No events. <a href=?%s1>Next</a>`, r.URL.RawQuery)
		},
	})
	j := c.finish("POST /crawls", fmt.Sprintf(`{"seeds": [%q], "delay": "0s", "mode": "classic"}`, site.URL("/in/")))
	job := "/jobs/" + j.ID
	cut := site.Hits("/in/day")
	trap, _ := json.Marshal([]string{decode[database.List[jobs.Trap]](c.api("GET "+job+"/traps", "")).Items[0].Regexp})

	c.api("PATCH "+job, fmt.Sprintf(`{"not_trap": %s}`, trap))
	fixture.Await(t, "the trap to be crawled", func() bool { return site.Hits("/in/day") > cut+10 })
	c.want(http.StatusConflict, "Pause it", "POST "+endpoint.APIRoot+job+"/qa", c.curator, "")
	if j = c.finish("POST "+job+"/pause", ""); j.State != jobs.Paused || j.Progress.Done != 1+site.Hits("/in/day") {
		t.Errorf("after %d days: %+v", site.Hits("/in/day"), j)
	}
	c.want(http.StatusBadRequest, "missing closing", "PATCH "+endpoint.APIRoot+job, c.curator, `{"exclude": ["("]}`)
	c.api("POST "+job+"/resume", "")
	c.api("PATCH "+job, fmt.Sprintf(`{"exclude": %s, "seeds": [%q], "every": "1s"}`, trap, site.URL("/extra")))
	fixture.Await(t, "two more crawls", func() bool { return site.Hits("/extra") >= 3 })
	if j = c.finish("POST "+job+"/stop", ""); j.Every != "" || !j.NextRun.IsZero() {
		t.Errorf("after the stop: %+v", j)
	}
}

func TestTheDescriptionHasEveryOperation(t *testing.T) {
	c := newClient(t, Config{})
	described := decode[struct {
		Paths map[string]map[string]json.RawMessage
	}](c.api("GET /openapi.json", ""))
	for _, o := range c.server.routes {
		if !strings.HasPrefix(o.Path, endpoint.APIRoot) {
			continue
		}
		text := string(described.Paths[strings.TrimPrefix(o.Path, endpoint.APIRoot)][strings.ToLower(o.Method)])
		if !strings.Contains(text, `"summary":`) || strings.Count(text, `"in":"path"`) != strings.Count(o.Path, "{") {
			t.Errorf("%s %s is described as %s", o.Method, o.Path, text)
		}
	}
	c.want(http.StatusBadRequest, "openapi.json", "POST /api/v1/captures", c.curator, `{"address": 1}`)
	c.want(http.StatusBadRequest, "integer", "GET /api/v1/pages?limit=many", c.curator, "")
}
