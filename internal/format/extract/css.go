package extract

import (
	"bytes"
	"io"
	"slices"
	"strings"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/css"
)

func readCSS(in *input, src Source, found *collector) {
	text, refs := decode(in, cssEncoding(in.preview(), src.ContentType, src.Encoding), src, found)
	sheet, _ := io.ReadAll(text) // the input keeps any error
	if in.endedEarly() {
		// Half a URL would be a wrong one.
		sheet = sheet[:bytes.LastIndexAny(sheet, ";})")+1]
	}
	scanCSS(sheet, refs)
}

// A cssScanner follows just enough of the grammar to tell what each URL is for.
type cssScanner struct {
	refs  resolver
	lexer *css.Lexer

	atRule        string    // whose prelude is being read
	firstWord     []byte    // of the current declaration or selector
	fontFace      *fontFace // the open one
	parentheses   int
	imageSetDepth int // the depth at which strings are URLs; 0 outside image-set()

	current, previous declaration
}

// scanCSS reads a style sheet or a list of declarations.
func scanCSS(source []byte, refs resolver) {
	if !bytes.ContainsAny(source, `(@"'`) {
		return
	}
	// Clipped, or the lexer writes its end mark into the caller's spare capacity.
	s := cssScanner{refs: refs, lexer: css.NewLexer(parse.NewInputBytes(slices.Clip(source)))}
	for {
		token, text := s.lexer.Next()
		if token == css.ErrorToken {
			s.endBlock()
			return
		}
		s.take(token, text)
	}
}

func (s *cssScanner) take(token css.TokenType, text []byte) {
	if s.fontFace != nil {
		s.fontFace.take(token, text, s.firstWord)
	}
	s.current.take(token, text)
	switch token {
	case css.AtKeywordToken:
		s.atRule = cssName(text[1:])
	case css.IdentToken:
		if s.firstWord == nil {
			s.firstWord = text
		}
	case css.URLToken:
		s.found(cssURL(string(text)))
	case css.StringToken:
		s.refs.characters.addCSSString(text)
		if s.atRule == "import" || s.imageSetDepth > 0 && s.imageSetDepth == s.parentheses {
			s.found(cssString(string(text)))
		}
	case css.FunctionToken:
		s.function(cssName(text[:len(text)-1]))
	case css.LeftParenthesisToken:
		s.parentheses++
	case css.RightParenthesisToken:
		if s.parentheses == s.imageSetDepth {
			s.imageSetDepth = 0
		}
		s.parentheses = max(s.parentheses-1, 0)
	case css.LeftBraceToken, css.RightBraceToken:
		opensFontFace := token == css.LeftBraceToken && s.atRule == "font-face"
		s.endBlock()
		if opensFontFace {
			s.fontFace = new(fontFace)
		}
	case css.SemicolonToken:
		s.endStatement()
	default:
	}
}

func (s *cssScanner) endBlock() {
	s.endStatement()
	s.endDeclaration() // nothing follows the last one
	s.endFontFace()
}

func (s *cssScanner) endStatement() {
	s.endDeclaration()
	s.atRule, s.firstWord, s.parentheses, s.imageSetDepth = "", nil, 0, 0
}

func (s *cssScanner) function(name string) {
	if name == "url" {
		s.found(cssURL("(" + s.restOfFunction()))
		return
	}
	s.parentheses++
	if name == "image-set" || name == "-webkit-image-set" {
		s.imageSetDepth = s.parentheses
	}
}

// restOfFunction serves a url( spelt with hexadecimal escapes, which the lexer does not know for one.
func (s *cssScanner) restOfFunction() string {
	var rest strings.Builder
	for {
		token, text := s.lexer.Next()
		rest.Write(text)
		if token == css.ErrorToken || token == css.RightParenthesisToken {
			return rest.String()
		}
	}
}

// These load nothing in today's browsers, and sheets copy them without the files.
var obsoleteProperties = setOf("behavior -ms-behavior _behavior -moz-binding")

func (s *cssScanner) found(url string) {
	switch {
	case s.atRule == "import":
		s.refs.add(url, Style)
		s.atRule = "import conditions"
	case s.atRule != "": // in @namespace, @supports or @document, a URL is only a name
	case len(s.firstWord) <= len("-ms-behavior") && obsoleteProperties[cssName(s.firstWord)]:
	case s.fontFace != nil:
		s.fontFace.files = append(s.fontFace.files, url)
	default:
		s.current.addImage(url)
	}
}
