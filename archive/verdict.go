package archive

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"
)

// IsIncomplete reports whether a page with this outcome lacks something.
func (o Outcome) IsIncomplete() bool { return o == Partial || o.LacksPage() }

// LacksPage reports whether what is lacking is the page itself.
func (o Outcome) LacksPage() bool { return o == Blocked || o == Failed }

// HasPage reports whether there is a page to read.
func (o Outcome) HasPage() bool { return o == Complete || o == Partial }

// Lacks returns all that a reader of the page would miss. It is empty just if the page is complete or skipped.
// On a page from a [Reader], it takes into account what the archive has gained since the capture.
func (p *Page) Lacks() []Problem {
	itself := Problem{URL: p.URL, Type: "document", Reason: p.Reason, Gap: true}
	switch {
	case p.Outcome == Blocked:
		itself.Cause = Denied
	case p.Outcome == Failed && p.Status != 0:
		itself.Cause = HTTPError
	case p.Outcome == Failed:
		itself.Cause = Unanswered
	case p.Outcome != Partial:
		return nil
	case p.Shortfall() == "":
		return p.gaps()
	default:
		itself.Cause, itself.Reason = Unfinished, p.Shortfall()
		return append([]Problem{itself}, p.gaps()...)
	}
	return []Problem{itself}
}

func (p *Page) gaps() []Problem {
	return slices.DeleteFunc(slices.Clone(p.Problems), func(problem Problem) bool { return !problem.Gap })
}

// gapsInReason matches what Decide says of the gaps.
var gapsInReason = regexp.MustCompile(`(?s)(^|; )\S+ is missing: .*`)

// Shortfall returns why a page is partial besides the resources that it lacks, such as a time limit.
func (p *Page) Shortfall() string {
	isOwnBody := func(gap Problem) bool { return gap.Gap && gap.Reason == p.Reason }
	if p.Outcome != Partial || slices.ContainsFunc(p.Problems, isOwnBody) {
		return ""
	}
	return gapsInReason.ReplaceAllString(p.Reason, "")
}

// Decide makes a page that could be read complete or partial, by its problems and by why its capture was cut short, if it was.
func (p *Page) Decide(shortfalls ...string) {
	reasons := slices.DeleteFunc(slices.Clone(shortfalls), func(reason string) bool { return reason == "" })
	if gaps := p.gaps(); len(gaps) > 0 {
		reason := fmt.Sprintf("%s is missing: %s", gaps[0].URL, gaps[0].Reason)
		if len(gaps) > 1 {
			reason += fmt.Sprintf(" (and %d more)", len(gaps)-1)
		}
		reasons = append(reasons, reason)
	}
	p.Outcome, p.Reason = Complete, strings.Join(reasons, "; ")
	if len(reasons) > 0 {
		p.Outcome = Partial
	}
}

// Mend closes the gap at Problems[i] with a good capture of its URL. The problem stays in the list, with that capture's date.
func (p *Page) Mend(i int, by Entry) {
	problem := &p.Problems[i]
	problem.Gap, problem.Mended = false, by.Time
	if p.Resources == nil {
		p.Resources = map[string]Resource{}
	}
	p.Resources[problem.URL] = Resource{Status: by.Status, MIME: by.MIME, Type: problem.Type, Shared: by.PageID != p.ID}
}

// Mends returns the problems that were gaps until the archive got their resources.
func (p *Page) Mends() []Problem {
	return slices.DeleteFunc(slices.Clone(p.Problems), func(problem Problem) bool { return problem.Mended.IsZero() })
}

// Rejects reports whether replay is to pass over e, if the archive has a good capture of its URL: e is broken, or it is
// an error for something that the page needs, or a wall or a redirect that stood before the page.
func (p *Page) Rejects(e Entry) bool {
	location, _, _ := strings.Cut(cmp.Or(p.FinalURL, p.URL), "#")
	switch {
	case e.IsBroken():
		return true
	case e.URL != location:
		return e.Status >= http.StatusBadRequest && slices.ContainsFunc(p.Problems, func(problem Problem) bool {
			return problem.URL == e.URL && (problem.Gap && problem.Cause != Missing || !problem.Mended.IsZero())
		})
	case p.Outcome == "": // another tool's
		return e.Status == http.StatusUnauthorized || e.Status == http.StatusForbidden
	case e.PageID != p.ID || e.Method != http.MethodGet:
		return false
	case !p.Outcome.HasPage():
		return p.Replaced
	}
	return e.Status >= http.StatusMultipleChoices || e.Time.Before(p.Time.Truncate(time.Millisecond))
}
