package extract

import (
	"strings"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/css"
)

// A Selector is one simple CSS selector: an element's name, a class, an id or a test of an attribute.
type Selector struct {
	Attribute string // "" for the element's name
	Operator  string // as in CSS, or "" if the attribute only has to be there
	Value     string
}

// Selectors returns the simple selectors that a selector list is made of.
func Selectors(list string) (parts []Selector) {
	lexer := css.NewLexer(parse.NewInputString(list))
	previous := ""
	for {
		kind, text := lexer.Next()
		switch {
		case kind == css.ErrorToken:
			return parts
		case kind == css.HashToken:
			parts = append(parts, Selector{"id", "=", cssUnescape(string(text[1:]))})
		case kind == css.IdentToken && previous == ".":
			parts = append(parts, Selector{"class", "=", cssUnescape(string(text))})
		case kind == css.IdentToken && previous != ":":
			parts = append(parts, Selector{"", "=", cssName(text)})
		case kind == css.LeftBracketToken:
			parts = append(parts, attributeSelector(lexer))
		}
		previous = string(text)
	}
}

// attributeSelector reads what follows a "[".
func attributeSelector(lexer *css.Lexer) (s Selector) {
	for {
		switch kind, text := lexer.Next(); {
		case kind == css.ErrorToken || kind == css.RightBracketToken:
			return s
		case kind == css.WhitespaceToken || s.Value != "":
		case s.Operator == "" && text[len(text)-1] == '=':
			s.Operator = string(text)
		case s.Operator == "":
			s.Attribute += cssName(text)
		case kind == css.StringToken:
			s.Value = cssString(string(text))
		default:
			s.Value = cssUnescape(string(text))
		}
	}
}

// Matches reports whether an element of the page may match.
func (s Selector) Matches(page *Shape) bool {
	values := page.Attributes[s.Attribute]
	matches := strings.Contains
	switch s.Operator {
	case "":
		return len(values) > 0
	case "=":
		return values[s.Value]
	case "^=", "|=":
		matches = strings.HasPrefix
	case "$=":
		matches = strings.HasSuffix
	}
	wanted := strings.TrimSpace(s.Value)
	for value := range values {
		if matches(value, wanted) {
			return true
		}
	}
	return false
}

func (s Selector) String() string {
	switch {
	case s.Attribute == "":
		return s.Value
	case s.Attribute == "id" && s.Operator == "=":
		return "#" + s.Value
	case s.Attribute == "class" && s.Operator == "=":
		return "." + s.Value
	}
	return "[" + s.Attribute + s.Operator + s.Value + "]"
}
