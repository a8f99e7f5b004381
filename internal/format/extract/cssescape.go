package extract

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

func cssName(token []byte) string { return strings.ToLower(cssUnescape(string(token))) }

// cssURL returns the value of a url() token.
func cssURL(token string) string {
	_, value, _ := strings.Cut(token, "(")
	value = strings.Trim(strings.TrimSuffix(value, ")"), asciiSpace)
	if value != "" && (value[0] == '"' || value[0] == '\'') {
		return cssString(value)
	}
	return cssUnescape(value)
}

// cssString returns the value of a string token, which the end of input may have left open.
func cssString(token string) string { return cssUnescape(strings.TrimSuffix(token[1:], token[:1])) }

func cssUnescape(s string) string {
	if !strings.Contains(s, `\`) {
		return s
	}
	var out strings.Builder
	for s != "" {
		before, after, _ := strings.Cut(s, `\`)
		out.WriteString(before)
		s = writeCSSEscape(&out, after)
	}
	return out.String()
}

// writeCSSEscape takes what follows a backslash, and returns what is left of it.
func writeCSSEscape(out *strings.Builder, s string) string {
	head := s[:min(len(s), 6)]
	digits := len(head) - len(strings.TrimLeft(head, "0123456789abcdefABCDEF"))
	switch {
	case digits > 0:
		code, _ := strconv.ParseInt(s[:digits], 16, 32) // six digits always fit
		if code == 0 {
			code = utf8.RuneError
		}
		out.WriteRune(rune(code))
		return skipOneSpace(s[digits:])
	case s == "" || s[0] == '\n' || s[0] == '\r' || s[0] == '\f': // a string goes on on the next line
		return skipOneSpace(s)
	default:
		out.WriteByte(s[0])
		return s[1:]
	}
}

func skipOneSpace(s string) string {
	switch {
	case strings.HasPrefix(s, "\r\n"):
		return s[2:]
	case s != "" && isSpace(s[0]):
		return s[1:]
	default:
		return s
	}
}
