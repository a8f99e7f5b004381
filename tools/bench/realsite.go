//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// The exit statuses of a run that has come to its end, though some URL failed. Most real sites have such a URL.
const (
	copalIncomplete = 3
	wgetServerError = 8
	timedOut        = 124 // of timeout(1)
)

// A siteRun is one crawl of a real site.
type siteRun struct {
	cost
	pages, inBrowser, lacking int
}

// realSite crawls a site that the operator serves on loopback, with each program in turn. Links to other hosts are not followed.
func realSite(address string) {
	seed := must(weburl.Parse(address))
	if ip, err := netip.ParseAddr(seed.Host); seed.Host != "localhost" && (err != nil || !ip.IsLoopback()) {
		fail(errors.New("-site is crawled with no delay, so serve a copy on loopback and give a URL such as http://127.0.0.1:8000/"))
	}
	crawlArgs := []string{
		"crawl", "--delay", "0", "--per-host", "4", "--limit-time", siteTime.String(),
		"--block", notStartingWith(seed.Origin() + "/"), "-o", "out", seed.String(),
	}
	programs := []struct {
		name string
		run  func() siteRun
		runs []siteRun
	}{
		{name: "`crawl`", run: func() siteRun { return copalOnSite(crawlArgs) }},
		{name: "`crawl --mode classic`", run: func() siteRun { return copalOnSite(append(crawlArgs, "--mode", "classic")) }},
		{name: "wget", run: func() siteRun { return wgetOnSite(seed) }},
	}
	for range (*rounds + 1) / 2 {
		for i := range programs {
			programs[i].runs = append(programs[i].runs, programs[i].run())
		}
	}
	fmt.Printf("| %s | Pages | In the browser | Partial, blocked or failed | Seconds | CPU-seconds | Time, in times wget's |\n", seed)
	fmt.Print("|---|---|---|---|---|---|---|\n")
	baseline := medianRun(programs[len(programs)-1].runs)
	for _, program := range programs {
		run := medianRun(program.runs)
		seconds := fmt.Sprintf("%.1f", run.wall)
		if run.wall >= siteTime.Seconds() {
			seconds += ", stopped"
		}
		fmt.Printf("| %s | %d | %.0f%% | %d | %s | %.1f | %.2f |\n", program.name, run.pages,
			100*float64(run.inBrowser)/float64(run.pages), run.lacking, seconds, run.cpu, run.wall/baseline.wall)
	}
}

// medianRun returns a whole run, so that a row's figures belong together.
func medianRun(runs []siteRun) siteRun {
	slices.SortFunc(runs, func(a, b siteRun) int { return int(1000 * (a.wall - b.wall)) })
	return runs[len(runs)/2]
}

// notStartingWith returns a regular expression for the texts that differ from a prefix. RE2 has no lookahead.
func notStartingWith(prefix string) string {
	var differences []string
	for i := range prefix {
		differences = append(differences, fmt.Sprintf(`%s[^\x%02x]`, regexp.QuoteMeta(prefix[:i]), prefix[i]))
	}
	return "^(" + strings.Join(differences, "|") + ")"
}

func copalOnSite(args []string) (run siteRun) {
	run.cost = measureAllowing([]int{copalIncomplete}, func(dir string) error { return run.countPages(dir + "/out") }, copal, args...)
	return run
}

// wgetOnSite keeps to the seed's directory, as Copal's default scope does.
func wgetOnSite(seed *weburl.URL) (run siteRun) {
	count := func(dir string) error { return run.countPages(dir + "/site.warc.gz") }
	run.cost = measureAllowing([]int{wgetServerError, timedOut}, count, "timeout", "--foreground", fmt.Sprint(siteTime.Seconds()),
		"wget", "--no-proxy", "-q", "-r", "-l", "inf", "-p", "--no-parent", "--delete-after", "--warc-file=site", seed.String())
	return run
}

func (run *siteRun) countPages(path string) error {
	stored, err := archive.ReadAll(context.Background(), []string{path}, archive.ReadOptions{})
	if err != nil {
		return err
	}
	defer stored.Close()
	for page, err := range stored.Pages() {
		if err != nil {
			return err
		}
		if page.Outcome == archive.Skipped {
			continue
		}
		run.pages++
		if page.Route == "browser" {
			run.inBrowser++
		}
		if page.Outcome != archive.Complete && page.Outcome != "" { // wget's pages have none
			run.lacking++
		}
	}
	if run.pages == 0 {
		return errors.New("no page was captured: is the site running?")
	}
	return nil
}
