package extract

import (
	"strings"
	"testing"
)

func TestEncodings(t *testing.T) {
	const day = "\x93\xfa" // 日 in Shift_JIS
	padding := "<script>" + strings.Repeat(" ", 3000) + "</script>"
	page, sheet := Source{ContentType: "text/html"}, Source{Kind: Style, Encoding: "shift_jis"}
	for name, c := range map[string]struct {
		src                  Source
		body, encoding, want string
	}{
		"meta":           {page, "<meta charset=sjis><img src=" + day + "?" + day + ">", "shift_jis", "image:%E6%97%A5?%93%FA"},
		"late meta":      {page, padding + "<meta charset=koi8-r><img src=\xd1?\xd1>", "koi8-r", "image:%D1%8F?%D1"},
		"comment":        {page, `<!--<meta charset="latin1">--><meta charset=utf-8><img src=å>`, "utf-8", "image:%C3%A5"},
		"only a comment": {page, `<!-- é <meta charset=koi8-r> --><img src=å>`, "utf-8", "image:%C3%A5"},
		"script":         {page, `<script>"<meta charset=sjis>"</script>` + padding + "<meta charset=koi8-r>", "koi8-r", ""},
		"attribute":      {page, `<p title="<meta charset=sjis>"><meta name=a content="charset=sjis"><img src=å>`, "utf-8", "image:%C3%A5"},
		"unknown first":  {page, `<meta charset=no><meta content="text/html; charset='koi8-r'" http-equiv=Content-Type>`, "koi8-r", ""},
		"false UTF-16":   {page, "<meta charset=utf-16><img src=å>", "utf-8", "image:%C3%A5"},
		"header wins":    {Source{ContentType: "text/html; charset=utf-8"}, "<meta charset=sjis><img src=?日>", "utf-8", "image:page?%E6%97%A5"},
		"BOM wins":       {Source{ContentType: "text/html; charset=sjis"}, "\ufeff<img src=é>", "utf-8", "image:%C3%A9"},
		"UTF-16":         {page, "\xff\xfe<\x00a\x00 \x00h\x00r\x00e\x00f\x00=\x00?\x00\xe9\x00>\x00", "utf-16le", "link:page?%C3%A9"},
		"late UTF-8":     {page, padding + "<img src=é.png>", "utf-8", "image:%C3%A9.png"},
		"late Latin-1":   {page, padding + "<img src=\xe9.png?\xe9>", "windows-1252", "image:%C3%A9.png?%E9"},
		"inline styles": {page, "<meta charset=sjis><style>a{b:url(a?" + day + ")}</style><p style=b:url(b?" + day + ")>",
			"shift_jis", "image:a?%93%FA image:b?%E6%97%A5"},
		"referrer's":  {sheet, "a{b:url(a?" + day + ")}", "shift_jis", "image:a?%93%FA"},
		"@charset":    {sheet, `@charset "UTF-8";a{b:url(a?日)}`, "utf-8", "image:a?%E6%97%A5"},
		"sheet's BOM": {sheet, "\ufeff@import 'a?日';", "utf-8", "style:a?%E6%97%A5"},
		"XML": {Source{ContentType: "image/svg+xml"}, "<?xml version='1.0' encoding='latin1'?><image href='\xe9'/>",
			"windows-1252", "image:%C3%A9"},
	} {
		if doc := from(t, c.body, c.src); doc.Encoding != c.encoding || spell(doc.Refs) != c.want {
			t.Errorf("%s: %s in %s; want %s in %s", name, spell(doc.Refs), doc.Encoding, c.want, c.encoding)
		}
	}
}
