package lookup

import (
	"cmp"
	"math"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/copal-archive/copal/archive"
)

var (
	// sizeInURL matches a number that is marked as a size. A bare one, or a short one after a letter, may tell two pictures apart.
	sizeInURL = regexp.MustCompile(`(?i)(?:[^a-z0-9](?:m|max[-_]?|min[-_]?)?[wh][-_=:]?\d{3,4}|` +
		`(?:width|height|size)[-_=:/]\d{2,4}|[?&]m?[wh]=\d{2,4}|[=/]s\d{3,4}[-/]|=s\d{3,4}$|` +
		`\d{2,4}(?:x|%2C|,)\d{2,4}(?:&|$)|\d{2,4}x\d{2,4}|\d{3,4}(?:px|w)\b|dpr[-_=]\d(?:\.\d+)?)`)
	number = regexp.MustCompile(`%..|\d+(?:\.\d+)?`)
)

// inNearestSize returns the captures of the image that q asks for, in the least size that is large enough or else in the largest.
// It hides no gap that the capture has noted.
func (p *PageReplay) inNearestSize(q lookupKey) ([]archive.Entry, error) {
	first := sizeInURL.FindStringIndex(q.url)
	if first == nil || q.body != "" || p.lacks(q.url) || strings.Count(q.url[:first[0]+1], "/") < 3 {
		return nil, nil
	}
	prefix, _, _ := strings.Cut(q.url[:first[0]], "?")
	entries, err := p.reader.LookupPrefix(strings.TrimRight(prefix, "0123456789"), maxCandidates)
	if err != nil {
		return nil, err
	}
	if entries, err = p.withOwn(entries, q.url, withoutSizes); err != nil {
		return nil, err
	}
	wanted := withoutSizes(q.url)
	entries = slices.DeleteFunc(entries, func(e archive.Entry) bool {
		return e.Status != http.StatusOK || e.IsBroken() || !strings.HasPrefix(e.MIME, "image/") || withoutSizes(e.URL) != wanted
	})
	if len(entries) == 0 {
		return nil, nil
	}
	isOfItsTime := func(e archive.Entry) bool { return !p.IsFromAnotherTime(e) }
	best := slices.MinFunc(entries, func(a, b archive.Entry) int {
		return cmp.Or(prefer(isOfItsTime, a, b), cmp.Compare(misfit(a.URL, q.url), misfit(b.URL, q.url)))
	})
	return slices.DeleteFunc(entries, func(e archive.Entry) bool { return e.URL != best.URL }), nil
}

func withoutSizes(url string) string {
	return FuzzyKey(sizeInURL.ReplaceAllStringFunc(url, func(size string) string { return number.ReplaceAllString(size, "0") }))
}

// misfit is least for the smallest picture that is no smaller than the wanted one.
func misfit(held, wanted string) float64 {
	const tooSmall = 1e6
	excess := magnitude(held) - magnitude(wanted)
	if excess < 0 {
		return tooSmall - excess
	}
	return excess
}

// magnitude returns the logarithm of the product of a URL's sizes.
func magnitude(url string) (sum float64) {
	for _, size := range sizeInURL.FindAllString(url, -1) {
		for _, digits := range number.FindAllString(size, -1) {
			n, _ := strconv.ParseFloat(digits, 64) // an escape counts for nothing
			sum += math.Log1p(n)
		}
	}
	return sum
}
