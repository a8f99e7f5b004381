package extract

import (
	"errors"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/copal-archive/copal/internal/format/swf"
)

// IsMovie reports whether a body starts as a Flash movie does.
func IsMovie(start []byte) bool { return swf.HasSignature(start) }

func readMovie(in *input, src Source, found *collector) {
	in.left = swf.MaxBytes
	found.doc.Movies, found.doc.Encoding = true, src.Encoding
	p := newPlayer(resolver{collector: found}, src)
	p.movie = src.URL
	p.variables(src.URL.Query())

	// The player too makes what it can of a damaged movie.
	constants, err := swf.Strings(in)
	found.doc.Cut = found.doc.Cut || errors.Is(err, swf.ErrTooLarge)
	for _, s := range constants {
		text := s.Text
		if s.Legacy && p.codePage != nil || !utf8.ValidString(text) {
			text = p.fromCodePage(text)
		}
		switch s.Use {
		case swf.Load:
			p.load(text)
		case swf.Open:
			p.addTarget(text, Ref{Kind: Link})
		case swf.HTML:
			p.richText(text, false)
		case swf.Mention:
			p.value("", text)
		case swf.Send: // to fetch it would be to send an empty form
		}
	}
}

// codePageOf takes a page's encoding for that of its author's system. It returns nil for Unicode.
func codePageOf(name string) encoding.Encoding {
	enc, err := htmlindex.Get(name)
	if err != nil || hasPrefixFold(name, "utf") {
		return nil
	}
	return enc
}

func (p player) fromCodePage(text string) string {
	enc := p.codePage
	if enc == nil {
		enc = charmap.Windows1252
	}
	decoded, _ := enc.NewDecoder().String(text) // bad bytes are replaced
	return decoded
}
