package recorder

import (
	"strings"
	"testing"
)

func TestMaskingLeavesNamesAttributesAndLengths(t *testing.T) {
	for line, want := range map[string]string{
		"cookie: a=1; b=x=y;bare":            "cookie: a=*; b=***;****",
		"Set-Cookie:id=abc; Path=/; Secure":  "Set-Cookie:id=***; Path=/; Secure",
		"Set-Cookie: id=ab\r\n cd; Path=/":   "Set-Cookie: id=*******; Path=/",
		"Authorization: Bearer a.b":          "Authorization: Bearer ***",
		"Authorization: token":               "Authorization: *****",
		"X-Cookie: a=1\r\nLocation: /cookie": "X-Cookie: a=1\r\nLocation: /cookie",
	} {
		head := []byte("HTTP/1.1 200 OK\r\n" + line + "\r\n\r\n")
		maskFields(head, true)
		if string(head) != "HTTP/1.1 200 OK\r\n"+want+"\r\n\r\n" {
			t.Errorf("got %q, want %q", head, want)
		}
	}
}

func TestAPasswordIsMaskedInEachSpelling(t *testing.T) {
	var p Passwords
	p.Add(`a "b"!ø`)
	for _, spelling := range []string{`a "b"!ø`, `a \"b\"!ø`, "a+%22b%22%21%C3%B8", "a%20%22b%22!%C3%B8"} {
		if text := []byte("<" + spelling + ">"); !p.Mask(text) || string(text) != "<"+strings.Repeat("*", len(spelling))+">" {
			t.Errorf("%s became %s", spelling, text)
		}
	}
}
