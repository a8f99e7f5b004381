package lookup

import (
	"testing"
	"time"

	"github.com/copal-archive/copal/archive"
)

const (
	asImage = "Content-Type: image/png"
	asJSON  = "Content-Type: application/json"
	asHTML  = "Content-Type: text/html"
)

func TestAURLWithTwoAnswersGivesTheOneThatWasAskedFor(t *testing.T) {
	v := visit(t,
		record{url: "/events", pageID: own, asked: "X-Part: list", header: asHTML + "\r\nVary: X-Part, Accept-Encoding", body: "list"},
		record{url: "/events", pageID: own, after: time.Second, header: asHTML + "\r\nVary: X-Part", body: "whole"},
		record{url: "/silent", pageID: own, asked: "Accept: application/json", header: asJSON, body: "data"},
		record{url: "/silent", after: time.Minute, asked: "Accept: text/html,*/*", header: asHTML, body: "page"},
		record{url: "/old", pageID: own, asked: "Accept: */*", header: asHTML + "\r\nVary: Accept", body: "its own"},
		record{url: "/old", after: day, asked: "Accept: text/html", header: asHTML + "\r\nVary: Accept", body: "a later version"})
	for range 3 {
		v.want(v.get("/events"), "200 whole")
		v.want(v.get("/events", "X-Part", "list"), "200 list")
		v.want(v.get("/silent", "Accept", "text/html,image/avif"), "200 page")
		v.want(v.get("/silent", "Accept", "application/json"), "200 data")
		v.want(v.get("/old", "Accept", "text/html"), "200 its own")
	}
}

func TestSpellingsThatACrawlMergesFindEachOther(t *testing.T) {
	v := visit(t, record{url: "/topic;jsessionid=A1?t=5", body: "five"}, record{url: "/topic?t=6", body: "six"},
		record{url: "/news?utm_source=mail&id=1", body: "news"}, record{url: "/shop?item=1", body: "shop"},
		record{url: "/(S(abcdefghijklmnopqrstuvwx))/cart.aspx", body: "cart"})
	v.Canon.Ignore = []string{"ref"}
	for path, want := range map[string]string{
		"/topic?t=5": "200 five respelled", "/topic;jsessionid=B2?t=5": "200 five respelled", "/topic;jsessionid=B2?t=6": "200 six respelled",
		"/topic;jsessionid=A1?t=7": "none", "/news?id=1": "200 news respelled", "/news?id=2": "none", "/cart.aspx": "200 cart respelled",
		"/shop?item=1&ref=home": "200 shop respelled", "/shop?item=1&colour=red": "none",
	} {
		v.want(v.get(path), want)
	}
}

func TestALinkIsFoundInItsPagesEncoding(t *testing.T) {
	for charset, c := range map[string]struct{ captured, asked, other string }{
		"windows-1252": {"/s?q=%E9t%E9", "/s?q=été", "/s?q=ète"},
		"windows-1251": {"/s?q=%E4%EE%EC", "/s?q=дом", "/s?q=дым"},
		"shift_jis":    {"/s?q=%96{", "/s?q=本", "/s?q=木"},
	} {
		v := visit(t, record{url: "/", pageID: own, header: asHTML + "; charset=" + charset}, record{url: c.captured, body: charset})
		v.want(v.get(c.asked), "200 "+charset+" respelled")
		v.want(v.get(c.other), "none")
	}
}

func TestOnlyAnImageOfAnotherSizeStandsIn(t *testing.T) {
	var records []record
	for _, url := range []string{
		"/heron_w640.png", "/heron_w1280.png", "/heron_w2000.png", "/egret.png?mw=1280&id=4", "/w_800,h_400/crane.png", "/thumb/320px-Ibis.png",
		"/stork-300x200.png", "/photo1280.png", "/week_w12.png", "/gap_w640.png",
	} {
		records = append(records, record{url: url, header: asImage, body: url})
	}
	v := visit(t, append(records, record{url: "/list?width=640", header: asJSON, body: "data"})...)
	v.page.Problems = []archive.Problem{{URL: site + "/gap_w1280.png", Gap: true}}
	for asked, served := range map[string]string{
		"/heron_w900.png": "/heron_w1280.png", "/heron_w4000.png": "/heron_w2000.png", "/egret.png?mw=1600&id=4": "/egret.png?mw=1280&id=4",
		"/w_1600,h_800/crane.png": "/w_800,h_400/crane.png", "/thumb/640px-Ibis.png": "/thumb/320px-Ibis.png",
		"/stork-1024x683.png": "/stork-300x200.png",
	} {
		v.want(v.get(asked), "200 "+served+" resized")
	}
	for _, asked := range []string{
		"/egret.png?mw=1600&id=5", "/thumb/640px-Rail.png", "/photo1281.png", "/week_w13.png", "/list?width=800", "/gap_w1280.png",
	} {
		v.want(v.get(asked), "none")
	}
}

func TestASharedResourceIsTheOneThatThePageWasGiven(t *testing.T) {
	v := visit(t, record{url: "/style.css", after: -time.Hour, body: "given"}, record{url: "/style.css", after: time.Minute, body: "later"})
	v.page.Outcome, v.page.Resources = archive.Complete, map[string]archive.Resource{site + "/style.css": {Status: 200, Shared: true}}
	if given := v.want(v.get("/style.css"), "200 given"); v.IsFromAnotherTime(given.Entry) {
		t.Error("what the page was given is said to be from another time")
	}
	if !v.IsFromAnotherTime(archive.Entry{Time: captured.Add(time.Minute)}) {
		t.Error("a later capture passes for the page's own")
	}
}
