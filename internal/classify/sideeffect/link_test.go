package sideeffect

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/copal-archive/copal/internal/format/extract"
	"github.com/copal-archive/copal/internal/net/weburl"
)

func urlOf(t testing.TB, target string) *weburl.URL {
	t.Helper()
	return request(t, "GET "+target).URL
}

func controlsOf(t testing.TB, markup string) *extract.Controls {
	t.Helper()
	document, err := extract.From(strings.NewReader(markup), extract.Source{URL: urlOf(t, "/"), ContentType: "text/html", Controls: true})
	if err != nil {
		t.Fatal(err)
	}
	return document.Controls
}

func evidenceOf(t testing.TB, markup string, facts ...string) *Evidence {
	e := NewEvidence(urlOf(t, "/"), []string{"k3j4h5g6f7d8s9a0"}, facts)
	e.Read(controlsOf(t, markup))
	return e
}

func wantVerdicts(t *testing.T, e *Evidence, wanted map[Verdict][]string) {
	t.Helper()
	for want, targets := range wanted {
		for _, target := range targets {
			if got := e.JudgeLink(urlOf(t, target)); got.Verdict != want {
				t.Errorf("%s: %+v, want verdict %d", target, got, want)
			}
		}
	}
}

func TestALinkByItsURLAlone(t *testing.T) {
	wantVerdicts(t, evidenceOf(t, ""), map[Verdict][]string{
		Reads: {
			"/", "/wiki/Buy_Nothing_Day", "/w/index.php?title=Popular_vote&action=history", "/?p=7", "/list?page=2&sort=date&cat=3",
			"/viewtopic.php?f=2&t=51234", "/doc?id=0f8fad5b-d9cb-469f-a165-70867728950e", "/watch?v=dQw4w9WgXcQ",
			"/commit/6e4bd1d4ca8d01b4", "/repo/archive/6e4bd1d4ca8d01b4.tar.gz", "/files/plan.pdf?sig=9f8a7b6c5d4e", "/doku.php?id=delete",
			"/posts/3/comments", "/index.php?action=showthread&tid=4", "/api/items?pageToken=CgwI8a7b6c5d4e3f",
		},
		Unclear: {"/index.php?do=frobnicate&id=3", "/items?zap=3", "/?lang=ko", "/list?per_page=100"},
		MayChange: {
			"/go?id=3&_wpnonce=1234567890", "/go?id=3&k=9f8a7b6c5d", "/go?id=3&x=qwzxplmnbv", "/go?id=k3j4h5g6f7d8s9a0",
			"/go/k3j4h5g6f7d8s9a0/", "/admin/go/key/9f8a7b6c5d4e3f2a/", "/go?9f8a7b6c5d4e3f2a=1",
		},
		Changes: {
			"/logout", "/wiki/Special:UserLogout", "/index.php?title=Special:UserLogout", "/index.php?route=account/logout",
			"/doku.php?id=start&do=edit", "/comment.php?action=trashcomment&c=3", "/posts/3/archive", "/Posts/Delete/3", "/post-new.php",
			"/delete_post.php?id=3", "/deleteItem", "/topics/5/toggle-lock", "/?hide=3", "/photo.jpg?action=delete", "/account/delete",
		},
	})
}

func TestALinkByItsMarkup(t *testing.T) {
	e := evidenceOf(t, `<a href=/a/1 data-method=delete>x</a> <a href=/a/2>Two</a> <a href=/a/2 data-turbo-method=delete>x</a>
		<a href=/b.php?id=1 onclick="return confirm('Sure?')">x</a> <a href=/c data-confirm=Sure>x</a> <a href=/d hx-post=/d>x</a>
		<a href=/e?id=1>Löschen</a> <a href=/f/1><i class="fa fa-trash"></i></a> <a href=/end><span>Sign</span> out (ada)</a>
		<a href=/wiki/Like>Like</a> <a href=/doku.php?id=vote>vote</a> <a href=/g data-method=get>g</a>`)
	wantVerdicts(t, e, map[Verdict][]string{
		Reads:   {"/a/2", "/a/3", "/wiki/Like", "/doku.php?id=vote", "/g"},
		Changes: {"/a/1", "/b.php?id=1", "/c", "/d", "/e?id=1", "/f/1", "/end"},
	})
	wantVerdicts(t, evidenceOf(t, "", e.Learned()...), map[Verdict][]string{Reads: {"/a/1"}, Changes: {"/b.php?id=2"}})
}

