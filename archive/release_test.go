package archive_test

import (
	"fmt"
	"time"

	"github.com/copal-archive/copal/archive"
)

// The types behind aliases, as the first release had them. apidiff cannot follow an alias, so the compiler checks these.
var _ = func(text string, count int, size int64, yes bool) (map[archive.Entry]archive.CheckSummary, fmt.Stringer) {
	entry := archive.Entry{
		URL: text, Time: time.Time{}, Type: text, Method: text, RequestQuery: text, Status: count, MIME: text, Digest: text,
		Truncated: text, PageID: text, NotModified: yes, File: text, Offset: size, Length: size,
	}
	summary := archive.CheckSummary{Files: count, Bytes: size, Records: count, Revisits: count, IndexLines: count, Faults: count}
	return map[archive.Entry]archive.CheckSummary{entry: summary}, archive.Fault{File: text, Offset: size, URL: text, Problem: text}
}
