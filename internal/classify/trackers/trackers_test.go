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
		u := parse(t, url)
		if got := Match(u, parse(t, "https://page.test/")); got != want {
			t.Errorf("Match(%s) = %v, want %v", url, got, want)
		}
		if Match(u, parse(t, "https://www."+u.Site()+"/")) {
			t.Errorf("%s is a tracker's on its own site", url)
		}
	}
}

func parse(t *testing.T, url string) *weburl.URL {
	t.Helper()
	u, err := weburl.Parse(url)
	if err != nil {
		t.Fatal(err)
	}
	return u
}

func TestIsCounter(t *testing.T) {
	for _, c := range []struct {
		url     string
		request Request
		want    bool
	}{
		{"http://stats.site.test/matomo.php?idsite=1", Request{Answered: true}, true},
		{"http://stats.site.test/pixel.gif", Request{Answered: true, Length: 43}, true},
		{"http://metrics.site.test/b?v=1", Request{Answered: true, Length: 2}, true},
		{"http://stats.site.test/pixel.gif?r=7", Request{IsImage: true}, true},
		{"http://stats.site.test/collect", Request{Sends: true}, true},
		{"http://metrics.site.test/b?url=http%3A%2F%2Fstats.site.test%2F", Request{}, true},

		{"http://stats.site.test/table1.json", Request{Answered: true, Length: 2}, false},
		{"http://stats.site.test/track?id=7", Request{Answered: true, Length: 900}, false},
		{"http://stats.site.test/track?id=7", Request{Answered: true, Length: -1}, false},
		{"http://stats.site.test/track?id=7", Request{}, false},
		{"http://stats.site.test/track.png", Request{IsImage: true}, false},
		{"http://metrics.site.test/tables", Request{Sends: true}, false},
	} {
		c.request.URL, c.request.Page = parse(t, c.url), parse(t, "http://stats.site.test/")
		if got := IsCounter(c.request); got != c.want {
			t.Errorf("%+v: got %v", c.request, got)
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
