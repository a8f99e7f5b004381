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
// page's encoding. The viewer's rewriting sends it in UTF-8, and may first have read each byte as a Latin letter.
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
	pageEncoding := p.encoding()
	for _, link := range append(misreadings(letters, pageEncoding), letters) {
		sent, err := base.ResolveIn(link, pageEncoding)
		if err != nil || sent.String() == q.url {
			continue
		}
		entries, err := p.exactly(lookupKey{url: sent.String(), body: q.body})
		if len(entries) > 0 || err != nil {
			return entries, err
		}
	}
	return nil, nil
}

// misreadings returns what text says in its own encoding, if its bytes were read as Latin letters.
func misreadings(text string, own encoding.Encoding) (meant []string) {
	for _, latin := range []*charmap.Charmap{charmap.ISO8859_1, charmap.Windows1252} {
		raw, err := latin.NewEncoder().String(text)
		if err != nil {
			continue
		}
		if decoded, err := own.NewDecoder().String(raw); err == nil {
			meant = append(meant, decoded)
		}
	}
	return meant
}

// encoding returns that of the page's document.
func (p *PageReplay) encoding() encoding.Encoding {
	const sniffed = 1024
	location, _, _ := strings.Cut(cmp.Or(p.page.FinalURL, p.page.URL), "#")
	entries, _ := p.reader.Lookup(location) // with none, it is the web's default
	entries = slices.DeleteFunc(entries, func(e archive.Entry) bool { return e.Status != http.StatusOK })
	for _, e := range p.rank(entries, lookupKey{url: location}, 0) {
		stored, body, err := ReadStored(p.reader, e)
		if err != nil {
			break
		}
		start, _ := io.ReadAll(io.LimitReader(http1.Decode(body, stored.Header), sniffed))
		_ = body.Close()
		found, _, _ := charset.DetermineEncoding(start, stored.Header.Get("Content-Type"))
		return found
	}
	return charmap.Windows1252
}
