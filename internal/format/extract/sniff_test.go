package extract

import (
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/copal-archive/copal/internal/format/swf/swftest"
)

func fromPlugin(tb testing.TB, body string) *Document {
	tb.Helper()
	return from(tb, body, Source{Kind: Plugin, ContentType: "text/html"})
}

// fromFile reads a body that came from the given place near testURL.
func fromFile(tb testing.TB, name string, body io.Reader, src Source) *Document {
	tb.Helper()
	var err error
	if src.URL, err = testURL.Resolve(name); err != nil {
		tb.Fatal(err)
	}
	doc, err := From(body, src)
	if err != nil {
		tb.Fatal(err)
	}
	return doc
}

var pluginFiles = []struct{ name, body, want string }{
	{"m/l.xml", `<?xml version="1.0"?><!-- c --><l xmlns="http://ns.test/1"><p src="a b.png" n="2"/><title>b.flv</title>
		<t><![CDATA[See <a href="c.htm">this</a> <img src="d.jpg">]]></t> & </l>`, "plugin?:a%20b.png plugin?:b.flv link?:c.htm plugin?:d.jpg"},
	{"l.xml", "\xff\xfe<\x00l\x00>\x00a\x00.\x00p\x00n\x00g\x00<\x00/\x00l\x00>\x00", "plugin?:a.png"},
	{"l.xml", "<l src='\xe9.png'/>", "plugin?:%C3%A9.png"},
	{"m/v.txt", "&title=Hello there.&next=b%2Fc.swf&\r\n", "plugin?:b/c.swf"},
	{"m/a.asx", `<ASX VERSION="3.0"><TITLE>A & B</TITLE><Entry><Ref href = "a.wmv"><ref href=b.wmv/><MoreInfo href=c></Entry>
		<BASE HREF="/d/v/"><ENTRYREF HREF="d.asx?a&b"/>`, "plugin:m/a.wmv plugin:m/b.wmv link:m/c plugin:v/d.asx?a&b"},
	{"a.wmv", "[Reference]\r\nRef1=http://site.test/d/b.asf\r\n", "plugin:b.asf"},
	{"m/a.smi", `<smil><head><meta name="base" content="v/"/></head><a href="p"><video src="a.rm"/></a><textstream src="b.rt"/>`,
		"link:m/v/p plugin:m/v/a.rm plugin:m/v/b.rt"},
	{"m/a.ram", "# live\r\nhttp://site.test/d/a.rm\r\nb.rm\r\n--stop--\r\nno.rm", "plugin:a.rm plugin:m/b.rm"},
	{"a.rm", "http://site.test/d/b.rm\n", "plugin:b.rm"},
	{"m/list", "#EXTM3U\n#EXTINF:1,A/B\nmy song.mp3\nC:\\no.mp3\n", "plugin:m/my%20song.mp3"},
	{"a.pls", "[playlist]\nNumberOfEntries=1\nFile1=a.mp3\nTitle1=no.mp3", "plugin:a.mp3"},
	{"a.qtl", `<?xml version="1.0"?><?quicktime type="application/x-quicktime-media-link"?><embed src="a.mov" href="b"/>`,
		"plugin:a.mov link:b"},
	{"a.m3u", "#EXTM3U\n#EXT-X-TARGETDURATION:1\nno.ts\n", ""},
	{"a.ram", "File not found.", ""},
	{"a.xml", `<!DOCTYPE HTML PUBLIC "x"><img src="no.gif">`, ""},
	{"a.swf", `<h1>Not found</h1><img src="no.gif">`, ""},
	{"a.txt", `{"a": "no.gif", "b": "x&y=no.gif&"}`, ""},
	{"crossdomain.xml", `<cross-domain-policy><allow-access-from domain="http://no.test"/>`, ""},
}

func TestPluginFilesAreKnownByContent(t *testing.T) {
	for _, c := range pluginFiles {
		doc := fromFile(t, c.name, strings.NewReader(c.body), Source{Kind: Plugin, ContentType: "text/html", Base: testURL})
		if got := spell(doc.Refs); got != c.want {
			t.Errorf("%q\n got %s\nwant %s", c.body, got, c.want)
		}
	}
}

