package extract

import "testing"

func TestFormatIsChosenAsABrowserWould(t *testing.T) {
	const body = `<html><image href=markup /></html> a{b:url(css)}`
	for _, c := range []struct {
		contentType string
		kind        Kind
		reads       bool
		want        string
	}{
		{"TEXT/HTML;charset=x", "", true, "image:markup"},
		{"text/html, text/html", Frame, true, "image:markup"},
		{"", Link, true, "image:markup"},
		{"unknown/unknown", "", true, "image:markup"},
		{"image/svg+xml", Image, true, "image:markup"},
		{"text/css", "", true, "image:css"},
		{"text/plain", Style, true, "image:css"},
		{"text/plain", "", false, ""},
		{"text/html", Image, false, ""},
		{"", Script, false, ""},
		{"image/png", Link, false, ""},
	} {
		src := Source{ContentType: c.contentType, Kind: c.kind}
		if got := spell(from(t, body, src).Refs); got != c.want || Reads(src) != c.reads {
			t.Errorf("%+v: got %q, Reads %v", c, got, Reads(src))
		}
	}
}

func TestIsPage(t *testing.T) {
	for in, want := range map[[2]string]bool{
		{"text/html", "%PDF-"}:         true,
		{"application/xhtml+xml", ""}:  true,
		{"", "\n <!DOCTYPE html><p>"}:  true,
		{"", "plain <a href=x>"}:       false,
		{"text/plain", "<html><body>"}: false,
	} {
		if IsPage(in[0], []byte(in[1])) != want {
			t.Errorf("IsPage(%q) is not %v", in, want)
		}
	}
}
