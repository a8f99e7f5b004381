package report

import (
	"context"
	"net/http"
	"strings"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/crawl/frontier"
)

var omissions = map[frontier.Omission]Advice{
	frontier.StillQueued: {"Still queued when the crawl reached a limit or was stopped.", "Raise the limit, or resume the crawl."},
	frontier.AtDepth:     {"Captured at the depth limit, so their links were not followed.", "Raise --depth, and resume the crawl."},
	frontier.Excluded:    {"Excluded by a pattern.", "Remove the exclusion, and resume the crawl."},
	frontier.CutAsTrap:   {"Cut as a trap, since such pages kept giving nothing new.", "Resume with --not-trap to take them."},
	frontier.Variant:     {"Cut as variants that only restate other pages.", "Resume with --variants all to take them."},
}

func adviceOnSkipped(page *archive.Page) Advice {
	switch {
	case strings.HasPrefix(page.Reason, "robots.txt forbids"):
		return Advice{"Forbidden by robots.txt.", "If you have the right to, resume with --robots ignore."}
	case strings.HasPrefix(page.Reason, archive.UnreadList):
		return Advice{"Sitemaps or feeds that could not be read, so their pages may be missing.", "Resume the crawl when the site is well again."}
	case page.Status == http.StatusNotFound || page.Status == http.StatusGone || strings.HasPrefix(page.Reason, "a dead link"):
		return Advice{What: "Dead links: the site has no such pages."}
	case strings.HasPrefix(page.Reason, "blocked by the rule"):
		return Advice{"Blocked by a rule.", "Remove the --block rule to take them."}
	}
	return Advice{"Passed over, for the reason in each one's record.", ""}
}

// NotAskedFor returns the URLs that the crawl in dir has found and left out, by the reason.
func NotAskedFor(ctx context.Context, dir string) (rows []*Row, err error) {
	all, err := frontier.Omissions(ctx, dir)
	for _, found := range all {
		advice := omissions[found.Why]
		rows = append(rows, &Row{Name: advice.What, Next: advice.Next, URLs: found.URLs, Examples: found.Examples, Omission: found.Why})
	}
	return rows, err
}

// leftOut yields those, and the pages that were skipped.
func (s *statistics) leftOut(ctx context.Context, each func(*Row)) error {
	rows, err := NotAskedFor(ctx, s.dir)
	if err != nil {
		return err
	}
	for _, row := range rows {
		each(row)
	}
	return s.skipped.largestFirst(ctx, each)
}
