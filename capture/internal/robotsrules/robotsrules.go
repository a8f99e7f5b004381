// Package robotsrules fetches each origin's robots.txt once a day.
package robotsrules

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/copal-archive/copal/capture/internal/pagelog"
	"github.com/copal-archive/copal/internal/format/robots"
	"github.com/copal-archive/copal/internal/net/recorder"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// RFC 9309 gives the first two.
const (
	lifetime     = 24 * time.Hour
	maxRedirects = 5
	agent        = "copal"
	maxOrigins   = 20_000
)

// A Cache holds each origin's rules. It is safe for concurrent use.
type Cache struct {
	byOrigin *lru.Cache[string, *originRules]
}

// NewCache returns an empty one.
func NewCache() *Cache {
	byOrigin, _ := lru.New[string, *originRules](maxOrigins) // fails only for a size below 1
	return &Cache{byOrigin}
}

// A Getter starts a request as part of some page's recording.
type Getter func(recorder.FetchRequest) *recorder.Exchange

type originRules struct {
	mu      sync.Mutex // held during the fetch, which has a deadline, so that there is one
	file    *robots.File
	expires time.Time
}

// Of returns nil for a site that has no rules.
func (c *Cache) Of(ctx context.Context, u *weburl.URL, get Getter) (*robots.File, error) {
	rules := new(originRules)
	if known, ok, _ := c.byOrigin.PeekOrAdd(u.Origin(), rules); ok {
		rules = known
		c.byOrigin.Get(u.Origin()) // so that it counts as used
	}
	rules.mu.Lock()
	defer rules.mu.Unlock()
	if time.Now().Before(rules.expires) {
		return rules.file, nil
	}
	file, err := fetch(ctx, u, get)
	if failure, ok := errors.AsType[*recorder.Failure](err); ok && (failure.HostDown || failure.WrongScheme || failure.Deliberate) {
		return nil, nil // the page will fail by itself, and say why better
	} else if err != nil && rules.expires.IsZero() {
		return nil, err
	} else if err == nil {
		rules.file = file
	}
	rules.expires = time.Now().Add(lifetime)
	return rules.file, nil
}

// Has reports whether the rules of u's origin have been read.
func (c *Cache) Has(u *weburl.URL) bool {
	rules, ok := c.byOrigin.Peek(u.Origin())
	if !ok {
		return false
	}
	rules.mu.Lock()
	defer rules.mu.Unlock()
	return !rules.expires.IsZero()
}

func fetch(ctx context.Context, site *weburl.URL, get Getter) (*robots.File, error) {
	u, err := site.Resolve("/robots.txt")
	for hop := 0; err == nil && hop <= maxRedirects; hop++ {
		x := get(recorder.FetchRequest{URL: u, Kind: recorder.Data, Again: true, MaxSize: 16 << 20})
		response, failure := x.AwaitResponse(ctx)
		switch {
		case failure != nil:
			return nil, failure
		case response.Location() != "":
			u, err = u.Resolve(response.Location())
		case response.Status >= http.StatusInternalServerError || response.Status == http.StatusTooManyRequests:
			return nil, errors.New(pagelog.DescribeStatus(response.Status))
		case response.Status >= http.StatusMultipleChoices:
			return nil, nil
		default:
			body, err := x.Body(ctx)
			if err != nil {
				return nil, err
			}
			defer body.Close()
			return robots.Parse(body, agent), nil
		}
	}
	return nil, nil
}
