package weburl

import (
	"testing"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"
)

func TestResolveIn(t *testing.T) {
	base := mustParse(t, "http://site.test/")
	substituting, _ := charset.Lookup("shift_jis")
	for _, c := range []struct {
		enc       encoding.Encoding
		ref, want string
	}{
		{japanese.ShiftJIS, "/日?日表アé😀#日", `/%E6%97%A5?%93%FA%95\%83A%26%23233%3B%26%23128512%3B`},
		{substituting, "?a=日é", "/?a=%93%FA%26%23233%3B"},
		{japanese.ISO2022JP, "?q=日本", "/?q=%1B$BF|K\\%1B(B"},
		{charmap.Windows1252, "é?é=€&b=%C3", "/%C3%A9?%E9=%80&b=%C3"},
		{charmap.Windows1252, "a#?é", "/a"},
		{unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), "?é", "/?%C3%A9"},
		{unicode.UTF8, "?é", "/?%C3%A9"},
		{nil, "?é", "/?%C3%A9"},
	} {
		if got, err := base.ResolveIn(c.ref, c.enc); err != nil || got.Target != c.want {
			t.Errorf("ResolveIn(%q, %v) = %v, %v; want %s", c.ref, c.enc, got, err, c.want)
		}
	}
}
