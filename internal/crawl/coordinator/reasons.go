package coordinator

import (
	"cmp"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/behaviors"
	"github.com/copal-archive/copal/capture"
	"github.com/copal-archive/copal/internal/crawl/frontier"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// TryAgain says which incomplete pages of earlier runs are captured again.
type TryAgain string

// The choices, besides "none".
const (
	TryPassing TryAgain = "passing"
	TryAll     TryAgain = "all"
)

// PageLimits are the settings by which a capture leaves something out.
type PageLimits struct {
	MaxSize, MaxMedia            int64
	MaxTiles                     int
	PageTimeout, BehaviorTimeout time.Duration
	NoMedia                      bool
	Block, BlockLists            []string
}

// PageLimitsOf returns those of valid options.
func PageLimitsOf(o capture.Options) PageLimits {
	o, _ = o.WithDefaults()
	limits := PageLimits{
		MaxSize: o.MaxSize, MaxMedia: o.MaxMedia, MaxTiles: o.MaxTiles, NoMedia: o.Media == capture.NoMedia,
		PageTimeout: o.PageTimeout, BehaviorTimeout: cmp.Or(o.Behaviors.Timeout, behaviors.DefaultTimeout),
	}
	for _, rule := range o.Block {
		limits.Block = append(limits.Block, rule.String())
	}
	for _, list := range o.BlockLists {
		limits.BlockLists = append(limits.BlockLists, filepath.Base(list))
	}
	return limits
}

// A reason is why some pages of earlier runs are to be captured again.
type reason struct {
	text    string
	among   frontier.Selection
	applies func(*archive.Page) bool
}

// reasonsSince returns those that follow from the settings that are looser than the last run's. The widest selections come last.
func (cfg Config) reasonsSince(last *Rules) (reasons []reason) {
	add := func(isLooser bool, text string, among frontier.Selection, pattern string) {
		if isLooser {
			reasons = append(reasons, reason{text, among, says(regexp.MustCompile(pattern), among != frontier.Incomplete)})
		}
	}
	now, then := cfg.Page, last.Page
	add(now.MaxSize > then.MaxSize || now.MaxMedia > then.MaxMedia, "a size limit is raised", frontier.Incomplete, `size limit|--max-media`)
	add(now.MaxTiles > then.MaxTiles, "--max-tiles is raised", frontier.Incomplete, `--max-tiles`)
	add(now.PageTimeout > then.PageTimeout, "--page-timeout is raised", frontier.Incomplete, `page timeout|had not ended after`)
	add(now.BehaviorTimeout > then.BehaviorTimeout, "--behavior-timeout is raised", frontier.Incomplete, `behavior's .* ran out`)
	add(last.Robots && !cfg.Robots, "robots.txt is ignored now", frontier.NotComplete, `^robots\.txt`)
	add(then.NoMedia && !now.NoMedia, "sound and video are wanted now", frontier.AnyOutcome, `--media none`)
	for _, rule := range then.Block {
		add(!slices.Contains(now.Block, rule), "a --block rule is gone", frontier.AnyOutcome, `blocked by the rule `+regexp.QuoteMeta(rule)+`$`)
	}
	for _, list := range then.BlockLists {
		add(!slices.Contains(now.BlockLists, list), "a block list is gone", frontier.AnyOutcome, `by the list `+regexp.QuoteMeta(list)+` `)
	}
	return reasons
}

func says(pattern *regexp.Regexp, evenIfNoGap bool) func(*archive.Page) bool {
	return func(page *archive.Page) bool {
		return pattern.MatchString(page.Reason) || slices.ContainsFunc(page.Problems, func(problem archive.Problem) bool {
			return (problem.Gap || evenIfNoGap) && pattern.MatchString(problem.Reason)
		})
	}
}

func (t TryAgain) reasons() []reason {
	switch t {
	case TryPassing:
		return []reason{{"their trouble may have passed", frontier.Incomplete, mayHavePassed}}
	case TryAll:
		return []reason{{"they were incomplete", frontier.Incomplete, func(page *archive.Page) bool { return page.Outcome.IsIncomplete() }}}
	}
	return nil
}

// passingTrouble matches the reasons that neither a status nor a cause tells from lasting ones.
var passingTrouble = regexp.MustCompile(`--allow-private|^robots\.txt could not|^it only (says that (something|the site)|shows)|crashed`)

// mayHavePassed leaves out the gaps on other sites: one dead font service would have every page taken again at every resume.
func mayHavePassed(page *archive.Page) bool {
	if !page.Outcome.IsIncomplete() {
		return false
	}
	if isPassingStatus(page.Status) || passingTrouble.MatchString(page.Reason) {
		return true
	}
	return slices.ContainsFunc(page.Problems, func(problem archive.Problem) bool {
		isTransfer := problem.Cause == archive.Unanswered || problem.Cause == archive.Broken
		isPassing := isTransfer || isPassingStatus(page.Resources[problem.URL].Status)
		return problem.Gap && isPassing && isSameSite(problem.URL, cmp.Or(page.FinalURL, page.URL))
	})
}

func isPassingStatus(status int) bool {
	return status == http.StatusRequestTimeout || status == http.StatusTooManyRequests ||
		status >= http.StatusInternalServerError && status != http.StatusNotImplemented
}

func isSameSite(a, b string) bool {
	first, firstErr := weburl.Parse(a)
	second, secondErr := weburl.Parse(b)
	return firstErr == nil && secondErr == nil && first.Site() == second.Site()
}

// isUnread reports whether a list of the crawl's own sites exists, and could not be read. Any other is only named in the report.
func isUnread(lease frontier.Lease, result *capture.Result) bool {
	page := &result.Page
	isRefused := page.Status >= http.StatusBadRequest && !isPassingStatus(page.Status)
	isAbsent := isRefused || page.Status == http.StatusOK && page.MIME == "text/html"
	return result.Broken && lease.Role == frontier.Index && (lease.IsChangeLog() || !isAbsent && isSameSite(page.URL, lease.Referer))
}
