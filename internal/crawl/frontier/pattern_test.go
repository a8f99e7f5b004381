package frontier

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestATrapIsNamedByItsTemplate(t *testing.T) {
	for pattern, c := range map[string]struct {
		step    func(n int) string
		article string
	}{
		"/en/calendar/*":         {func(n int) string { return fmt.Sprintf("/en/calendar/%d/%02d", 2020+n/12, 1+n%12) }, "/en/news/amber"},
		"/en/diary/*":            {func(n int) string { return "/en/diary/" + nameOf(n) + "/" }, "/en/amber/"},
		"/en/calendar?month=*":   {func(n int) string { return fmt.Sprint("/en/calendar?month=", n+2) }, "/en/calendar?event=12"},
		"/i.php?m=*&view=agenda": {func(n int) string { return fmt.Sprint("/i.php?view=agenda&m=", n+2) }, "/i.php?view=story&m=3"},
		"/docs/*":                {func(n int) string { return "/docs/" + strings.Repeat("guide/", n) }, "/news/amber"},
	} {
		t.Run(pattern, func(t *testing.T) {
			t.Parallel()
			pages := map[string]page{"/": {text: menu, links: []string{c.step(0), c.article}}, c.article: {text: words(50, "amber")}}
			for n := range 100 {
				pages[c.step(n)] = page{text: menu, links: []string{c.step(n + 1)}}
			}
			s := newSimulation(t)
			s.crawl(t, siteOf(pages))
			if got := s.traps(t); !slices.Equal(got, []string{pattern}) || len(s.captured) > 25 {
				t.Errorf("cut %q after %d pages", got, len(s.captured))
			}
			expression := regexp.MustCompile(RegexpOf("a.test" + pattern))
			if !expression.MatchString(origin+c.step(50)) || expression.MatchString(origin+c.article) {
				t.Errorf("the expression is %s", expression)
			}
		})
	}
}

func TestFiltersInEveryCombinationEnd(t *testing.T) {
	for _, shop := range []string{"/shop", "/shop.php"} {
		for _, values := range [][]string{{"12", "13", "14", "15"}, {"red", "blue", "pink", "gray"}} {
			s := newSimulation(t)
			s.crawl(t, func(target string) (page, bool) {
				if target == "/" {
					return page{text: menu, links: []string{shop}}, true
				}
				p := page{text: words(30, "shop")}
				for _, name := range []string{"brand", "colour", "size", "sort", "shape"} {
					for _, value := range values {
						_, query, _ := strings.Cut(target, "?")
						refined, err := url.ParseQuery(query)
						must(t, err)
						refined.Set(name, value)
						p.links = append(p.links, shop+"?"+refined.Encode())
					}
				}
				return p, true
			})
			if len(s.captured) > 120 {
				t.Errorf("%d of 3125 pages of %s with %v", len(s.captured), shop, values)
			}
		}
	}
}

func TestTheReleasesPatternsKeepTheirMeaning(t *testing.T) {
	for pattern, want := range map[string]string{
		"a.test/shop9?*": `^https?://(www\.)?a\.test/shop\d+\?`,
		"a.test/en/*":    `^https?://(www\.)?a\.test/en/`,
		"a.test/*":       `^https?://(www\.)?a\.test/[^/?]*$`,
		"a.test/**":      `^https?://(www\.)?a\.test/`,
		"*.a.test":       `^https?://[^/]*\.a\.test[:/]`,
	} {
		if got := RegexpOf(pattern); got != want {
			t.Errorf("%s gives %s", pattern, got)
		}
	}
}
