package lookup

import (
	"cmp"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/net/http1"
	"github.com/copal-archive/copal/internal/net/weburl"
)

var escapedLetters = regexp.MustCompile(`(?i)(%[89a-f][0-9a-f])+`)

// inOtherEncoding finds what a link stood for on a page that is not in UTF-8. A browser sends such a link's query in the
// page's encoding. Where a script has made the link, the viewer's rewriting sends it in UTF-8.
func (p *PageReplay) inOtherEncoding(q lookupKey) ([]archive.Entry, error) {
	if !escapedLetters.MatchString(q.url) {
		return nil, nil
	}
	base, err := weburl.Parse(q.url)
	letters := escapedLetters.ReplaceAllStringFunc(q.url, func(escaped string) string {
		text, _ := url.PathUnescape(escaped) // the pattern admits no bad escape
		return text
	})
	if err != nil || !utf8.ValidString(letters) {
		return nil, nil
	}
	sent, err := base.ResolveIn(letters, p.encoding())
	if err != nil || sent.String() == q.url {
		return nil, nil
	}
	return p.exactly(lookupKey{url: sent.String(), body: q.body})
}

// encoding returns that of the page's document.
func (p *PageReplay) encoding() encoding.Encoding {
	const sniffed = 1024
	location, _, _ := strings.Cut(cmp.Or(p.page.FinalURL, p.page.URL), "#")
	entries, _ := p.reader.Lookup(location) // with none, it is the web's default
	entries = slices.DeleteFunc(entries, func(e archive.Entry) bool { return e.Status != http.StatusOK })
	if len(entries) == 0 {
		return charmap.Windows1252
	}
	stored, body, err := ReadStored(p.reader, p.rank(entries, lookupKey{url: location}, 0)[0])
	if err != nil {
		return charmap.Windows1252
	}
	defer body.Close()
	start, _ := io.ReadAll(io.LimitReader(http1.Decode(body, stored.Header), sniffed)) // as much as there is
	found, _, _ := charset.DetermineEncoding(start, stored.Header.Get("Content-Type"))
	return found
}
