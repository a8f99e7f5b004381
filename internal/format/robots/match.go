package robots

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/copal-archive/copal/internal/net/weburl"
)

type rule struct {
	pattern  string   // as written
	parts    []string // what stands between the wildcards, normalised
	length   int
	allow    bool
	anchored bool
}

// Forbids reports whether u may not be fetched, and by which rule, as in
// "Disallow: /private/". A nil File forbids nothing.
func (f *File) Forbids(u *weburl.URL) (rule string, forbidden bool) {
	if f == nil || len(f.rules) == 0 {
		return "", false
	}
	// A pattern such as "/*%2F" does not say whether it means the path or the
	// query, so it is tried on both spellings of the query.
	strict, loose := normalise(u.Target, false), normalise(u.Path(), false)
	if query, ok := strings.CutPrefix(u.Target, u.Path()+"?"); ok {
		loose += "?" + normalise(query, true)
	}
	if strict == "/robots.txt" {
		return "", false
	}
	for i := range f.rules {
		r := &f.rules[i]
		if !r.matches(loose) && (strict == loose || !r.matches(strict)) {
			continue
		}
		if r.allow {
			break
		}
		return "Disallow: " + r.pattern, true
	}
	return "", false
}

func newRule(allow bool, pattern string) rule {
	r := rule{allow: allow, pattern: pattern}
	pattern, r.anchored = strings.CutSuffix(pattern, "$")
	path, query, ok := strings.Cut(pattern, "?")
	r.parts = literals(path, false)
	if ok {
		rest := literals(query, true)
		r.parts[len(r.parts)-1] += "?" + rest[0]
		r.parts = append(r.parts, rest[1:]...)
	}
	r.length = len(strings.Join(r.parts, "*"))
	if r.anchored {
		r.length++
	}
	return r
}

// literals splits before it decodes, so that %2A stays a plain asterisk.
func literals(pattern string, inQuery bool) []string {
	parts := strings.Split(pattern, "*")
	for i := range parts {
		parts[i] = normalise(parts[i], inQuery)
	}
	return parts
}

// byPrecedence puts the longest rule first, and Allow first among equals.
func byPrecedence(a, b rule) int {
	switch {
	case a.length != b.length || a.allow == b.allow:
		return cmp.Compare(b.length, a.length)
	case a.allow:
		return -1
	}
	return 1
}

// matches never backtracks: the earliest place for each part leaves the most
// room for the rest.
func (r *rule) matches(target string) bool {
	target, ok := strings.CutPrefix(target, r.parts[0])
	if !ok {
		return false
	}
	rest := r.parts[1:]
	for i, part := range rest {
		if r.anchored && i == len(rest)-1 {
			return strings.HasSuffix(target, part)
		}
		if _, target, ok = strings.Cut(target, part); !ok {
			return false
		}
	}
	return !r.anchored || target == ""
}

// normalise gives each octet one spelling. Delimiters keep theirs, since an
// escape changes their meaning; in a query, "/" and "?" delimit nothing.
func normalise(s string, inQuery bool) string {
	const hex = "0123456789ABCDEF"
	delimiters := "/?&=;"
	if inQuery {
		delimiters = "&=;"
	}
	out := make([]byte, 0, len(s))
	for i := 0; i < len(s); i++ {
		c, escape := s[i], false
		if c == '%' && i+2 < len(s) {
			if n, err := strconv.ParseUint(s[i+1:i+3], 16, 8); err == nil {
				c, i = byte(n), i+2
				escape = strings.IndexByte(delimiters, c) >= 0
			}
		}
		if escape || c == '%' || c <= ' ' || c > '~' {
			out = append(out, '%', hex[c>>4], hex[c&15])
		} else {
			out = append(out, c)
		}
	}
	return string(out)
}
