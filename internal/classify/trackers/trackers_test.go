package trackers

import (
	"regexp"
	"slices"
	"testing"

	"github.com/copal-archive/copal/internal/net/weburl"
)

func TestMatch(t *testing.T) {
	for url, want := range map[string]bool{
		"https://doubleclick.net/a":               true,
		"https://www.google-analytics.com/a":      true,
		"https://bat.bing.com:8443/a":             true,
		"https://stats2.site.test/a":              true,
		"https://ad.site.test/a":                  true,
		"https://site.test/js/Matomo.PHP?idsite=": true,
		"https://site.test/g/collect":             true,

		"https://notdoubleclick.net/a":        false,
		"https://doubleclick.net.site.test/a": false,
		"https://www.bing.com/a":              false,
		"https://statistics.site.test/a":      false,
		"https://www.stats.site.test/a":       false,
		"https://site.test/soundtrack.js":     false,
		"https://site.test/track.mp3":         false,
		"https://site.test/track/7":           false,
		"https://site.test/a?next=/collect":   false,
	} {
		u, err := weburl.Parse(url)
		if err != nil {
			t.Fatal(err)
		}
		if got := Match(u); got != want {
			t.Errorf("Match(%s) = %v, want %v", url, got, want)
		}
	}
}

func TestListsAreSortedAndInLowerCase(t *testing.T) {
	valid := regexp.MustCompile(`^[a-z0-9_-]+(\.[a-z0-9-]+)*$`)
	for name, list := range map[string]string{"domains": domainList, "hostwords": hostWordList, "filewords": fileWordList} {
		words := entries(list)
		if len(words) == 0 || !slices.IsSorted(words) {
			t.Errorf("%s.txt is empty or not sorted", name)
		}
		for _, word := range words {
			if !valid.MatchString(word) {
				t.Errorf("%s.txt: %q is not a name in lower case", name, word)
			}
		}
	}
}

func TestEntriesSkipsCommentsAndBlankLines(t *testing.T) {
	if got := entries("# note\r\na\r\n\n b"); !slices.Equal(got, []string{"a", "b"}) {
		t.Errorf("got %q", got)
	}
}
