package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/copal-archive/copal/internal/fixture"
)

// A runningServer is `copal serve`, and a curator's way to it.
type runningServer struct {
	*invocation
	url, token string
}

func (u *user) serve(token string, more ...string) *runningServer {
	args := []string{"serve", "--data", "data", "--listen", "127.0.0.1:0", "--allow-private", "--json"}
	s := &runningServer{invocation: u.start(append(args, more...)...)}
	var printed struct{ URL string }
	fixture.Await(u.t, "the server", func() bool { return json.Unmarshal(s.stdout.Bytes(), &printed) == nil })
	s.url, s.token, _ = strings.Cut(printed.URL, "/login?token=")
	if (s.token == "") == (token == "") {
		u.t.Errorf("the server printed %s", printed.URL)
	}
	s.token += token
	return s
}

func (s *runningServer) open(method, path, body string) *http.Response {
	s.t.Helper()
	r, _ := http.NewRequestWithContext(s.t.Context(), method, s.url+"/api/v1"+path, strings.NewReader(body))
	r.Header.Set("Authorization", "Bearer "+s.token)
	resp, err := http.DefaultClient.Do(r)
	if err != nil || resp.StatusCode != http.StatusOK {
		s.t.Fatalf("%s %s: %v, %v", method, path, resp, err)
	}
	return resp
}

func (s *runningServer) text(path string) string {
	s.t.Helper()
	resp := s.open("GET", path, "")
	defer resp.Body.Close()
	body, _ := io.ReadAll(resp.Body)
	return string(body)
}

type servedJob struct {
	ID, State string
	Progress  struct{ Done int }
	QA        struct{ State string }
}

func (s *runningServer) job(method, path, body string) (j servedJob) {
	s.t.Helper()
	resp := s.open(method, path, body)
	defer resp.Body.Close()
	_ = json.NewDecoder(resp.Body).Decode(&j)
	return j
}

func TestJobsSurviveAKilledServer(t *testing.T) {
	u, site := newUser(t), chain(t, 3)
	site.Add(fixture.Files{"/1": hangOnce(`<a href=/2>Next</a>`), "/single": hangOnce("One page")})
	s := u.serve("")
	u.run(exitCouldNotRun, "serve", "--data", "data", "--listen", "127.0.0.1:0").says("another Copal is serving")
	crawl := s.job("POST", "/crawls", fmt.Sprintf(`{"seeds": [%q], "delay": "0s"}`, site.URL("/0")))
	single := s.job("POST", "/captures", fmt.Sprintf(`{"url": %q}`, site.URL("/single")))
	fixture.Await(t, "both jobs to be under way", func() bool { return site.Hits("/1")+site.Hits("/single") == 2 })
	if err := s.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	s.wait(-1)

	s = u.serve(s.token)
	fixture.Await(t, "both jobs to end", func() bool {
		crawl, single = s.job("GET", "/jobs/"+crawl.ID, ""), s.job("GET", "/jobs/"+single.ID, "")
		return crawl.State == "finished" && single.QA.State == "finished"
	})
	wantHits(t, site, 1, "/0", "/2")
	if crawl.Progress.Done != 3 {
		t.Errorf("the crawl: %+v", crawl)
	}
	s.drain(exitOK)
	u.run(exitOK, "check", "data/collections/"+crawl.ID, "data/collections/"+single.ID)
}

func TestTheServerUsesTheClustersWorkersAndAnS3Store(t *testing.T) {
	u, site := newUser(t), fixture.ServeTLS(t, fixture.Files{"/0": `<title>Amber</title><img src=a.png>`})
	url := fixture.RedisURL(fixture.StartRedis(t).Address)
	u.env = append(u.env, fixture.S3Env(fixture.StartS3(t))...)
	s, worker := u.serve("", "--redis", url, "--store", "s3://warcs/console"), u.worker(url)
	events := s.open("GET", "/events", "")
	defer events.Body.Close()
	s.job("POST", "/captures", fmt.Sprintf(`{"url": %q}`, site.URL("/0")))
	var j servedJob
	for lines := bufio.NewScanner(events.Body); j.QA.State != "finished" && lines.Scan(); {
		_ = json.Unmarshal([]byte(strings.TrimPrefix(lines.Text(), "data: ")), &j)
	}
	if pages := worker.drain(exitOK).pages(); len(pages) != 1 || j.QA.State != "finished" {
		t.Errorf("the worker took %+v, and the job is %+v", pages, j)
	}
	dir := "data/collections/" + j.ID
	if local := u.glob(dir + "/archive/*"); len(local) > 0 || !strings.Contains(s.text("/pages?q=amber"), site.URL("/0")) {
		t.Errorf("the page is not found, or the directory has %q", local)
	}
	if wacz := s.text("/jobs/" + j.ID + "/wacz"); !strings.Contains(wacz, "-worker.warc.gz") {
		t.Errorf("the WACZ's %d bytes do not have the worker's file", len(wacz))
	}

	if err := os.CopyFS(u.path("copy"), os.DirFS(u.path(dir))); err != nil {
		t.Fatal(err)
	}
	u.run(exitOK, "check", "copy")
	s.job("DELETE", "/jobs/"+j.ID, "")
	if u.start("check", "copy").Wait() == nil {
		t.Error("the deleted job's files are still in the store")
	}
	s.drain(exitOK)
}
