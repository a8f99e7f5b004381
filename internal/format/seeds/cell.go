package seeds

import (
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/net/publicsuffix"
)

type urlConfidence int

const (
	notURL    urlConfidence = iota
	maybeURL                // such as "j.smith" or "wiki.internal"
	surelyURL               // it has a scheme or a real top-level domain
)

func confidenceOf(cell string) urlConfidence {
	seed, err := parse(cell)
	if err != nil {
		return notURL
	}
	host := seed.URL.Host
	if _, known := publicsuffix.PublicSuffix(host[strings.LastIndexByte(host, '.')+1:]); known || !seed.SchemeAssumed {
		return surelyURL
	}
	return maybeURL
}

// cellEnd matches a separator where it is far likelier to end a URL than to be part of one.
var cellEnd = regexp.MustCompile(`(?i)[,;]$|[,;]https?://|/[,;]|\.(html?|php|aspx?|pdf),|[,;]"`)

// couldBeOneURL reports whether a whole line reads well as a single seed.
func couldBeOneURL(text string) bool {
	text = unwrap(cutComment(text))
	return confidenceOf(text) > notURL && !strings.ContainsFunc(text, unicode.IsSpace) && !cellEnd.MatchString(text)
}

// isMeantAsURL tells a mistyped seed from a title.
func isMeantAsURL(cell string) bool {
	firstWord, _, _ := strings.Cut(cell, " ")
	return strings.Contains(firstWord, "//") || strings.Contains(strings.TrimRight(firstWord, "."), ".")
}

func isURLHeading(cell string) bool {
	letters := strings.Join(strings.FieldsFunc(strings.ToLower(cell), func(r rune) bool { return strings.ContainsRune(" _-:\"", r) }), "")
	switch strings.TrimSuffix(letters, "s") {
	case "url", "uri", "seed", "seedurl":
		return true
	}
	return false
}
