package weburl

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
)

// encodeQuery escapes the non-ASCII characters of ref's query as bytes of enc.
func encodeQuery(ref string, enc encoding.Encoding) string {
	end := strings.IndexByte(ref, '#')
	if end < 0 {
		end = len(ref)
	}
	start := strings.IndexByte(ref[:end], '?')
	if enc == nil || start < 0 || strings.IndexFunc(ref[start:end], isNonASCII) < 0 || !extendsASCII(enc) {
		return ref
	}
	var out strings.Builder
	rest := ref[start:end]
	out.WriteString(ref[:start])
	for rest != "" {
		ascii, wide, after := cutNonASCIIRun(rest)
		out.WriteString(ascii)
		writeEncoded(&out, wide, enc)
		rest = after
	}
	out.WriteString(ref[end:])
	return out.String()
}

// writeEncoded takes a whole run at once, since ISO-2022-JP shifts in and out once for it.
func writeEncoded(out *strings.Builder, run string, enc encoding.Encoding) {
	if encoded, ok := encode(run, enc); ok {
		writeEscaped(out, encoded)
		return
	}
	for _, r := range run {
		if encoded, ok := encode(string(r), enc); ok {
			writeEscaped(out, encoded)
		} else {
			fmt.Fprintf(out, "%%26%%23%d%%3B", r) // "&#233;", as the standard says
		}
	}
}

// encode reports false if enc lacks a character of s. It decodes again to find
// out, because some encoders put a substitute in its place and give no error.
func encode(s string, enc encoding.Encoding) (string, bool) {
	encoded, err := enc.NewEncoder().String(s)
	if err != nil {
		return "", false
	}
	decoded, err := enc.NewDecoder().String(encoded)
	return encoded, err == nil && utf8.RuneCountInString(decoded) == utf8.RuneCountInString(s)
}

func writeEscaped(out *strings.Builder, encoded string) {
	for _, c := range []byte(encoded) {
		if c <= ' ' || c > '~' || c == '#' {
			fmt.Fprintf(out, "%%%02X", c)
		} else {
			out.WriteByte(c)
		}
	}
}

// extendsASCII is false for UTF-16, whose documents send their queries in UTF-8.
func extendsASCII(enc encoding.Encoding) bool {
	encoded, err := enc.NewEncoder().String("a")
	return err == nil && encoded == "a"
}

func cutNonASCIIRun(s string) (ascii, wide, after string) {
	start := strings.IndexFunc(s, isNonASCII)
	if start < 0 {
		return s, "", ""
	}
	end := start
	for end < len(s) && s[end] >= utf8.RuneSelf {
		end++
	}
	return s[:start], s[start:end], s[end:]
}

func isNonASCII(r rune) bool { return r >= utf8.RuneSelf }

// escapeStrayBytes keeps the bytes that are not UTF-8, as in an old server's
// Location field. The parser would turn them all into U+FFFD.
func escapeStrayBytes(s string) string {
	if utf8.ValidString(s) {
		return s
	}
	var out strings.Builder
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		if r == utf8.RuneError && size == 1 {
			writeEscaped(&out, s[:1])
		} else {
			out.WriteString(s[:size])
		}
		s = s[size:]
	}
	return out.String()
}