func TestATokenIsKnownByWhereElseItStands(t *testing.T) {
	e := evidenceOf(t, `<form method=post><input type=hidden name=csrf value=48213></form> <a href="/a?n=48213">a</a>
		<a href="/b?id=1&zz=77120">One</a> <a href="/b?id=2&zz=77120">Two</a> <a href="/b?id=3&zz=77120">Three</a>
		<a href=/info/7013c125a78440f1>7013c125</a> <a href="/log?c=7013c125a78440f1">log</a>`)
	wantVerdicts(t, e, map[Verdict][]string{Reads: {"/log?c=7013c125a78440f1"}, MayChange: {"/a?n=48213", "/b?id=1&zz=77120"}})
	if learned := strings.Join(e.Learned(), " "); strings.Contains(learned, "77120") || strings.Contains(learned, "48213") {
		t.Errorf("a fact holds a token: %s", learned)
	}

	page := func(token, news string) []extract.Anchor {
		return controlsOf(t, fmt.Sprintf(`<a href="/go?t=%s">Go</a> <a href="/story?n=%s">News</a>`, token, news)).Anchors
	}
	facts := SessionTokens(page("55501", "10001"), page("55501", "10002"), page("91822", "10003"))
	wantVerdicts(t, evidenceOf(t, "", facts...), map[Verdict][]string{Reads: {"/story?n=10001"}, MayChange: {"/go?t=55501"}})
}

func TestAParameterSelectsIfItsValuesHaveTitles(t *testing.T) {
	e := evidenceOf(t, `<a href=?aihe=1>Meripihka</a> <a href=?aihe=2>Pihka</a> <a href=?pois=1>Pois</a> <a href=?pois=2>Pois</a>
		<a href="?id=1&lang=fi">Yksi</a> <a href="?id=2&lang=fi">Kaksi</a> <a href=?theme=dark>Dark</a> <a href=?theme=pale>Pale</a>
		<form><select name=colour></select></form> <form><input type=hidden name=nonce value=1><select name=role></select></form>`)
	wantVerdicts(t, evidenceOf(t, "", e.Learned()...), map[Verdict][]string{
		Reads:   {"/?aihe=9", "/?id=9&lang=fi", "/?colour=red"},
		Unclear: {"/?pois=1", "/?id=1&lang=ko", "/?theme=dark", "/?role=admin"},
	})
}

func TestARedirectMayRenewASession(t *testing.T) {
	e := evidenceOf(t, "")
	for target, want := range map[string]Verdict{
		"/callback?code=9f8a7b6c5d4e&state=1a2b3c4d5e6f": Reads, "/login?reauth=1": Reads,
		"/?do=frobnicate": Unclear, "/go?k=9f8a7b6c5d": MayChange, "/logout": Changes,
	} {
		if got := e.JudgeRedirect(urlOf(t, target)); got.Verdict != want {
			t.Errorf("%s: %+v, want verdict %d", target, got, want)
		}
	}
}

func TestARandomTokenNeverGetsTheLoginNorShowsInAReport(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		name := rapid.StringMatching(`[xz][a-z]{2}[xz]`).Draw(r, "name")
		token := rapid.StringMatching(`[0-9a-f]{4}[a-f][0-9][0-9a-f]{4,30}`).Draw(r, "token")
		u := urlOf(t, rapid.SampledFrom([]string{"/", "/wiki/Amber", "/go.php"}).Draw(r, "path")+"?id=3&"+name+"="+token)
		if got := evidenceOf(t, "").JudgeLink(u); got.Verdict < MayChange {
			r.Errorf("%s: %+v", u, got)
		}
		if shown := Pattern(u) + WithoutTokens(u.String()); strings.Contains(shown, token) {
			r.Errorf("%s shows the token", shown)
		}
	})
}

func TestEveryPatternCanBeAllowedAsItIsShown(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		u := urlOf(t, "/"+rapid.StringMatching(`([a-zA-Z0-9/?&=*+(\[%:._-]|do=|delete){0,20}`).Draw(r, "target"))
		rule, err := regexp.Compile(Pattern(u))
		if err != nil || !IsAllowed([]*regexp.Regexp{rule}, u) {
			r.Errorf("%s has the pattern %s: %v", u, Pattern(u), err)
		}
	})
	patterns := []string{Pattern(urlOf(t, "/w/index.php?title=Amber&action=purge")), Pattern(urlOf(t, "/posts/17/delete"))}
	if !slices.Equal(patterns, []string{"shop.test/w/index.php?action=purge&title=*", "shop.test/posts/*/delete"}) {
		t.Errorf("the patterns are %q", patterns)
	}
}
