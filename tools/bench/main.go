//go:build linux

// Bench times bin/copal in turn with its baselines, and checks that each run is complete. docs/performance.md has the method.
package main

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/copal-archive/copal/browser"
)

var (
	rounds = flag.Int("rounds", 5, "pairs of runs for each row; the long rows get half as many, and the short one three times")
	only   = flag.String("only", "", "the rows to run, by number, such as 14")
	soaks  = flag.Bool("soak", false, "watch the resources of long crawls instead")
	bare   = flag.Bool("bare", false, "load the given URLs in bare Chrome")

	siteURL  = flag.String("site", "", "crawl this site instead, beside wget; it must be served on loopback")
	siteTime = flag.Duration("site-time", 4*time.Minute, "after which a crawl of -site is stopped")

	copal  = must(filepath.Abs("bin/copal"))
	missed bool
)

// latency is that of the mixed sites.
const latency = 20 * time.Millisecond

func must[T any](value T, err error) T {
	if err != nil {
		fail(err)
	}
	return value
}

func fail(err error) {
	fmt.Fprintln(os.Stderr, "bench:", err)
	os.Exit(1)
}

func main() {
	flag.Parse()
	if *bare {
		must(0, loadBare(flag.Args()))
		return
	}
	must(0, unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0))
	if *soaks {
		soak()
		return
	}
	if *siteURL != "" {
		realSite(*siteURL)
		return
	}
	fmt.Print("| Work | Measured | Ratio | Target | |\n|---|---|---|---|---|\n")
	for i, run := range []func(){classicAndWget, browserAndBare, autoAndBrowser, coldStart, wholeCourse, tenTimesThePages} {
		if *only == "" || strings.Contains(*only, fmt.Sprint(i+1)) {
			run()
		}
	}
	if missed {
		os.Exit(3)
	}
}

func row(work, measured string, ratio float64, bound string, target float64) {
	verdict := "met"
	if bound == "at least" && ratio < target || bound == "at most" && ratio > target {
		verdict, missed = "missed", true
	}
	fmt.Printf("| %s | %s | %.2f | %s %g | %s |\n", work, measured, ratio, bound, target, verdict)
}

func crawlArgs(s *site, mode string) []string {
	return []string{"crawl", "--mode", mode, "--delay", "0", "--per-host", "16", "-o", "out", s.page(0)}
}

func crawl(s *site, mode string) func() cost {
	return func() cost { return measure(contains("out", s.wanted(0, s.pages)), copal, crawlArgs(s, mode)...) }
}

func (s *site) rate(c cost) float64 { return float64(s.pages) / c.wall }

func wall(c cost) float64 { return c.wall }

func classicAndWget() {
	s := site{pages: 3000}.start()
	defer s.Close()
	ours, theirs, ratio := alternate(*rounds, crawl(s, "classic"), func() cost {
		return measure(contains("site.warc.gz", s.wanted(0, s.pages)),
			"wget", "--no-proxy", "-q", "-r", "-l", "inf", "-p", "--delete-after", "--warc-file=site", s.page(0))
	}).of(s.rate)
	row("`crawl --mode classic`, 3,000 static pages", fmt.Sprintf("%.0f pages/s; wget %.0f", ours, theirs), ratio, "at least", 2)
}

func browserAndBare() {
	s := site{pages: 200, mixed: true, latency: latency}.start()
	defer s.Close()
	args := []string{"-bare"}
	for n := range s.pages {
		args = append(args, s.page(n))
	}
	noCheck := func(string) error { return nil }
	runs := alternate(*rounds, crawl(s, "browser"), func() cost { return measure(noCheck, must(os.Executable()), args...) })
	ours, theirs, ratio := runs.of(func(c cost) float64 { return 1000 * c.cpu / float64(s.pages) })
	busy, _, _ := runs.of(func(c cost) float64 { return c.cpu / c.wall })
	rate, _, _ := runs.of(s.rate)
	row("`crawl --mode browser`, 200 mixed pages",
		fmt.Sprintf("%.0f CPU-ms a page (%.1f pages/s, %.1f of %d cores); bare Chrome %.0f", ours, rate, busy, runtime.NumCPU(), theirs),
		ratio, "at most", 1.5)
}

func autoAndBrowser() {
	s := site{pages: 1000, mixed: true, latency: latency}.start()
	defer s.Close()
	auto, all, ratio := alternate((*rounds+1)/2, crawl(s, "auto"), crawl(s, "browser")).of(s.rate)
	row("`crawl`, 1,000 mixed pages", fmt.Sprintf("%.1f pages/s; `--mode browser` %.1f", auto, all), ratio, "at least", 3.5)
}

func coldStart() {
	const shell = 4
	s := site{pages: 10, mixed: true}.start()
	defer s.Close()
	ours, theirs, ratio := alternate(3**rounds, func() cost {
		return measure(contains("out/out.wacz", s.wanted(shell, shell+1)), copal, "capture", "-o", "out", s.page(shell))
	}, func() cost {
		hasScreenshot := func(dir string) error { _, err := os.Stat(dir + "/screenshot.png"); return err }
		chrome := must(browser.Find("chromium-headless-shell"))
		return measure(hasScreenshot, chrome, "--no-sandbox", "--no-proxy-server", "--screenshot", s.page(shell))
	}).of(wall)
	row("`capture` of one page, cold, with its WACZ",
		fmt.Sprintf("%.2f s; `chromium-headless-shell --screenshot` %.2f", ours, theirs), ratio, "at most", 2.5)
}

// wholeCourse needs the obstacle course, which is a program of its own.
func wholeCourse() {
	verdict := "`course` is not installed"
	if course, err := exec.LookPath("course"); err == nil {
		measure(func(dir string) error {
			lines := strings.Split(strings.TrimSpace(string(must(os.ReadFile(dir+"/log")))), "\n")
			verdict = lines[len(lines)-1]
			return nil
		}, course, "run", "--", copal, "capture", "--allow-private", "-o", "{out}", "{urls}")
	}
	fmt.Printf("| The whole course in one `capture` | %s | | | |\n", verdict)
}

func tenTimesThePages() {
	large, small := site{pages: 30_000}.start(), site{pages: 3000}.start()
	defer large.Close()
	defer small.Close()
	runs := alternate((*rounds+1)/2, crawl(large, "classic"), crawl(small, "classic"))
	long, short, ratio := runs.of(wall)
	row("30,000 static pages and 3,000: time", fmt.Sprintf("%.1f s; %.1f", long, short), ratio, "at most", 11)
	more, less, ratio := runs.of(func(c cost) float64 { return c.memory })
	row("The same: peak memory", fmt.Sprintf("%.0f MB; %.0f", more, less), ratio, "at most", 1.5)
}
