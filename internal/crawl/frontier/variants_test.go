package frontier

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/copal-archive/copal/internal/crawl/variants"
)

var randomSites = flag.Uint64("sites", 20, "how many random sites to crawl")

var menu = words(200, "menu")

// nameOf gives each number a name with no digits.
func nameOf(n int) string { return "resin" + string(rune('a'+n/26%26)) + string(rune('a'+n%26)) }

// A view is one kind of variant of an article.
type view struct {
	link     func(article, name string, n int) string
	template string // of an article at /wiki/NAME
	page     func(article page, target, name string) page
}

func withParameter(target, parameter string) string {
	if strings.Contains(target, "?") {
		return target + "&" + parameter
	}
	return target + "?" + parameter
}

func copyOf(article page, _, _ string) page { return page{text: article.text} }

var views = map[string]view{
	"edit form": {
		func(_, name string, _ int) string { return "/index.php?title=" + name + "&action=edit" }, "/index.php?action=edit",
		func(a page, _, _ string) page { return page{text: a.text + words(30, "licence"), noIndex: true} },
	},
	"history with lines of its own": {
		func(_, name string, _ int) string { return "/index.php?title=" + name + "&action=history" }, "/index.php?action=history",
		func(_ page, _, name string) page {
			return page{text: menu + words(8, name+"1") + words(8, name+"2"), noIndex: true, noFollow: true}
		},
	},
	"old revision": {
		func(article, _ string, n int) string { return withParameter(article, fmt.Sprint("rev=", 100+n)) }, "/wiki/*?rev=*",
		func(a page, target, name string) page {
			return page{text: a.text + words(25, name+"old"), canonical: target}
		},
	},
	"reply": {
		func(article, _ string, n int) string {
			return "~" + withParameter(article, fmt.Sprint("replytocom=", 100+n))
		},
		"/wiki/*?replytocom=*", copyOf,
	},
	"print view with no marks": {func(_, name string, _ int) string { return "/wiki/" + name + "/print" }, "/*/print", copyOf},
	"what links here": {
		func(_, name string, _ int) string { return "/wiki/Links:To/" + name }, "/wiki/Links:To/*",
		func(page, string, string) page { return page{text: menu + words(10, "links"), noIndex: true} },
	},
}

// wiki has articles that the root lists, each with one view.
func wiki(articles int, v view) (pages map[string]page, targets []string) {
	pages = map[string]page{}
	for n := range articles {
		name := nameOf(n)
		target := "/wiki/" + name
		link := v.link(target, name, n)
		pages[target] = page{text: menu + words(60, name), links: []string{link, "/"}}
		pages[strings.TrimPrefix(link, "~")] = v.page(pages[target], target, name)
		targets = append(targets, target)
	}
	pages["/"] = page{text: menu, links: targets}
	return pages, targets
}

func TestViewsComeLastAndAreCutUnlessAllAreWanted(t *testing.T) {
	const articles = 60
	for name, v := range views {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			pages, targets := wiki(articles, v)
			s := newSimulation(t)
			s.crawl(t, siteOf(pages))
			s.wantAll(t, targets)
			if got := s.variants(t); !slices.Equal(got, []string{v.template}) || len(s.captured) > articles+30 {
				t.Errorf("cut %q after %d pages", got, len(s.captured))
			}
			if last := slices.Index(s.captured, targets[articles-1]); last > articles+10 {
				t.Errorf("the last article was page %d", last)
			}
			s.options.AllVariants = true
			s.crawl(t, siteOf(pages))
			if len(s.captured) != len(pages) || len(s.variants(t)) > 0 {
				t.Errorf("captured %d of %d pages in the end", len(s.captured), len(pages))
			}
		})
	}
}

func TestNotTrapTakesSomeVariants(t *testing.T) {
	pages, _ := wiki(40, views["edit form"])
	s := newSimulation(t)
	s.crawl(t, siteOf(pages))
	s.options.NotTraps = []*regexp.Regexp{regexp.MustCompile(nameOf(39))}
	s.crawl(t, siteOf(pages))
	if s.count(nameOf(39)) != 2 || s.count(nameOf(38)) != 1 {
		t.Errorf("captured %v", s.captured)
	}
}

func TestASitemapKeepsAVariant(t *testing.T) {
	pages, _ := wiki(40, views["edit form"])
	listed := "/index.php?title=" + nameOf(39) + "&action=edit"
	pages["/"] = page{text: menu, links: append(pages["/"].links, "~/sitemap")}
	pages["/sitemap"] = page{isSitemap: true, links: []string{listed}}
	s := newSimulation(t)
	s.crawl(t, siteOf(pages))
	s.wantAll(t, []string{listed})
}

func TestASpotCheckWithContentBringsATemplateBack(t *testing.T) {
	comments := view{
		link: func(article, _ string, _ int) string { return article + "?tab=comments" },
		page: func(_ page, _, name string) page {
			if name < nameOf(50) {
				return page{text: menu}
			}
			return page{text: menu + words(50, name+"comments")}
		},
	}
	pages, targets := wiki(150, comments)
	s := newSimulation(t)
	s.crawl(t, siteOf(pages))
	for i := range targets {
		targets[i] += "?tab=comments"
	}
	s.wantAll(t, targets[50:])
}

