package capture

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/classify/botwall"
)

var blockingStatuses = []int{
	http.StatusUnauthorized, http.StatusPaymentRequired, http.StatusForbidden,
	http.StatusTooManyRequests, http.StatusUnavailableForLegalReasons,
}

// judge says what the page is, and how its capture ended.
func (j *job) judge() {
	if final := j.main.Request.URL.String(); final != j.url.String() {
		j.page.FinalURL = final
	}
	if head := j.main.State().Head; head != nil {
		j.page.Status, j.page.MIME = head.Status, head.Header.MediaType()
	}
	if markup := j.completion.main; markup != nil {
		j.page.Title, j.text = cmp.Or(j.page.Title, markup.Title), cmp.Or(j.text, markup.Text)
	}
	j.page.Outcome, j.page.Reason = j.outcome()
	if final := j.main.Request.URL; j.request.Seed && final.Site() != j.url.Site() {
		j.note("The seed redirects to another site, " + final.Host + ". To crawl that, give it as a seed.")
	}
}

// challenge returns why the page is a wall and not what was asked for, if it is.
func (j *job) challenge() string {
	head := j.main.State().Head
	if head == nil {
		return ""
	}
	return botwall.Detect(botwall.Page{
		Status: head.Status, Header: head.Header, Title: j.page.Title, Text: j.text, URLs: slices.Collect(maps.Keys(j.page.Resources)),
	})
}

func (j *job) outcome() (archive.Outcome, string) {
	if j.failure != "" {
		return archive.Failed, j.failure
	} else if j.refusal != "" {
		return archive.Skipped, j.refusal
	}
	main, status := j.main.State(), j.page.Status
	switch wall := cmp.Or(j.challenge(), j.wall); {
	case j.isClosedToStrangers():
		return archive.Skipped, "its link is doubtful, so it was asked for without the login, and the site wants one"
	case wall != "":
		return archive.Blocked, wall
	case main.Head == nil && main.Failure.Deliberate:
		return archive.Skipped, main.Failure.Reason
	case main.Head == nil:
		return archive.Failed, main.Failure.Reason
	case slices.Contains(blockingStatuses, status):
		return archive.Blocked, describeStatus(status)
	case (status == http.StatusNotFound || status == http.StatusGone) && !j.request.Seed:
		return archive.Skipped, "a dead link: " + describeStatus(status)
	case status >= http.StatusBadRequest:
		return archive.Failed, describeStatus(status)
	case main.Failure != nil && !main.Failure.Deliberate:
		return archive.Partial, main.Failure.Reason
	}
	reasons := j.shortfalls
	gaps := slices.DeleteFunc(slices.Clone(j.page.Problems), func(p archive.Problem) bool { return !p.Gap })
	if len(gaps) > 0 {
		reason := fmt.Sprintf("%s is missing: %s", gaps[0].URL, gaps[0].Reason)
		if len(gaps) > 1 {
			reason += fmt.Sprintf(" (and %d more)", len(gaps)-1)
		}
		reasons = append(reasons, reason)
	}
	if len(reasons) > 0 {
		return archive.Partial, strings.Join(reasons, "; ")
	}
	return archive.Complete, ""
}
