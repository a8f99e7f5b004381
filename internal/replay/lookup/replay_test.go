package lookup

import (
	"fmt"
	"testing"
	"time"

	"github.com/copal-archive/copal/archive"
)

func TestNearestInTimeAnswers(t *testing.T) {
	v := visit(t,
		record{url: "/a", after: -9 * day, body: "old"}, record{url: "/a", after: 2 * day, body: "near"},
		record{url: "/a", after: 5 * day, body: "new"},
		record{url: "/b", after: -day, body: "before"}, record{url: "/b", after: 2 * day, body: "after"},
		record{url: "/c", status: 404, body: "dead"}, record{url: "/c", after: day, body: "later"},
		record{url: "/d", status: 304}, record{url: "/d", after: -day, body: "cached"},
		record{url: "/e", body: "another page's"}, record{url: "/e", after: time.Second, pageID: own, body: "own"})
	for path, want := range map[string]string{
		"/a": "200 near", "/b": "200 before", "/c": "404 dead", "/d": "200 cached", "/e": "200 own", "/f": "none",
	} {
		v.want(v.get(path), want)
	}
	v.want(v.get("http://www.example.org/a"), "200 near")
}

func TestOnlyAGoodCaptureMendsABrokenOne(t *testing.T) {
	v := visit(t,
		record{url: "/cut", body: "ha", truncated: "length"}, record{url: "/cut", after: day, status: 404},
		record{url: "/cut", after: 2 * day, body: "whole"},
		record{url: "/busy", status: 503, body: "busy"}, record{url: "/busy", after: day, body: "served"},
		record{url: "/gone", body: "ha", truncated: "length"}, record{url: "/gone", pageID: own, after: day, status: 404},
		record{url: "/events", header: "Content-Type: text/event-stream", body: "data", truncated: "time"})
	for path, want := range map[string]string{"/cut": "200 whole", "/busy": "200 served", "/gone": "200 ha broken", "/events": "200 data"} {
		v.want(v.get(path), want)
	}
}

func TestRevisitHasItsOwnHeadAndItsOriginalsBody(t *testing.T) {
	v := visit(t, record{url: "/first", after: -day, body: "same"}, record{url: "/second", header: "X-Own: yes", body: "same"})
	if a := v.want(v.get("/second"), "200 same"); a.Entry.Type != "revisit" || a.HTTP.Header.Get("X-Own") != "yes" {
		t.Errorf("answered with %+v, %v", a.Entry, a.HTTP.Header)
	}
}

func TestRangesComeFromWholeBodies(t *testing.T) {
	v := visit(t, record{url: "/film", body: "0123456789"},
		record{url: "/all", status: 206, header: "Content-Range: bytes 0-3/4", body: "abcd"},
		record{url: "/part", status: 206, header: "Content-Range: bytes 0-1/4", body: "ab"})
	for asked, want := range map[string]string{
		"2-4": "206 234", "7-": "206 789", "-2": "206 89", "8-99": "206 89", "0-1,4-5": "200 0123456789",
	} {
		v.want(v.get("/film", "Range", "bytes="+asked), want)
	}
	if got := v.want(v.get("/film", "Range", "bytes=1-1"), "206 1").HTTP.Header.Get("Content-Range"); got != "bytes 1-1/10" {
		t.Errorf("Content-Range is %q", got)
	}
	v.want(v.get("/all"), "200 abcd")
	v.want(v.get("/part"), "206 ab broken")
}

func TestPostIsMatchedByItsBody(t *testing.T) {
	v := visit(t, record{url: "/api", body: "form"}, record{url: "/api", post: `{"q":"amber"}`, body: "amber"},
		record{url: "/api", post: `{"q":"jet","timestamp":1390766400000}`, body: "jet"})
	v.want(v.post("/api", `{"q":"amber"}`), "200 amber")
	v.want(v.post("/api", `{"q":"jet","timestamp":1390766400999}`), "200 jet fuzzy")
	v.want(v.post("/api", `{"q":"coal"}`), "none")
	v.want(v.get("/api"), "200 form")
}

