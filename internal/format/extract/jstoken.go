package extract

import (
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"
)

// A jsToken is a word, a punctuator, or the value of a string literal.
type jsToken struct {
	text     string
	isString bool
}

type jsTokens []jsToken

// is reports whether the token at i, if there is one, is the given word or punctuator.
func (t jsTokens) is(i int, text string) bool {
	return i >= 0 && i < len(t) && !t[i].isString && t[i].text == text
}

// maxSyntaxErrors ends the reading of a broken script. The lexer takes time linear in the script's size to describe each error.
const maxSyntaxErrors = 32

// tokenizeJS drops white space and comments, and goes on after a syntax error.
func tokenizeJS(source string) jsTokens {
	input := parse.NewInputString(source)
	lexer := js.NewLexer(input)
	var tokens jsTokens
	previous := js.SemicolonToken
	// After an error in the last character, the lexer stands past the end, and would panic.
	for syntaxErrors := 0; syntaxErrors < maxSyntaxErrors && input.Offset() < len(source); {
		kind, text := lexer.Next()
		if (kind == js.DivToken || kind == js.DivEqToken) && !endsOperand(previous) {
			kind, text = lexer.RegExp()
		}
		switch kind {
		case js.WhitespaceToken, js.LineTerminatorToken, js.CommentToken, js.CommentLineTerminatorToken:
			continue
		case js.StringToken:
			tokens = append(tokens, jsToken{unquoteJS(string(text)), true})
		case js.ErrorToken:
			if errors.Is(lexer.Err(), io.EOF) {
				return tokens
			}
			syntaxErrors++
			input.Skip() // the lexer would put the bad text in front of the next token
			tokens = append(tokens, jsToken{text: unknownPart})
		default:
			tokens = append(tokens, jsToken{text: string(text)})
		}
		previous = kind
	}
	return tokens
}

// endsOperand reports whether a slash after this token divides. After any other, it starts a regular expression.
func endsOperand(kind js.TokenType) bool {
	switch kind {
	case js.ReturnToken, js.TypeofToken, js.CaseToken:
		return false
	case js.CloseParenToken, js.CloseBracketToken, js.CloseBraceToken, js.IncrToken, js.DecrToken,
		js.StringToken, js.RegExpToken, js.TemplateToken, js.TemplateEndToken, js.PrivateIdentifierToken, js.ErrorToken:
		return true
	default:
		return js.IsIdentifierName(kind) || js.IsNumeric(kind)
	}
}

// unknownPart stands for what only running a script would tell. It makes a URL a template, which is not fetched.
const unknownPart = "{{}}"

// unquoteJS returns the value of a string literal.
func unquoteJS(literal string) string {
	var out strings.Builder
	quote := literal[0]
	for rest := literal[1 : len(literal)-1]; rest != ""; {
		switch {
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
	return out.String()
}

// split splits the tokens after an opening bracket at each separator. It also returns the distance to the closing bracket.
func (t jsTokens) split(separator string) (parts []jsTokens, length int) {
	depth, start := 0, 0
	for ; length < len(t); length++ {
		switch token := t[length]; {
		case token.isString:
		case token.text == "(" || token.text == "[" || token.text == "{":
			depth++
		case token.text == ")" || token.text == "]" || token.text == "}":
			depth--
		case token.text == separator && depth == 0:
			parts = append(parts, t[start:length])
			start = length + 1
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
