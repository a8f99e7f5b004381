package main

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/copal-archive/copal/internal/fixture"
)

func TestKilledCrawlLeavesNothingRunningAndIsRepaired(t *testing.T) {
	u := newUser(t)
	site, run := stuckCrawl(u)
	children := fixture.Descendants(run.Process.Pid)
	wantText(t, fmt.Sprint(children), "chrom", "redis")
	if err := run.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	run.wait(-1)
	fixture.Await(t, "Chrome and Redis to end", func() bool { return len(fixture.Survivors(children)) == 0 })

	unfinished := u.glob("out/archive/*.open")
	if left, _ := os.ReadDir(u.tmp); len(unfinished) != 1 || len(left) == 0 {
		t.Fatalf("the kill left %q and %v, so there is nothing to repair", unfinished, left)
	}
	torn := filepath.Join("out", "archive", filepath.Base(unfinished[0]))
	u.write(torn, u.read(torn)+u.read(torn)[:40]) // as if it had come in the middle of a record
	wantResumed(u, site, run)
	if unfinished := u.glob("out/archive/*.open"); len(unfinished) > 0 {
		t.Errorf("still unfinished: %q", unfinished)
	}
}

func TestPageIsRetriedWhenChromeFails(t *testing.T) {
	t.Parallel()
	for name, signal := range map[string]syscall.Signal{"crashed": syscall.SIGKILL, "frozen": syscall.SIGSTOP} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			site := fixture.Serve(t, fixture.Files{"/": `<script src=/stuck.js></script>`, "/stuck.js": hangOnce(`new Image().src = "/seen.png"`)})
			run := u.start("capture", site.URL("/"), "-o", "out", "--json", "--response-timeout", "10m")
			fixture.Await(t, "the page", func() bool { return site.Hits("/stuck.js") > 0 })
			for _, child := range fixture.Descendants(run.Process.Pid) {
				if child.Name != "sh" { // the reaper of Chrome's group
					_ = syscall.Kill(child.ID, signal)
				}
			}
			page := run.wait(exitOK).pages()[0]
			if len(page.Problems) > 0 {
				t.Errorf("the first try left its mark: %+v", page.Problems)
			}
			wantText(t, strings.Join(page.Notes, "\n"), "loaded twice")
			fixture.Open(t, u.path("out")).WantWhole(t, site.URL("/seen.png"), "urn:view:"+site.URL("/"))
		})
	}
}

func TestLargeDownloadTakesLittleMemory(t *testing.T) {
	u := newUser(t)
	const size, limit = 400_000_000, 150_000_000
	site := fixture.Serve(t, fixture.Files{
		"/": `<body><script>Object.assign(document.createElement("a"), {href: "/lar" + "ge", download: ""}).click()</script>`,
		"/large": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Disposition", "attachment")
			_, _ = io.CopyN(w, rand.NewChaCha8([32]byte{}), size)
		},
	})
	run := u.start("capture", site.URL("/"), "-o", "out")
	var peak int64
	for running := true; running; time.Sleep(20 * time.Millisecond) { // the peak that wait reports would include Chrome's
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", run.Process.Pid))
		var kilobytes string
		_, kilobytes, running = strings.Cut(string(status), "VmHWM:")
		_, _ = fmt.Sscan(kilobytes, &peak)
	}
	run.wait(exitOK)
	t.Logf("Copal's memory peaked at %d MB", peak*1024/1e6)
	if peak == 0 || peak*1024 > limit {
		t.Errorf("that is not within %d MB", limit/1_000_000)
	}
	entries := fixture.Open(t, u.path("out")).Entries(site.URL("/large"))
	if len(entries) != 1 || entries[0].Truncated != "" || entries[0].Length < size {
		t.Errorf("the download is recorded as %+v", entries)
	}
}

func TestTheConsolesCapturesStartNoRedisAndShareOneChrome(t *testing.T) {
	u, site := newUser(t), fixture.Serve(t, fixture.Files{"/": "<html>Amber"})
	s := u.serve("", "--workers", "2") // which, with the tabs for single pages, fit in one Chrome
	var ids []string
	for n := range 6 {
		ids = append(ids, s.job("POST", "/captures", fmt.Sprintf(`{"url": "%s?%d"}`, site.URL("/"), n)).ID)
	}
	browsers := map[string]bool{}
	fixture.Await(t, "all to be verified", func() bool {
		for _, child := range fixture.Descendants(s.Process.Pid) {
			if strings.Contains(child.Name, "redis") {
				t.Fatalf("the server has started %v", child)
			}
			arguments, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", child.ID))
			if _, profile, found := strings.Cut(string(arguments), "--user-data-dir="); found {
				browsers[strings.FieldsFunc(profile, func(r rune) bool { return r <= ' ' })[0]] = true
			}
		}
		return !slices.ContainsFunc(ids, func(id string) bool { return s.job("GET", "/jobs/"+id, "").QA.State != "finished" })
	})
	if len(browsers) != 1 {
		t.Errorf("Chrome ran with the profiles %v", browsers)
	}
	s.drain(exitOK)
}