func TestXMLIsRelativeToThePageOrElseToItself(t *testing.T) {
	doc := fromFile(t, "m/l.xml", strings.NewReader(`<l src="a.png"/>`), Source{Kind: Plugin, Base: testURL})
	if got := places(doc.Refs[0]); got != "/d/a.png /d/page /d/m/a.png" {
		t.Error(got)
	}
}

func TestStreamsAreUnfetchable(t *testing.T) {
	for body, want := range map[string]string{
		"pnm://m.test/a.ra\n":                                            "pnm://m.test/a.ra",
		`<asx><ref href="mms://m.test/a">`:                               "mms://m.test/a",
		`<smil><meta base="rtmp://m.test/vod"/><video src="mp4:a.f4v"/>`: "rtmp://m.test/vod/mp4:a.f4v",
		"streamer=rtmp://m.test/live":                                    "rtmp://m.test/live",
	} {
		if doc := fromPlugin(t, body); !slices.Equal(doc.Unfetchable, []string{want}) || doc.Refs != nil {
			t.Errorf("%s: %q and %s", body, doc.Unfetchable, spell(doc.Refs))
		}
	}
}

func TestOtherKindsAreReadByTypeOrExtension(t *testing.T) {
	movie := string(swftest.Script(swftest.GetConstantURL("b.swf", "_level1")))
	for _, c := range []struct {
		name, contentType string
		kind              Kind
		body, want        string
	}{
		{"a.swf", "text/plain", "", movie, "plugin:b.swf"},
		{"a", flashType, Link, movie, "plugin:b.swf"},
		{"a", "text/html", Object, movie, "plugin:b.swf"},
		{"a", "audio/x-mpegurl", Media, "b.mp3", "plugin:b.mp3"},
		{"a.swf", "text/html", Link, "<img src=b>", "image:b"},
		{"a", "text/html", Object, "<img src=b>", "image:b"},
		{"a", "text/xml", Object, "<l src='no.png'/>", ""},
		{"a", "text/plain", Link, movie, ""},
		{"a.swf", "image/png", Plugin, movie, ""},
	} {
		doc := fromFile(t, c.name, strings.NewReader(c.body), Source{Kind: c.kind, ContentType: c.contentType})
		if got := spell(doc.Refs); got != c.want {
			t.Errorf("%s as %s, %s: got %q", c.name, c.contentType, c.kind, got)
		}
	}
}

func TestVideoIsNotReadThrough(t *testing.T) {
	video := strings.NewReader("FLV\x01\x05\x00\x00\x00\x09" + strings.Repeat("a=b.swf&", 1<<20))
	doc := fromFile(t, "a.flv", video, Source{Kind: Plugin})
	if read := video.Size() - int64(video.Len()); read > previewBytes || doc.Refs != nil {
		t.Errorf("read %d bytes, found %s", read, spell(doc.Refs))
	}
}

func TestCutFileGivesNoHalfURL(t *testing.T) {
	for _, body := range []string{
		"#EXTM3U\na.mp3\nhttp://site.test/ha", "x=a.mp3&y=http://site.test/ha", "<l><f>a.mp3</f><f>http://site.test/ha",
	} {
		broken := io.MultiReader(strings.NewReader(body), iotest.ErrReader(io.ErrUnexpectedEOF))
		doc, err := From(broken, Source{URL: testURL, Kind: Plugin})
		if err == nil || len(doc.Refs) != 1 {
			t.Errorf("%q: %s, %v", body, spell(doc.Refs), err)
		}
	}
}

func TestGuessesAreLimited(t *testing.T) {
	doc := fromPlugin(t, numbered("a=%d.png&", maxPluginGuesses+1))
	if !doc.Cut || len(doc.Refs) != maxPluginGuesses {
		t.Errorf("Cut %v, %d references", doc.Cut, len(doc.Refs))
	}
}
