package capture

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/net/cookies"
	"github.com/copal-archive/copal/internal/net/recorder"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// maxDoubtful bounds the doubtful links in one page's record.
const maxDoubtful = 1000

// chooseIdentity has a page whose link is unclear asked for as a stranger, with all that it loads.
func (j *job) chooseIdentity() {
	j.guard = j.newGuard()
	if decision := j.firstDecision(); decision.Anonymous && j.replay == nil {
		j.page.Anonymous = true
		j.listDoubtful(j.url.String(), "link", decision)
	}
	if j.page.Anonymous {
		j.guard.anonymous, j.jar = true, cookies.New(nil)
	}
}

// firstDecision is on the page's own URL. The operator answers for a seed.
func (j *job) firstDecision() recorder.Decision {
	if j.request.Seed || j.request.ChangesSince != nil || j.post != nil {
		return recorder.Decision{}
	}
	return j.guard.decideLink(j.url)
}

// readLinksAhead lets the guard know the page's links before the browser can ask for one. A page that is slow to end may be a stream.
func (j *job) readLinksAhead(ctx context.Context) {
	if !j.hasLogin(j.main.Request.URL) || j.main.State().Head == nil || j.options.Mode == Classic {
		return
	}
	select {
	case <-j.main.Done():
		j.completion.parse(ctx, j.main)
	case <-time.After(lookAhead):
	case <-ctx.Done():
	}
}

// sortLinks parts the links that a crawl may follow from those that it must not, which it lists in the page's record.
func (j *job) sortLinks(links []string) (followed, withheld []string) {
	if !j.credentialHeader && len(j.options.Profiles) == 0 {
		return links, nil
	}
	for _, link := range links {
		u, err := weburl.Parse(link)
		if err != nil {
			continue
		}
		decision := j.guard.decideLink(u)
		if !decision.HoldBack {
			followed = append(followed, link)
			continue
		}
		withheld = append(withheld, link)
		if len(withheld) <= maxDoubtful {
			j.listDoubtful(link, "link", decision)
		}
	}
	if len(withheld) > maxDoubtful {
		j.note(fmt.Sprintf("%d doubtful links were not followed. The first %d are listed.", len(withheld), maxDoubtful))
	}
	return followed, withheld
}

func (j *job) listDoubtful(url, kind string, decision recorder.Decision) {
	if slices.ContainsFunc(j.page.Problems, func(p archive.Problem) bool { return p.URL == url && p.Pattern != "" }) {
		return
	}
	problem := archive.Problem{URL: url, Type: kind, Cause: archive.Refused, Reason: decision.Reason, Pattern: decision.Pattern}
	if decision.Anonymous {
		problem.Cause = archive.Anonymous
	}
	j.page.Problems = append(j.page.Problems, problem)
}

// listAnonymous lists the requests that went without the login, though the page had it.
func (j *job) listAnonymous() {
	for _, x := range j.visit.Exchanges(0) {
		if state := x.State(); state.Decision.Anonymous && state.Decision.Pattern != "" && state.Replayed == nil {
			j.page.Anonymous = j.page.Anonymous || x == j.main
			j.listDoubtful(x.Request.URL.String(), string(state.Kind), state.Decision)
		}
	}
}

// isClosedToStrangers reports whether a page that was asked for without the login wants one.
func (j *job) isClosedToStrangers() bool {
	if !j.page.Anonymous || j.result.SessionLost != "" || j.main.State().Head == nil {
		return false
	}
	return j.page.Status == http.StatusUnauthorized || j.page.Status == http.StatusForbidden || j.wall != ""
}
