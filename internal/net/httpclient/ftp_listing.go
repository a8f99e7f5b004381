package httpclient

import (
	"fmt"
	"html"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/jlaffaye/ftp"

	"github.com/copal-archive/copal/internal/net/weburl"
)

// listingOf makes a page of a directory, so that a crawl and a reader can follow its links.
func listingOf(dir *weburl.URL, entries []*ftp.Entry) string {
	slices.SortFunc(entries, func(a, b *ftp.Entry) int { return strings.Compare(a.Name, b.Name) })
	var page strings.Builder
	fmt.Fprintf(&page, "<!doctype html>\n<title>Index of %s</title>\n<h1>Index of %[1]s</h1>\n<table>\n", html.EscapeString(dir.String()))
	for _, entry := range entries {
		if entry.Name == "." || entry.Name == ".." {
			continue
		}
		slash, size := "", fmt.Sprint(entry.Size)
		if entry.Type == ftp.EntryTypeFolder {
			slash, size = "/", ""
		}
		link := strings.TrimSuffix(dir.Path(), "/") + "/" + url.PathEscape(entry.Name) + slash
		fmt.Fprintf(&page, "<tr><td><a href=\"%s\">%s</a><td>%s<td>%s\n",
			html.EscapeString(link), html.EscapeString(entry.Name+slash), size, entry.Time.Format(time.DateOnly))
	}
	return page.String() + "</table>\n"
}
