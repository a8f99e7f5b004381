package extract

import (
	"strconv"
	"strings"
)

// A jsToken is a word, a mark, or the value of a string literal.
type jsToken struct {
	text     string
	isString bool
}

type jsTokens []jsToken

// is reports whether the token at i, if there is one, is the given word or mark.
func (t jsTokens) is(i int, text string) bool {
	return i >= 0 && i < len(t) && !t[i].isString && t[i].text == text
}

// tokenizeJS knows only strings and comments. A quote in a regular expression
// misleads it, but no further than the end of the line.
func tokenizeJS(source string) jsTokens {
	var tokens jsTokens
	for source = trimLeftSpace(source); source != ""; source = trimLeftSpace(source) {
		switch c := source[0]; {
		case strings.HasPrefix(source, "//"):
			source = source[lengthWhile(source, func(c byte) bool { return c != '\n' && c != '\r' }):]
		case strings.HasPrefix(source, "/*"):
			_, source, _ = strings.Cut(source[2:], "*/")
		case c == '"' || c == '\'':
			var value string
			value, source = cutJSString(source)
			tokens = append(tokens, jsToken{value, true})
		default:
			n := max(1, lengthWhile(source, isJSWord), lengthWhile(source, func(c byte) bool { return c == '=' }))
			tokens, source = append(tokens, jsToken{text: source[:n]}), source[n:]
		}
	}
	return tokens
}

func isJSWord(c byte) bool {
	return c == '_' || c == '$' || c >= 0x80 || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

func lengthWhile(s string, holds func(byte) bool) int {
	n := 0
	for n < len(s) && holds(s[n]) {
		n++
	}
	return n
}

// unknownPart stands for what only running a script would tell. It makes a URL a template, which is not fetched.
const unknownPart = "{{}}"

func cutJSString(source string) (value, rest string) {
	var out strings.Builder
	quote, rest := source[0], source[1:]
	for rest != "" && rest[0] != '\n' {
		switch {
		case rest[0] == quote:
			return out.String(), rest[1:]
		case rest[0] != '\\' || len(rest) == 1:
			out.WriteByte(rest[0])
			rest = rest[1:]
		case rest[1] == '\n' || rest[1] == '\r':
			rest = skipOneSpace(rest[1:])
		default:
			r, _, after, err := strconv.UnquoteChar(rest, quote)
			if err != nil { // as in \/, it stands for itself
				out.WriteByte(rest[1])
				rest = rest[2:]
			} else {
				out.WriteRune(r)
				rest = after
			}
		}
	}
	return unknownPart, rest
}

// split parts what follows an opening bracket at a mark, as far as the closing one. It also returns how far that is.
func (t jsTokens) split(mark string) (parts []jsTokens, length int) {
	depth, start := 0, 0
	for ; length < len(t); length++ {
		switch token := t[length]; {
		case token.isString:
		case token.text == "(" || token.text == "[" || token.text == "{":
			depth++
		case token.text == ")" || token.text == "]" || token.text == "}":
			depth--
		case token.text == mark && depth == 0:
			parts, start = append(parts, t[start:length]), length+1
		}
		if depth < 0 {
			break
		}
	}
	return append(parts, t[start:length]), length
}

// text returns the value of a sum of strings, with unknownPart for each other term.
func (t jsTokens) text() string {
	var out strings.Builder
	terms, _ := t.split("+")
	for _, term := range terms {
		isEscaped := len(term) == 4 && (term.is(0, "escape") || term.is(0, "encodeURIComponent")) && term[2].isString
		switch {
		case len(term) == 1 && term[0].isString:
			out.WriteString(term[0].text)
		case isEscaped:
			out.WriteString(variableEscaper.Replace(term[2].text))
		default:
			out.WriteString(unknownPart)
		}
	}
	return out.String()
}

var variableEscaper = strings.NewReplacer("%", "%25", "&", "%26", "+", "%2B", "?", "%3F")

// assigned returns the string at i, if it is all of the right side of an assignment.
func (t jsTokens) assigned(i int) (string, bool) {
	if !t.is(i-1, "=") || i >= len(t) || !t[i].isString || t.is(i+1, "+") || t.is(i+1, ".") {
		return "", false
	}
	return t[i].text, true
}