func TestAFewEmptyPagesDoNotCloseAMembersArea(t *testing.T) {
	pages, _ := wiki(5, views["edit form"])
	pages["/"] = page{text: menu, links: append(pages["/"].links, "/members")}
	var targets []string
	for n := range 40 {
		targets = append(targets, fmt.Sprint("/members?paper=", 100+n))
		paper := page{text: menu, noIndex: true, noFollow: true}
		if n >= 12 {
			paper.text += words(12, targets[n])
		}
		pages[targets[n]] = paper
	}
	pages["/members"] = page{text: menu, links: targets, noIndex: true, noFollow: true}
	s := newSimulation(t)
	s.crawl(t, siteOf(pages))
	s.wantAll(t, targets)
}

func TestArticlesThatRestateTheirListsAreKept(t *testing.T) {
	pages, root := map[string]page{}, page{text: menu}
	var targets []string
	for topic := 7; topic < 10; topic++ {
		list := page{text: menu}
		for n := range 30 {
			target := fmt.Sprintf("/index.php?view=article&topic=%d&id=%d", topic, 100*topic+n)
			text := words(30, fmt.Sprint(topic, n))
			pages[target] = page{text: menu + text}
			list.text += text
			list.links = append(list.links, target)
		}
		targets = append(targets, list.links...)
		target := fmt.Sprint("/index.php?view=list&topic=", topic)
		pages[target] = list
		root.links = append(root.links, target)
	}
	pages["/"] = root
	s := newSimulation(t)
	s.crawl(t, siteOf(pages))
	s.wantAll(t, targets)
}

func TestTagsThatShareNamesWithArticlesDoNotMakeThemViews(t *testing.T) {
	pages, _ := wiki(5, views["edit form"])
	root, list := pages["/"], page{text: menu, noIndex: true, noFollow: true}
	for n := range 40 {
		target, text := "/2025/"+nameOf(n), words(30, fmt.Sprint("post", n))
		pages[target] = page{text: menu + text}
		list.text += text
		list.links = append(list.links, target)
		if n < 2 {
			pages["/tag/"+nameOf(n)] = page{text: words(30, fmt.Sprint("tag", n)), links: []string{target}}
			root.links = append(root.links, "/tag/"+nameOf(n))
		}
	}
	root.links = append(root.links, "~/all")
	pages["/"], pages["/all"] = root, list
	s := newSimulation(t)
	s.crawl(t, siteOf(pages))
	s.wantAll(t, list.links)
}

func TestSortOrdersAndFiltersOfListsEnd(t *testing.T) {
	var articles, lists, titles []string
	for n := range 20 {
		articles, lists = append(articles, "/item/"+nameOf(n)), append(lists, "/list/"+nameOf(n+100))
		titles = append(titles, words(4, fmt.Sprint("title", n)))
	}
	s := newSimulation(t)
	s.crawl(t, func(target string) (page, bool) {
		path, query, _ := strings.Cut(target, "?")
		if !strings.HasPrefix(path, "/list/") {
			return page{text: menu + words(50, path), links: slices.Concat(articles, lists)}, true
		}
		order := slices.Clone(titles)
		s.random.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
		p := page{text: menu + words(10, path) + strings.Join(order, ""), links: slices.Clone(articles), canonical: path}
		for _, choice := range []string{"by=name", "by=date", "order=up", "order=down", "show=all", "show=mine", "per=50", "per=100"} {
			if name, _, _ := strings.Cut(choice, "="); !strings.Contains(query, name+"=") {
				p.links = append(p.links, withParameter(target, choice))
			}
		}
		return p, true
	})
	s.wantAll(t, slices.Concat(articles, lists))
	if views := s.count("?"); views > 60 || !slices.Contains(s.variants(t), "/list/*?by=name") {
		t.Errorf("captured %d of 1600 views, and cut %q", views, s.variants(t))
	}
}

func TestHintsAreObeyedOnRequest(t *testing.T) {
	pages := map[string]page{
		"/":     {text: menu, links: []string{"~/closed", "~/also-open", "/open", "/end"}},
		"/open": {text: words(50, "open"), links: []string{"/also-open"}},
		"/end":  {text: words(50, "end"), links: []string{"/beyond"}, noFollow: true},
	}
	for n := range 30 {
		target := fmt.Sprint("/draft?id=", 10+n)
		pages[target] = page{text: words(50, target), noIndex: true}
		pages["/"] = page{text: menu, links: append(pages["/"].links, target)}
	}
	s := newSimulation(t)
	s.options.ObeyHints = true
	s.crawl(t, siteOf(pages))
	if s.count("/closed")+s.count("/beyond") > 0 || s.count("/also-open") != 1 || s.count("/draft") > 10 || len(s.variants(t)) != 2 {
		t.Errorf("captured %v, and cut %q", s.captured, s.variants(t))
	}
	s.options.ObeyHints = false
	s.crawl(t, siteOf(pages))
	if s.count("/closed")+s.count("/beyond") != 2 || s.count("/draft") != 30 {
		t.Errorf("captured %v", s.captured)
	}
}

