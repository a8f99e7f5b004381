package cluster

import (
	"math"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/copal-archive/copal/capture"
	"github.com/copal-archive/copal/internal/fixture"
)

// wantDeclined starts a worker, which must hand back the page that was sent without requesting it.
func (c *testCrawl) wantDeclined(site *fixture.Site, worker Config, reason string) {
	c.t.Helper()
	c.startWorker(worker)
	replies, _ := c.receive(1)
	if !strings.Contains(replies[0].Declined, reason) || site.Hits("/") > 0 {
		c.t.Errorf("declined with %q after %d requests, want %q", replies[0].Declined, site.Hits("/"), reason)
	}
}

func TestAWorkerWithAFullDiskDeclines(t *testing.T) {
	c, site := newTestCrawl(t), fixture.Serve(t, nil)
	c.send("1", site.URL("/"))
	c.wantDeclined(site, Config{MinFree: math.MaxInt64}, "--min-free")
}

func TestAWorkerWithNoProfileDeclinesALoggedInCrawl(t *testing.T) {
	c, site := newTestCrawl(t), fixture.Serve(t, nil)
	must(t, c.PublishConfig(t.Context(), CrawlConfig{Options: c.config.Options, LoggedIn: true}))
	c.send("1", site.URL("/"))
	c.wantDeclined(site, Config{}, "no --profile")
}

func TestATaskOfAnEarlierRunIsDeclined(t *testing.T) {
	c, site := newTestCrawl(t), fixture.Serve(t, nil)
	c.send("1", site.URL("/"))
	must(t, c.PublishConfig(t.Context(), c.config))
	c.wantDeclined(site, Config{}, errRunOver.Error())
}

func TestACrawlConfigHoldsNothingOfItsMachine(t *testing.T) {
	behavior := filepath.Join(t.TempDir(), "more.js")
	must(t, os.WriteFile(behavior, []byte("click()"), 0o600))
	options := capture.Options{Chrome: "theirs", Proxy: "http://user:secret@proxy.test", Profiles: []string{"theirs.json"}, Language: "nb"}
	options.Behaviors.Files = []string{behavior}
	config, err := NewCrawlConfig(options, nil)
	must(t, err)
	if o := config.Options; o.Chrome+o.Proxy != "" || len(o.Profiles)+len(o.Behaviors.Files) > 0 {
		t.Errorf("published: %+v", o)
	}

	got, err := config.workerOptions(capture.Options{Chrome: "ours", Profiles: []string{"ours.json"}}, t.TempDir())
	must(t, err)
	content, err := os.ReadFile(got.Behaviors.Files[0])
	must(t, err)
	if got.Chrome != "ours" || got.Profiles[0] != "ours.json" || got.Language != "nb" || string(content) != "click()" {
		t.Errorf("the worker has %+v, and the behavior %q", got, content)
	}
}

func TestACredentialHeaderIsNotPublished(t *testing.T) {
	for _, name := range []string{"Authorization", "Cookie"} {
		if _, err := NewCrawlConfig(capture.Options{Header: http.Header{name: {"secret"}}}, nil); err == nil {
			t.Errorf("%s was accepted", name)
		}
	}
}
