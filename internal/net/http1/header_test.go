package http1

import (
	"slices"
	"testing"
)

func TestHeaderEditsAreCopies(t *testing.T) {
	h := slices.Grow(Header{{"a", "1"}, {"TE", "x"}, {"A", "2"}}, 4)
	before := slices.Clone(h)
	for _, c := range []struct{ got, want Header }{
		{h.With("A", "3"), Header{{"a", "3"}, {"TE", "x"}}},
		{h.With("B", "3"), append(slices.Clone(h), Field{"B", "3"})},
		{h.With("C", "4"), append(slices.Clone(h), Field{"C", "4"})},
		{h.Without("A"), Header{{"TE", "x"}}},
		{h.EndToEnd(), Header{{"a", "1"}, {"A", "2"}}},
		{h, before},
	} {
		if !slices.Equal(c.got, c.want) {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}

func TestMediaType(t *testing.T) {
	if got := (Header{{"content-type", "Text/HTML ; charset=x"}}).MediaType(); got != "text/html" {
		t.Errorf("got %q", got)
	}
}

func TestFormatAddsNoLines(t *testing.T) {
	got := string(Format("GET /\n HTTP/1.1", Header{{"A\r", "1\r\nB: 2\x00"}}))
	if want := "GET /  HTTP/1.1\r\nA : 1  B: 2 \r\n\r\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
