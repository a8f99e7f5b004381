package capture

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/copal-archive/copal/internal/format/robots"
	"github.com/copal-archive/copal/internal/net/recorder"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// RFC 9309 gives the first two.
const (
	robotsLifetime  = 24 * time.Hour
	robotsRedirects = 5
	robotsAgent     = "copal"
	robotsOrigins   = 20_000
)

type robotsCache = lru.Cache[string, *originRules]

func newRobotsCache() *robotsCache {
	cache, _ := lru.New[string, *originRules](robotsOrigins) // fails only for a size below 1
	return cache
}

type originRules struct {
	mu      sync.Mutex // held during the fetch, which has a deadline, so that there is one
	file    *robots.File
	expires time.Time
}

// forbids reports whether robots.txt keeps the page from asking for u, and leaves the reason in j.
func (j *job) forbids(ctx context.Context, u *weburl.URL) bool {
	if !j.request.Robots {
		return false
	}
	file, err := j.robotsOf(ctx, u)
	if err != nil {
		j.failure, j.result.Retry = "robots.txt could not be had, which forbids everything (--robots ignore overrules that): "+err.Error(), true
		return true
	}
	if file != nil && u.Origin() == j.url.Origin() {
		j.result.CrawlDelay = file.Delay
	}
	rule, forbidden := file.Forbids(u)
	if forbidden {
		j.refusal, j.result.Unasked = fmt.Sprintf("robots.txt forbids %s (%s)", u.Target, rule), j.main == nil
	}
	return forbidden
}

// robotsOf returns nil for a site that has no rules.
func (j *job) robotsOf(ctx context.Context, u *weburl.URL) (*robots.File, error) {
	rules := new(originRules)
	if known, ok, _ := j.robots.PeekOrAdd(u.Origin(), rules); ok {
		rules = known
		j.robots.Get(u.Origin()) // so that it counts as used
	}
	rules.mu.Lock()
	defer rules.mu.Unlock()
	if time.Now().Before(rules.expires) {
		return rules.file, nil
	}
	file, err := j.fetchRobots(ctx, u)
	if fault, ok := errors.AsType[*recorder.Failure](err); ok && (fault.HostDown || fault.WrongScheme || fault.Deliberate) {
		return nil, nil // the page will fail by itself, and say why better
	} else if err != nil && rules.expires.IsZero() {
		return nil, err
	} else if err == nil {
		rules.file = file
	}
	rules.expires = time.Now().Add(robotsLifetime)
	return rules.file, nil
}

func (j *job) fetchRobots(ctx context.Context, site *weburl.URL) (*robots.File, error) {
	u, err := site.Resolve("/robots.txt")
	for hop := 0; err == nil && hop <= robotsRedirects; hop++ {
		x := j.visit.Get(recorder.FetchRequest{URL: u, Kind: recorder.Data, Again: true, MaxSize: 16 << 20})
		j.completion.leads[x] = lead{aside: true}
		head, fault := x.Head(ctx)
		switch {
		case fault != nil:
			return nil, fault
		case head.Location() != "":
			u, err = u.Resolve(head.Location())
		case head.Status >= http.StatusInternalServerError || head.Status == http.StatusTooManyRequests:
			return nil, errors.New(describeStatus(head.Status))
		case head.Status >= http.StatusMultipleChoices:
			return nil, nil
		default:
			body, err := x.Body(ctx)
			if err != nil {
				return nil, err
			}
			defer body.Close()
			return robots.Parse(body, robotsAgent), nil
		}
	}
	return nil, nil
}
