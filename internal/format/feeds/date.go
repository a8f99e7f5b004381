package feeds

import (
	"strings"
	"time"
)

// The forms of W3C Datetime and RFC 822, and their common misspellings.
var layouts = []string{
	time.RFC3339, time.DateOnly, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05Z0700",
	"2 Jan 2006 15:04:05 Z0700", "2 Jan 2006 15:04 Z0700", "2 Jan 06 15:04:05 Z0700", "2 Jan 06 15:04 Z0700",
	"2 Jan 2006 15:04:05 Z07:00", "2 January 2006 15:04:05 Z0700", "2 Jan 2006 15:04:05", "2 Jan 2006",
	"2006-01-02T15:04:05", time.DateTime, "2006-01-02 15:04:05Z07:00", "2006-01-02 15:04:05 Z0700",
	"2006-01", "2006",
}

// The time package would look these names up in the machine's own zone.
var zones = map[string]string{
	"UT": "Z", "UTC": "Z", "GMT": "Z", "CET": "+0100", "CEST": "+0200",
	"EST": "-0500", "EDT": "-0400", "CST": "-0600", "CDT": "-0500",
	"MST": "-0700", "MDT": "-0600", "PST": "-0800", "PDT": "-0700",
}

// parseDate returns a time in UTC, or zero if s is no date.
func parseDate(s string) time.Time {
	if _, rest, ok := strings.Cut(s, ","); ok {
		s = rest // the weekday is often in the site's language
	}
	words := strings.Fields(s)
	if len(words) == 0 {
		return time.Time{}
	}
	if offset, ok := zones[words[len(words)-1]]; ok {
		words[len(words)-1] = offset
	}
	s = strings.Join(words, " ")
	for _, layout := range layouts {
		if t, err := time.Parse(layout, s); err == nil {
			return t.UTC()
		}
	}
	return time.Time{}
}