func TestAHostsTemplatesAreBounded(t *testing.T) {
	root := page{text: menu}
	for n := range variants.MaxTemplates + 200 {
		root.links = append(root.links, "/?"+nameOf(n)+nameOf(n/676)+"=12")
	}
	s := newSimulation(t)
	s.crawl(t, func(target string) (page, bool) {
		if target == "/" {
			return root, true
		}
		return page{text: words(10, target)}, true
	})
	var stored int
	must(t, open(t, s.dir, -1).db.QueryRowContext(t.Context(), `SELECT count(*) FROM frontier_templates`).Scan(&stored))
	if stored != variants.MaxTemplates || len(s.captured) != len(root.links)+1 {
		t.Errorf("%d templates after %d pages", stored, len(s.captured))
	}
}

func pick[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }

// randomBlog has a list whose pages are the only way to its older articles, and marks that may be wrong in every way.
func randomBlog(random *rand.Rand) (pages map[string]page, articles []string, about string) {
	addresses := pick(random, [2]string{"/?p=%[1]d", "/?paged=%d"}, [2]string{"/doku.php?id=%[2]s", "/doku.php?do=list&from=%d"},
		[2]string{"/index.php?title=%[2]s", "/index.php?title=List&offset=%d"}, [2]string{"/posts/%[2]s", "/page/%d/"},
		[2]string{"/read.php?board=7&topic=%[1]d", "/read.php?board=7&start=%d"}, [2]string{"/all?item=%[1]d", "/all?page=%d"})
	marks := pick(random, "none", "lists", "noindex", "nofollow", "both", "links", "home", "script", "members")
	entries, length := pick(random, "none", "title", "whole"), pick(random, 12, 40, 300)
	perPage, known := pick(random, 1, 3, 10), pick(random, 0, 40)
	if marks == "members" || marks == "script" { // a marked page that only repeats a list is a variant, by all that can be seen
		entries = pick(random, "none", "title")
	}
	about = fmt.Sprint(addresses, marks, " ", entries, " ", length, perPage, known)
	pages = map[string]page{}
	mark := func(target string, p page, isList bool) {
		isClosed := marks == "both" || marks == "members" && !strings.HasPrefix(target, "/about")
		p.noIndex = p.noIndex || marks == "noindex" || isClosed || marks == "lists" && isList
		p.noFollow = p.noFollow || marks == "nofollow" || isClosed
		switch marks {
		case "home":
			p.canonical = "/"
		case "script":
			p.canonical, _, _ = strings.Cut(target, "?")
		}
		p.links = slices.Clone(p.links)
		for i, link := range p.links {
			if marks == "links" && link[0] != '~' {
				p.links[i] = "~" + link
			}
		}
		pages[target] = p
	}
	root := page{text: menu}
	for n := range 5 {
		root.links = append(root.links, "/about/"+nameOf(n))
		mark("/about/"+nameOf(n), page{text: menu + words(50, fmt.Sprint("about", n))}, false)
	}
	kinds := []string{"edit form", "reply", "what links here", "history with lines of its own", "print view with no marks"}
	count := 60 + random.IntN(40)
	for first := 0; first < count; first += perPage {
		list := page{text: menu}
		for n := first; n < min(first+perPage, count); n++ {
			name := nameOf(n)
			target := fmt.Sprintf(addresses[0], n+2, name)
			title := words(4, name+"title")
			article := page{text: menu + title + words(length, name)}
			v := views[pick(random, kinds...)]
			article.links = []string{v.link(target, name, n), "/"}
			mark(strings.TrimPrefix(article.links[0], "~"), v.page(article, target, name), false)
			mark(target, article, false)
			articles, list.links = append(articles, target), append(list.links, target)
			if entries != "none" {
				list.text += title
			}
			if entries == "whole" {
				list.text += words(length, name)
			}
			if n < known {
				root.links = append(root.links, target)
			}
		}
		number := first/perPage + 1
		if first+perPage < count {
			list.links = append(list.links, fmt.Sprintf(addresses[1], number+1))
		}
		mark(fmt.Sprintf(addresses[1], number), list, true)
	}
	root.links = append(root.links, fmt.Sprintf(addresses[1], 1))
	mark("/", root, false)
	return pages, articles, about
}

func TestNoArticleOfARandomSiteIsCut(t *testing.T) {
	for seed := range *randomSites {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			s := newSimulation(t)
			s.random = rand.New(rand.NewPCG(seed, 0))
			s.atOnce = pick(s.random, 1, 4, 16)
			pages, articles, about := randomBlog(s.random)
			t.Log(about, s.atOnce)
			s.crawl(t, siteOf(pages))
			s.wantAll(t, articles)
		})
	}
}
