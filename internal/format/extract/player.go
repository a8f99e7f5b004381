package extract

import (
	"cmp"
	"encoding/hex"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"

	"github.com/copal-archive/copal/internal/net/weburl"
)

// A player resolves references as a plug-in did: against its base, whichever file names them.
type player struct {
	resolver
	fallbackBase *weburl.URL // what a guess may be relative to instead
	movie        *weburl.URL // nil if not known
	codePage     encoding.Encoding
}

func newPlayer(refs resolver, src Source) player {
	refs.base = cmp.Or(src.Base, src.URL)
	return player{resolver: refs, fallbackBase: src.URL, codePage: codePageOf(src.Encoding)}
}

// load adds what the plug-in is sure to ask for.
func (p player) load(value string) { p.addRef(value, Ref{Kind: Plugin, Base: p.base}) }

// variables reads name=value&name=value, as in flashvars and the files of loadVariables.
func (p player) variables(text string) {
	for pair := range strings.SplitSeq(text, "&") {
		name, value, _ := strings.Cut(pair, "=")
		if value = unescapeVariable(value); !utf8.ValidString(value) {
			value = p.fromCodePage(value)
		}
		p.value(name, value)
	}
}

// unescapeVariable leaves a stray percent sign alone, where net/url gives up.
func unescapeVariable(value string) string {
	if !strings.ContainsAny(value, "%+") {
		return value
	}
	out := make([]byte, 0, len(value))
	for i := 0; i < len(value); i++ {
		c := value[i]
		if c == '+' {
			c = ' '
		} else if c == '%' && i+2 < len(value) {
			if decoded, err := hex.DecodeString(value[i+1 : i+3]); err == nil {
				c, i = decoded[0], i+2
			}
		}
		out = append(out, c)
	}
	return string(out)
}

// value guesses at what a variable, a parameter, an attribute or a constant holds.
func (p player) value(name, text string) {
	text = strings.Trim(text, asciiSpace)
	switch {
	case !strings.ContainsAny(text, "./"):
	case hasPrefixFold(text, "javascript:"):
		p.addTarget(text, Ref{Kind: Link, Guess: true})
	case strings.Contains(text, "<"):
		p.richText(text, true)
	default:
		for item := range listItems(text) {
			p.guessFile(name, item)
		}
	}
}

// richText reads the little HTML that a text field knows.
func (p player) richText(text string, guess bool) {
	p.eachElement(strings.NewReader(text), func(t *tag) {
		switch t.name {
		case "a":
			p.addTarget(t.get("href"), Ref{Kind: Link, Guess: guess})
		case "img":
			p.guessFile("src", t.get("src")) // it may name a symbol of the movie instead
		}
	}, nil)
}

func (p player) guessFile(name, value string) {
	if !p.chargeValue() {
		return
	}
	value, kind := fileNamedBy(name, value)
	if kind == "" || isBoilerplate(value, p.base) {
		return
	}
	p.guesses++
	if p.guesses > maxPluginGuesses {
		p.doc.Cut = true
		return
	}
	ref, first, second := Ref{Kind: kind, Guess: true}, p.resolver, p.fallbackBase
	if kind == Plugin {
		ref.Base = p.base
		if p.movie != nil && videoExtensions[extensionOf(value)] {
			first.base, second = p.movie, p.base
		}
		ref.Fallback = first.resolveAlternative(value, second)
	}
	first.addRef(value, ref)
}

// Video is the one thing that Flash looked for beside the movie.
var videoExtensions = setOf(".flv .f4v .mp4 .m4v")

// resolveAlternative resolves value against another base, and returns nil if that changes nothing.
func (r resolver) resolveAlternative(value string, base *weburl.URL) *weburl.URL {
	other := r
	other.base = base
	if base == nil || !other.chargeURL(value) {
		return nil
	}
	first, err := r.base.ResolveIn(value, r.encoding)
	second, otherErr := base.ResolveIn(value, r.encoding)
	if err != nil || otherErr != nil || first.String() == second.String() {
		return nil
	}
	return second
}

// chargeValue counts one value, and reports whether it is within the limit. Each takes several regular expressions.
func (c *collector) chargeValue() bool {
	c.values++
	c.doc.Cut = c.doc.Cut || c.values > maxPluginValues
	return c.values <= maxPluginValues
}
