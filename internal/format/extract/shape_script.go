package extract

import "bytes"

var literals = setOf("true false null")

// inlineScript parts a script into its code, whose set of words tells it from other scripts, and its strings, which are data.
// A page may have megabytes of it, and may be JSON, so it is not tokenized as JavaScript.
func (s *Shape) inlineScript(source []byte) {
	var sum uint64
	var name string // the latest word or key
	words := map[string]bool{}
	for len(source) > 0 {
		switch c := source[0]; {
		case isASCIILetter(c):
			end := 1
			for end < len(source) && isASCIILetter(source[end]) {
				end++
			}
			name, source = string(source[:end]), source[end:]
			if !words[name] && !literals[name] {
				words[name] = true
				sum += fingerprint(name)
			}
		case c == '"' || c == '\'' || c == '`':
			var text []byte
			text, source = cutString(source)
			if isKey := bytes.HasPrefix(bytes.TrimLeft(source, " "), []byte(":")); isKey {
				name = string(text[:min(len(text), maxShapeValue)])
			} else {
				s.Settings.add(name, text)
			}
		default:
			source = source[1:]
		}
	}
	if len(words) > 0 { // JSON runs nothing
		s.script(sum)
	}
}

func isASCIILetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' }

// cutString returns the contents of the string that source starts with, and what follows it.
func cutString(source []byte) (text, rest []byte) {
	quote := source[0]
	for i := 1; i < len(source); i++ {
		switch c := source[i]; {
		case c == '\\':
			i++
		case c == quote, c == '\n' && quote != '`':
			return source[1:i], source[i+1:]
		}
	}
	return source[1:], nil
}
