package main

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/term"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/report"
)

// An output is what a command prints: progress on standard error, and results on standard output if they are wanted.
type output struct {
	json      bool
	log       *slog.Logger
	logAsJSON bool // messages go through the log, for a program to read

	badSeeds int
	doubtful *report.Doubtful // of the pages that were shown

	mu     sync.Mutex
	status string // the last line on a terminal, which is redrawn
}

func newOutput(asJSON, verbose, logJSON bool) *output {
	o := &output{json: asJSON, logAsJSON: logJSON, doubtful: report.NewDoubtful()}
	options := &slog.HandlerOptions{Level: slog.LevelWarn}
	if verbose {
		options.Level = slog.LevelDebug
	} else if logJSON {
		options.Level = slog.LevelInfo
	}
	o.log = slog.New(slog.NewTextHandler(o, options))
	if logJSON {
		o.log = slog.New(slog.NewJSONHandler(o, options))
	}
	return o
}

func (o *output) badSeed(err error) {
	o.badSeeds++
	o.say("%v", err)
}

// Write puts whole lines above the status.
func (o *output) Write(lines []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.status == "" {
		return os.Stderr.Write(lines)
	}
	_, err := fmt.Fprintf(os.Stderr, "\r\x1b[K%s%s", lines, o.status)
	return len(lines), err
}

// say prints a line. Much in it comes from the web, and must not control the terminal.
func (o *output) say(format string, args ...any) {
	if o.logAsJSON {
		o.log.Info(fmt.Sprintf(format, args...))
		return
	}
	fmt.Fprintln(o, withoutControls(fmt.Sprintf(format, args...)))
}

func withoutControls(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' {
			return ' '
		}
		return r
	}, text)
}

func (o *output) setStatus(status string) {
	width, _, err := term.GetSize(int(os.Stderr.Fd()))
	if err != nil || width == 0 || o.logAsJSON {
		return // no terminal
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.status = fmt.Sprintf("%.*s", width-1, strings.ReplaceAll(withoutControls(status), "\n", " "))
	fmt.Fprint(os.Stderr, "\r\x1b[K", o.status)
}

func (o *output) result(value any) {
	if !o.json {
		return
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // a closed pipe ends the process by its signal
}

func (o *output) page(p *archive.Page) {
	o.doubtful.Add(p)
	o.result(p)
	if o.logAsJSON {
		o.log.Info("page", "url", p.URL, "outcome", p.Outcome, "reason", p.Reason, "route", p.Route, "seconds", p.Seconds)
		return
	}
	line := fmt.Sprintf("%-8s %s (%s, %.1f s)", p.Outcome, p.URL, count(len(p.Resources), "resource"), p.Seconds)
	if p.Reason != "" {
		line += ": " + strings.ReplaceAll(p.Reason, "\n", " ")
	}
	o.say("%s", line)
}

// pageCounts counts pages by their outcome.
type pageCounts map[archive.Outcome]int

func pageCountsOf(s report.Summary) pageCounts {
	return pageCounts{
		archive.Complete: s.Complete, archive.Partial: s.Partial, archive.Blocked: s.Blocked,
		archive.Failed: s.Failed, archive.Skipped: s.Skipped,
	}
}

func (c pageCounts) String() string {
	var parts []string
	pages := 0
	for _, outcome := range []archive.Outcome{archive.Complete, archive.Partial, archive.Blocked, archive.Failed, archive.Skipped} {
		pages += c[outcome]
		if c[outcome] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", c[outcome], outcome))
		}
	}
	return strings.TrimSuffix(count(pages, "page")+": "+strings.Join(parts, ", "), ": ")
}

func (c pageCounts) anyCaptured() bool { return c[archive.Complete]+c[archive.Partial] > 0 }

// isSuccess reports whether something was captured, and nothing is missing.
func (c pageCounts) isSuccess() bool {
	return c.anyCaptured() && c[archive.Partial]+c[archive.Blocked]+c[archive.Failed] == 0
}

func (o *output) sayCounts(pages pageCounts) {
	o.say("%v.", pages)
	if !pages.anyCaptured() {
		o.say("No page was captured.")
	}
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
