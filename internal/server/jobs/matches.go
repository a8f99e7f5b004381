package jobs

import (
	"context"
	"strings"

	"github.com/copal-archive/copal/internal/config"
	"github.com/copal-archive/copal/internal/crawl/frontier"
	"github.com/copal-archive/copal/internal/server/endpoint"
)

const maxExamples = 20

// A MatchesRequest tries a pattern on a crawl's URLs.
type MatchesRequest struct {
	endpoint.Ref
	Pattern  string `query:"pattern" doc:"A plain one, such as /print/, *.pdf or ?share=."`
	IsRegexp bool   `query:"regexp" doc:"The pattern is a regular expression."`
}

// Matches are the pages that an exclusion would apply to. It never applies to a seed.
type Matches struct {
	Regexp   string `json:"regexp"`
	Queued   URLs   `json:"queued" doc:"They would be dropped."`
	Captured URLs   `json:"captured" doc:"They stay in the archive, and later harvests would pass over them."`
	LeftOut  URLs   `json:"left_out" doc:"They are cut or excluded already, or there was no page."`
}

// URLs are a count, with examples from all over what it counts.
type URLs struct {
	Count    int      `json:"count"`
	Examples []string `json:"examples,omitempty"`

	step int // between examples
}

func (u *URLs) add(url string) {
	u.step = max(1, u.step)
	if u.Count%u.step == 0 {
		u.Examples = append(u.Examples, url)
	}
	u.Count++
	if len(u.Examples) > maxExamples {
		for i := 0; i < len(u.Examples); i += 2 {
			u.Examples[i/2] = u.Examples[i]
		}
		u.Examples, u.step = u.Examples[:(len(u.Examples)+1)/2], 2*u.step
	}
}

// Matches changes nothing.
func (s *Service) Matches(ctx context.Context, in MatchesRequest) (*Matches, error) {
	j, err := s.store.Get(ctx, in.Ref)
	if err != nil {
		return nil, err
	}
	m := &Matches{Regexp: in.Pattern}
	if !in.IsRegexp {
		if m.Regexp, err = regexpOfPlain(in.Pattern); err != nil {
			return nil, err
		}
	}
	patterns, err := parseAll[config.Pattern]([]string{m.Regexp})
	if err != nil {
		return nil, err
	}
	return m, frontier.EachFound(ctx, s.env.Index.CollectionDir(j.ID), func(page frontier.Found) error {
		switch {
		case page.Depth == 0 || !patterns[0].MatchString(page.URL):
		case page.Omission == frontier.StillQueued:
			m.Queued.add(page.URL)
		case page.Outcome.HasPage():
			m.Captured.add(page.URL)
		default:
			m.LeftOut.add(page.URL)
		}
		return nil
	})
}

func regexpOfPlain(pattern string) (string, error) {
	if strings.Trim(pattern, "* ") == "" {
		return "", endpoint.Invalid("That would match every address. Give a part of one, such as /print/, *.pdf or ?share=.")
	}
	return config.RegexpOfPlain(pattern), nil
}

// countQueued returns how many pages a crawl that is not running would find in its queue.
func countQueued(ctx context.Context, settings *config.Crawl) (queued int, err error) {
	err = frontier.EachFound(ctx, settings.Output, func(page frontier.Found) error {
		isWaiting := page.Omission == frontier.StillQueued || page.Omission == frontier.Excluded
		isTooDeep := settings.Depth != nil && page.Depth > *settings.Depth
		if isWaiting && !isTooDeep && (page.Depth == 0 || !settings.Excludes(page.URL)) {
			queued++
		}
		return nil
	})
	return queued, err
}
