package config

import (
	"fmt"
	"iter"
	"path/filepath"
	"strings"

	"github.com/copal-archive/copal/internal/crawl/scope"
)

const maxSeedsNamed = 100

// Describe adds the first seeds to the fields of a warcinfo record, and returns all of them again. The caller must call stop.
func (s *Seeds) Describe(info map[string]string, seeds iter.Seq2[scope.Seed, error]) (all iter.Seq2[scope.Seed, error], stop func()) {
	type read struct {
		seed scope.Seed
		err  error
	}
	if s.File != "" && s.File != "-" {
		info["seeds-file"] = filepath.Base(s.File)
	}
	wanted := maxSeedsNamed
	if s.File == "-" { // whose lines may be slow to come, and are to be captured as they do
		wanted = min(wanted, len(s.given()))
	}
	next, stop := iter.Pull2(seeds)
	var first []read
	var urls []string
	for seed, err, ok := (scope.Seed{}), error(nil), true; ok && err == nil && len(first) < wanted; {
		seed, err, ok = next()
		if ok {
			first = append(first, read{seed, err})
		}
		if ok && err == nil {
			urls = append(urls, fmt.Sprintf("%.500s", seed.URL.WithRoute()))
		}
	}
	info["seeds"] = strings.Join(urls, " ")
	return func(yield func(scope.Seed, error) bool) {
		for _, r := range first {
			if !yield(r.seed, r.err) {
				return
			}
		}
		for seed, err, ok := next(); ok && yield(seed, err); {
			seed, err, ok = next()
		}
	}, stop
}

// describeRules adds to the fields of a warcinfo record what decides which pages are captured.
func (c *Crawl) describeRules(info map[string]string) {
	info["scope"], info["robots"] = string(c.Scope), c.Robots
	if c.Robots == "" { // single pages, which a person has asked for
		info["robots"] = "ignore"
	}
	if c.Depth != nil {
		info["scope-depth"] = fmt.Sprint(*c.Depth)
	}
	for name, patterns := range map[string][]Pattern{"scope-include": c.Include, "scope-exclude": c.Exclude} {
		if len(patterns) > 0 {
			info[name] = fmt.Sprintf("%q", regexps(patterns))
		}
	}
}