func TestOnlyCacheBustersAreMatchedLoosely(t *testing.T) {
	v := visit(t, record{url: "/feed?page=2&_=1390766400000", body: "two"}, record{url: "/pic?0.123456789", body: "pic"},
		record{url: "/item?id=1390766400", body: "item"}, record{url: "/app.js?v=1", body: "app"})
	for path, want := range map[string]string{
		"/feed?page=2&_=1390766400000": "200 two", "/feed?_=7&page=2": "200 two fuzzy", "/feed?page=3&_=1390766400000": "none",
		"/pic?0.987654321": "200 pic fuzzy", "/item?id=1390766401": "none", "/app.js?v=2": "none",
	} {
		v.want(v.get(path), want)
	}
}

func TestFuzzyMatchIsFoundOnAMuchUsedPath(t *testing.T) {
	records := []record{{url: "/api?story=z&_=1", pageID: own, body: "mine"}}
	for n := range maxCandidates {
		records = append(records, record{url: fmt.Sprintf("/api?_=0&story=%d", n), status: 204})
	}
	v := visit(t, records...)
	v.page.Resources = map[string]archive.Resource{site + records[0].url: {Status: 200}}
	v.want(v.get("/api?story=z&_=2"), "200 mine fuzzy")
}

func TestJSONPCallsTheFunctionAskedFor(t *testing.T) {
	v := visit(t, record{url: "/a?callback=f", body: `typeof f === "function" && f({"f": "f(x)"})`},
		record{url: "/b?callback=jQuery1_2", body: `/**/jQuery1_2("jQuery1_2")`}, record{url: "/c?cb=1", body: "1(1)"})
	v.want(v.get("/a?callback=$g"), `200 typeof $g === "function" && $g({"f": "f(x)"}) fuzzy`)
	v.want(v.get("/b?callback=jQuery3_4"), `200 /**/jQuery3_4("jQuery1_2") fuzzy`)
	v.want(v.get("/c?cb=2"), "200 1(1) fuzzy")
}

func TestRedirectToHTTPSDoesNotLoop(t *testing.T) {
	v := visit(t, record{
		url: "http://example.org/a", status: 301, header: "Location: " + site + "/a",
	}, record{url: "/a", after: time.Second, body: "safe"},
		record{url: "http://example.org/b", status: 301, header: "Location: " + site + "/b"})
	v.want(v.get("http://example.org/a"), "301 ")
	v.want(v.get("/a"), "200 safe")
	v.want(v.get("/b"), "none")
}

func TestRepeatedRequestGetsItsAnswersInOrder(t *testing.T) {
	v := visit(t, record{url: "/next", pageID: own, body: "one"}, record{url: "/next", pageID: own, after: time.Second, status: 503},
		record{url: "/next", pageID: own, after: 2 * time.Second, body: "two"}, record{url: "/next", after: day, body: "another page's"},
		record{
			url: "/gate", pageID: own, status: 302, header: "Location: /gate",
		}, record{url: "/gate", pageID: own, after: time.Second, body: "in"})
	for _, want := range []string{"200 one", "200 two", "200 two"} {
		v.want(v.get("/next"), want)
	}
	v.want(v.get("/gate"), "302 ") // which sets a cookie
	v.want(v.get("/gate"), "200 in")
}

func TestWebSocketMayShareItsURLWithAPage(t *testing.T) {
	v := visit(t, record{url: "/", pageID: own, body: "page"}, record{url: "/", pageID: own, after: time.Second, status: 101},
		record{url: "/foreign", body: "page"})
	upgrade := []string{"Connection", "Upgrade", "Upgrade", "websocket"}
	v.want(v.get("/", upgrade...), "101 ")
	v.want(v.get("/"), "200 page")
	v.want(v.get("/"), "200 page")
	v.want(v.get("/foreign", upgrade...), "none")
}

func TestOnlyAskingTheSameIsALoop(t *testing.T) {
	v := visit(t, record{url: "/poll?_=0", body: "nothing new"}, record{url: "/book.pdf", body: "0123456789"})
	var polling, reading bool
	var err error
	for n := range 2 * maxRepeats {
		_, polling, err = v.Find(v.get(fmt.Sprint("/poll?_=", n)))
		must(t, err)
		_, reading, err = v.Find(v.get("/book.pdf", "Range", fmt.Sprintf("bytes=0-%d", n)))
		must(t, err)
	}
	if !polling || reading {
		t.Errorf("polling is a loop: %t; reading ranges is: %t", polling, reading)
	}
}
