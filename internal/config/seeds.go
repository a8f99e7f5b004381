package config

import (
	"errors"
	"fmt"
	"iter"
	"os"

	"github.com/copal-archive/copal/internal/crawl/scope"
	"github.com/copal-archive/copal/internal/format/seeds"
)

// Seeds name the URLs to start from.
type Seeds struct {
	URLs []Address `arg:"" optional:"" name:"url" sep:"none" help:"With no scheme, https is tried and then http."`
	File string    `operator:"path" short:"f" placeholder:"FILE" help:"Read URLs from a list or a CSV file; - for standard input."`

	Listed []scope.Seed `kong:"-"` // in a job file
}

// Empty reports whether no seed is named.
func (s *Seeds) Empty() bool { return len(s.URLs)+len(s.Listed) == 0 && s.File == "" }

func (s *Seeds) given() []scope.Seed {
	var all []scope.Seed
	for _, a := range s.URLs {
		all = append(all, scope.Seed{URL: a.URL})
	}
	return append(all, s.Listed...)
}

// Given returns the seeds that a person typed, which are therefore trusted. Those of a list may be anyone's.
func (s *Seeds) Given() (urls []string) {
	for _, seed := range s.given() {
		urls = append(urls, seed.URL.String())
	}
	return urls
}

// Open returns the seeds, which can be read once. Bad lines are passed to onBad, and skipped.
func (s *Seeds) Open(onBad func(error)) (_ iter.Seq2[scope.Seed, error], err error) {
	given, file := s.given(), os.Stdin
	if s.File != "-" && s.File != "" {
		if file, err = os.Open(s.File); err != nil {
			return nil, err
		}
	}
	return func(yield func(scope.Seed, error) bool) {
		for _, seed := range given {
			if !yield(seed, nil) {
				return
			}
		}
		if s.File == "" {
			return
		}
		defer file.Close()
		found := len(given) > 0
		for seed, err := range seeds.Read(file) {
			if err != nil {
				err = fmt.Errorf("%s: %w", file.Name(), err)
			}
			if _, bad := errors.AsType[*seeds.BadLine](err); bad {
				onBad(err)
				continue
			}
			found = true
			if !yield(scope.Seed{URL: seed.URL}, err) {
				return
			}
		}
		if !found {
			yield(scope.Seed{}, fmt.Errorf("%s has no seeds: put one URL on each line", file.Name()))
		}
	}, nil
}
