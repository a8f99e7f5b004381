package extract

import (
	"bytes"
	"testing"

	st "github.com/copal-archive/copal/internal/format/swf/swftest"
)

var busyMovie = st.Script(
	st.LoadMovie(st.String("a.swf"), 1),
	st.GetURL(st.String("page"), "_blank"),
	st.GetConstantURL("javascript:window.open('popup')", ""),
	st.GetConstantURL("FSCommand:quit", ""),
	st.LoadMovie(st.Add(st.String("scenes/scene"), st.Get("n"), st.String(".png")), 2),
	st.Call("form", "sendAndLoad", st.String("mail.php")),
	st.Set("film", st.String("b.flv")),
	st.Set("list", st.String("c.xml")),
)

func TestMovie(t *testing.T) {
	doc := fromFile(t, "m/main.swf?x=q.txt", bytes.NewReader(st.Zlib(busyMovie)), Source{Kind: Plugin, Base: testURL})
	if got, want := spell(doc.Refs), "plugin?:q.txt plugin:a.swf link:page link:popup plugin?:m/b.flv plugin?:c.xml"; got != want {
		t.Fatalf("got %s\nwant %s", got, want)
	}
	if got := places(doc.Refs[5]); got != "/d/c.xml /d/page /d/m/c.xml" || !doc.Movies || doc.Scripted || doc.Cut {
		t.Errorf("%s in %+v", got, doc)
	}
}

func TestOldMoviesUseThePagesEncoding(t *testing.T) {
	for _, c := range []struct {
		version              int
		name, encoding, want string
	}{
		{5, "\x93\xfa.swf", "shift_jis", "plugin:%E6%97%A5.swf"},
		{5, "\xe9.swf", "utf-8", "plugin:%C3%A9.swf"},
		{6, "é.swf", "shift_jis", "plugin:%C3%A9.swf"},
	} {
		movie := st.Movie{Version: c.version, Frames: []st.Frame{{Script: st.GetConstantURL(c.name, "_level1")}}}
		doc := from(t, string(movie.Bytes()), Source{Kind: Plugin, Encoding: c.encoding})
		if got := spell(doc.Refs); got != c.want || doc.Encoding != c.encoding {
			t.Errorf("%+v: got %s, and %q for its children", c, got, doc.Encoding)
		}
	}
}
