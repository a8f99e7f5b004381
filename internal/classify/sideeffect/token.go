package sideeffect

import (
	"regexp"
	"strings"
	"unicode"
)

// shortestToken is in characters. A shorter one could be guessed.
const shortestToken = 8

var (
	uuid       = regexp.MustCompile(`(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
	hexDigits  = regexp.MustCompile(`(?i)^[0-9a-f]+$`)
	consonants = regexp.MustCompile(`(?i)[b-df-hj-np-tv-xz]{7}`)
	separators = regexp.MustCompile(`[^A-Za-z0-9]+`)
)

// looksRandom reports whether a machine, and no person, seems to have chosen value.
func looksRandom(value string) bool {
	if len(value) < shortestToken {
		return false
	}
	if uuid.MatchString(value) {
		return true
	}
	for _, run := range separators.Split(value, -1) {
		isHex := hexDigits.MatchString(run) && !number.MatchString(run)
		if len(run) >= shortestToken && (isHex || isMixed(run) || consonants.MatchString(run)) {
			return true
		}
	}
	// Base64 has separators of its own.
	const longToken = 16
	return len(value) >= longToken && !strings.ContainsAny(value, " :") && isMixed(separators.ReplaceAllString(value, ""))
}

// isMixed reports whether digits and cases change in run more often than in words, where "Photo2024" has one change.
func isMixed(run string) bool {
	changes := 0
	for i := 1; i < len(run); i++ {
		before, after := rune(run[i-1]), rune(run[i])
		if unicode.IsDigit(before) != unicode.IsDigit(after) || unicode.IsLower(before) && unicode.IsUpper(after) {
			changes++
		}
	}
	return changes >= 3 && changes*4 >= len(run)
}

func hasTokenName(name string) bool {
	named := words(name)
	return named.is(tokenNames) || named.has(tokenNames) && !named.has(pagingNames) && !named.has(readWords) // not pageToken
}

// mayBeToken is true of what is too long and too odd for a word or a page number.
func mayBeToken(value string) bool {
	const shortest = 5
	hasDigit := strings.ContainsAny(value, "0123456789")
	return looksRandom(value) || len(value) >= shortest && hasDigit && !separators.MatchString(value)
}

// IsSessionValue reports whether a cookie's value has the shape of a session's id, and not that of a setting.
func IsSessionValue(value string) bool { return looksRandom(value) }

// IsSessionName reports whether a cookie is named as a session's id or a token is.
func IsSessionName(name string) bool { return hasTokenName(name) || words(name).has(sessionWords) }
