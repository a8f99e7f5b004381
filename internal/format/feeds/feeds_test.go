package feeds

import (
	"bytes"
	"compress/gzip"
	"errors"
	"flag"
	"fmt"
	"html"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/copal-archive/copal/internal/net/weburl"
)

var base, _ = weburl.Parse("http://h/")

// read spells each entry as its target, then "@" and its day, then "+" for an index.
func read(text string) (found []string, err error) {
	err = Read(strings.NewReader(text), base, func(e Entry) {
		s := e.URL.Target
		if !e.Modified.IsZero() {
			s += e.Modified.Format("@2")
		}
		if e.Index {
			s += "+"
		}
		found = append(found, s)
	})
	return found, err
}

func TestEnclosures(t *testing.T) {
	for _, text := range []string{
		`<rss><item><link>/page</link><guid>http://h/a</guid><enclosure url="/a"/><media:content url="/b"/></item></rss>`,
		`<rss><item><media:group><media:content url="/a"/><media:content url="/b"/><link>/no</link></media:group></item></rss>`,
		`<feed><entry><link href="/page"/><link rel="enclosure" href="/a"/><content src="/b"/><content>/no</content></entry></feed>`,
	} {
		var files []string
		err := Read(strings.NewReader(text), base, func(e Entry) {
			if e.Enclosure || e.URL.Target != "/page" {
				files = append(files, fmt.Sprint(e.URL.Target, " ", e.Enclosure))
			}
		})
		if err != nil || !slices.Equal(files, []string{"/a true", "/b true"}) {
			t.Errorf("%s: %q, %v", text, files, err)
		}
	}
}

func packed(text string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return b.String()
}

func urlset(loc string) string { return "<urlset><url><loc>" + loc + "</loc></url></urlset>" }

var examples = []struct {
	name, text string
	is         bool
	want       string
	err        error
}{
	{"sitemap", "\ufeff\n" + `<?xml version="1.0"?><?xml-stylesheet href="s"?><!-- <a> --><urlset><url><loc> /a </loc>
		<image:image><image:loc>/i</image:loc></image:image><video:loc>/v</video:loc><lastmod>2020-01-02</lastmod>
		<xhtml:link rel="alternate" hreflang="de" href="/de"/></url><url><loc>/b</loc></url></urlset>`, true, "/a@2 /de@2 /b", nil},
	{"index", `<s:sitemapindex><s:sitemap><s:loc>/s</s:loc></s:sitemap></s:sitemapindex>`, true, "/s+", nil},
	{"CDATA", urlset("\n<![CDATA[/a?b&amp;c]]>\n"), true, "/a?b&amp;c", nil},
	{"entities", urlset("/&eacute;?a&copy=1&amp;b&#38;c&region;"), true, "/%C3%A9?a&copy=1&b&c&region;", nil},
	{"Latin-1", `<?xml version="1.0" encoding="ISO-8859-1"?>` + urlset("/\xe9"), true, "/%C3%A9", nil},
	{"UTF-16", "\xff\xfe" + strings.Join(strings.Split(urlset("/a"), ""), "\x00") + "\x00", true, "/a", nil},
	{"false UTF-16", `<?xml version="1.0" encoding="utf-16"?>` + urlset("/a"), true, "/a", nil},
	{"left open", `<urlset><url><loc>/a</loc><url><loc>/b</loc></urlset>`, true, "/a /b", nil},
	{"RSS", `<rss><channel><link>/</link><atom:link rel="next" href="/2"/><image><url>/i</url></image>
		<item><title>1 < 2` + "\x0b" + `<br></title><link>/a</link><guid>http://h/a</guid><enclosure url="/e"/>
		<pubDate>Thu, 2 Jan 2020 23:00:00 EST</pubDate></item><item><guid>http://h/g</guid></item><item><guid>7</guid></item>
		<item><guid isPermaLink="false">http://h/no</guid></item></channel></rss>`, true, "/2+ /a@3 /e@3 /g", nil},
	{"RSS 1.0", `<rdf:RDF xmlns="http://purl.org/rss/1.0/"><channel/><item rdf:about="/a"><dc:date>2020-01-04</dc:date></item></rdf:RDF>`,
		true, "/a@4", nil},
	{"Atom", `<feed xml:base="/x/"><title/><link rel="self" href="/f"/><entry xml:base="y/"><link href="a"/><link rel="edit" href="no"/>
		<updated>2020-01-05T10:00:00Z</updated><published>2020-01-01T10:00:00Z</published>
		<source><link href="no"/></source></entry></feed>`, true, "/x/y/a@5", nil},
	{"text", "\ufeffhttp://h/a\r\n\r\n/no\rhttp://h/b", false, "/a /b", nil},
	{"gzip twice", packed(packed(urlset("/a"))), false, "/a", nil},
	{"no pages", "<urlset/>", true, "", nil},
	{"cut", "<urlset><url><loc>/a</loc></url><url><loc>/b", true, "/a", errTruncated},
	{"cut gzip", packed("http://h/a\nhttp://h/b")[:len(packed("http://h/a\nhttp://h/b"))-8], false, "/a", errTruncated},
	{"deep", "<feed>" + strings.Repeat("<a>", maxDepth), true, "", errTooDeep},
	{"soft 404", "<!DOCTYPE html><html>\nhttp://h/a\n<feed>", false, "", ErrNoFeed},
	{"other RDF", "<rdf:RDF><a/></rdf:RDF>", false, "", ErrNoFeed},
	{"words", "Not found: http://h/a", false, "", ErrNoFeed},
	{"empty", "", false, "", ErrNoFeed},
}

