package feeds

import "regexp"

var feedRoot = regexp.MustCompile(`<(\w+:)?(rss|feed|RDF)[\s>]`)

// IsFeed reports whether the start of a list of pages is that of RSS or Atom, and not of a sitemap.
func IsFeed(start []byte) bool { return feedRoot.Match(start) }
