package sideeffect

import (
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/copal-archive/copal/internal/net/weburl"
)

// longestCommand is in words. What is longer is a title, as in /how-to-delete-files.
const longestCommand = 3

// commandIn returns the word by which merely following u changes something, if there is one.
func commandIn(u *weburl.URL) string {
	params := formParameters(u.Query())
	for _, p := range params {
		if word := commandInParameter(p); word != "" {
			return word
		}
	}
	if staticFiles[u.Ext()] {
		return ""
	}
	return commandInPath(u.Path(), commandsFor(params))
}

// commandsFor returns the words that make the end of a path a command, given what its query names.
func commandsFor(params []parameter) (commands []vocabulary) {
	for _, p := range params {
		switch {
		case !isID(p.value) || p.isPaging():
		case isIDName(p.name) || !p.isSelector():
			return anyCommand
		default: // as in /watch?v=… and /archive?year=…
			commands = []vocabulary{commandWords}
		}
	}
	return commands
}

var anyCommand = []vocabulary{commandWords, objectCommands}

func commandInParameter(p parameter) string {
	name, value := words(p.name), words(p.value)
	switch {
	case name.has(logoutWords), name.startsWith(commandWords), name.endsWith(commandWords), name.is(commandWords):
		return p.name
	case p.isAction() && isReadingAction(p.value):
		return ""
	case p.isAction():
		return commandInAction(p.value)
	case name.is(routeNames), strings.Contains(p.value, "/") && p.name == "q":
		return commandInPath(p.value, nil)
	case value.endsWith(logoutWords) && strings.Contains(p.value, ":") && !strings.Contains(p.value, "/"): // as in Special:UserLogout
		return p.value
	}
	return ""
}

// commandInAction also finds a command that is run together with its object, as in "trashcomment".
func commandInAction(action string) string {
	if word := words(action).first(logoutWords, commandWords, objectCommands); word != "" {
		return word
	}
	const shortestPrefix = 4
	for length := len(action) - 1; length >= shortestPrefix; length-- {
		if prefix := strings.ToLower(action[:length]); commandWords[prefix] || objectCommands[prefix] {
			return prefix
		}
	}
	return ""
}

// commandInPath takes the commands that its last segment may be on account of the query.
func commandInPath(p string, byQuery []vocabulary) string {
	segments := segmentsOf(p)
	for i, segment := range segments {
		var commands []vocabulary // of the object that stands beside it, if one does
		isLast := i == len(segments)-1
		switch {
		case !isLast && isID(segments[i+1]), i > 0 && isID(segments[i-1]) && !isDate(segments[:i]):
			commands = anyCommand
		case isLast:
			commands = byQuery
		}
		isTitle := isLast && i > 0 && titleFolders[segments[i-1]] && commands == nil
		if isTitle && !words(segment).endsWith(logoutWords) {
			break
		}
		if word := commandInSegment(segment, commands); word != "" {
			return word
		}
	}
	return ""
}

// commandInSegment tells /posts/3/vote and delete_post.php from titles, such as /wiki/Vote and /2025/09/like-water.
func commandInSegment(segment string, ofObject []vocabulary) string {
	extension := strings.ToLower(path.Ext(segment))
	stem := segment[:len(segment)-len(extension)]
	name, isScript := words(stem), scriptFiles[extension]
	switch {
	case len(name) == 0 || len(name) > longestCommand:
		return ""
	case name.endsWith(logoutWords):
		return name.first(logoutWords)
	case name.startsWith(readWords) || name.endsWith(readWords) && !name.startsWith(commandWords) && !name.startsWith(objectCommands):
		return ""
	case isScript:
		return name.first(anyCommand...)
	case ofObject != nil && (!isTitle(stem) || len(name) == 1):
		return name.first(ofObject...)
	case isTitle(stem), strings.ContainsAny(stem, "0123456789"):
		return ""
	case name.is(commandWords):
		return strings.Join(name, " ")
	case isCamelCase(stem) && name.startsWith(commandWords):
		return name[0]
	}
	return ""
}

func isTitle(segment string) bool {
	first := []rune(segment)[0]
	return unicode.IsUpper(first) && !isCamelCase(segment) || strings.ContainsAny(segment, " :(")
}

var (
	camelCase = regexp.MustCompile(`^[A-Za-z][a-z]+([A-Z][a-z]+)+$`)
	number    = regexp.MustCompile(`^\d+$`)
	datePath  = regexp.MustCompile(`(^|/)(19|20)\d\d(/[01]?\d(/[0-3]?\d)?)?$`)
)

func isCamelCase(text string) bool { return camelCase.MatchString(text) }

func isID(text string) bool { return number.MatchString(text) || looksRandom(text) }

func isDate(segments []string) bool { return datePath.MatchString(strings.Join(segments, "/")) }

// segmentsOf returns a path's segments, decoded and without the empty ones.
func segmentsOf(p string) (segments []string) {
	for segment := range strings.FieldsFuncSeq(p, func(r rune) bool { return r == '/' }) {
		if decoded, err := url.PathUnescape(segment); err == nil {
			segment = decoded
		}
		segments = append(segments, segment)
	}
	return segments
}

// IsNamedFor reports whether a control's label or markup names a command that r has too, as a "Watch" button's request does.
func IsNamedFor(control string, r Request) bool {
	sent := words(r.URL.Target + " " + string(r.Body))
	shared := slices.DeleteFunc(words(control), func(word string) bool { return !slices.Contains(sent, word) })
	return shared.has(writeWords, commandWords, objectCommands)
}