func TestRead(t *testing.T) {
	for _, e := range examples {
		found, err := read(e.text)
		if is := Is([]byte(e.text)); strings.Join(found, " ") != e.want || !errors.Is(err, e.err) || is != e.is {
			t.Errorf("%s: got %q, error %v, Is %v", e.name, found, err, is)
		}
	}
}

func TestBounds(t *testing.T) {
	start := packed("<urlset><url><loc>/a</loc></url>")
	for filler, want := range map[string]error{"<b/>": errTooBig, "": errTooLong} {
		found, err := read(start + strings.Repeat(packed(filler+strings.Repeat(" ", 1<<20)), 101))
		if len(found) != 1 || !errors.Is(err, want) {
			t.Errorf("got %q and %v, want %v", found, err, want)
		}
	}
}

func TestDates(t *testing.T) {
	for _, s := range []string{
		"2020-01-02T04:04+01:00", "2020-01-02T03:04:00.000Z", "2020-01-02 03:04:00", "Do, 02 Jan 20 03:04 GMT", "1 Jan 2020 19:04:00 PST",
	} {
		if got := parseDate(s); !got.Equal(time.Date(2020, 1, 2, 3, 4, 0, 0, time.UTC)) {
			t.Errorf("%q is %v", s, got)
		}
	}
}

func TestACutSitemapGivesAPrefixAndAnError(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.SliceOf(rapid.StringMatching(`/[a-z]{1,4}\?[a-z&=;]{1,6}`)).Draw(t, "targets")
		text := "<urlset>"
		for _, target := range want {
			forms := []string{html.EscapeString(target), "<![CDATA[" + target + "]]>"}
			text += "<url><loc>" + rapid.SampledFrom(forms).Draw(t, "form") + "</loc></url>"
		}
		text += "</urlset>"
		if rapid.Bool().Draw(t, "gzip") {
			text = packed(text)
		}
		if got, err := read(text); err != nil || !slices.Equal(got, want) {
			t.Fatalf("whole: %q, %v", got, err)
		}
		got, err := read(text[:rapid.IntRange(0, len(text)-1).Draw(t, "cut")])
		if len(got) > len(want) || !slices.Equal(got, want[:len(got)]) || err == nil && len(got) < len(want) {
			t.Fatalf("cut: %q, %v", got, err)
		}
	})
}

func FuzzRead(f *testing.F) {
	for _, e := range examples {
		f.Add(e.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		found, err := read(text)
		if errors.Is(err, ErrNoFeed) && (len(found) > 0 || Is([]byte(text))) {
			t.Errorf("no feed, yet it begins one or gave %q", found)
		}
	})
}

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // a default: the command line is parsed later
	_ = flag.Set("rapid.nofailfile", "true")
	m.Run()
}
