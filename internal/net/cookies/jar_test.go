package cookies

import (
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/copal-archive/copal/internal/net/weburl"
)

func at(t *testing.T, s string) *weburl.URL {
	t.Helper()
	u, err := weburl.Parse(s)
	if err != nil {
		t.Fatal(err)
	}
	return u
}

func TestStoreThenHeader(t *testing.T) {
	const site, plain, sub = "https://example.com/", "http://example.com/", "https://a.example.com/"
	for _, c := range []struct{ name, from, set, to, want string }{
		{"odd values", site, "a = x y \nb=\"q\"\nc=\xe9é,\\", site, "a=x y; b=\"q\"; c=\xe9é,\\"},
		{"nameless", site, "token", site, "token"},
		{"empty", site, "=\n;Path=/", site, ""},
		{"control byte", site, "a=\x01", site, ""},
		{"too large", site, "a=" + strings.Repeat("x", 4096), site, ""},
		{"host only", site, "a=1", sub, ""},
		{"domain", site, "a=1; DOMAIN=.Example.com", sub, "a=1"},
		{"lookalike host", site, "a=1; Domain=example.com", "https://notexample.com/", ""},
		{"foreign domain", site, "a=1; Domain=example.org", "https://example.org/", ""},
		{"public suffix", "https://a.co.uk/", "a=1; Domain=co.uk", "https://a.co.uk/", ""},
		{"private suffix", "https://a.github.io/", "a=1; Domain=github.io", "https://a.github.io/", ""},
		{"address", "http://192.0.2.1/", "a=1; Domain=192.0.2.1\nb=2; Domain=2.1", "http://192.0.2.1:81/", "a=1"},
		{"default path", site + "a/b", "a=1", site + "a/c?d", "a=1"},
		{"path boundary", site, "a=1; Path=/a", site + "ab", ""},
		{"order", site, "a=1\nb=2\nc=3; Path=/x\na=4", site + "x", "c=3; a=4; b=2"},
		{"secure stays off http", site, "a=1; Secure\nb=2", plain, "b=2"},
		{"secure from http", plain, "a=1; Secure", site, ""},
		{"secure on loopback", "http://127.0.0.1/", "a=1; Secure", "http://127.0.0.1/", "a=1"},
		{"none needs secure", site, "a=1; SameSite=None", site, ""},
		{"prefixes", site, "__Secure-a=1\n__Host-b=2; Secure\n__Host-c=3; Secure; Path=/\n=__Host-d", site, "__Host-c=3"},
		{"removal", site, "a=1\nb=2\na=; Max-Age=0\nb=; expires=Thu, 01-Jan-70 00:00:00 GMT", site, ""},
		{"max-age wins", site, "a=1; Max-Age=99999999999999999999; Expires=1 Jan 1999 0:0:0", site, "a=1"},
		{"unreadable expiry", site, "a=1; Max-Age=x; Expires=31 Feb 1999 00:00:00", site, "a=1"},
		{"asctime expiry", site, "a=1; Expires=Sun Nov  6 08:49:37 1994", site, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			j := New(nil)
			j.Store(at(t, c.from), strings.Split(c.set, "\n"))
			if got := j.Header(at(t, c.to)); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestPlainHTTPLeavesSecureCookiesAlone(t *testing.T) {
	j, secure := New(nil), at(t, "https://example.com/")
	j.Store(secure, []string{"a=1; Secure"})
	j.Store(at(t, "http://www.example.com/"), []string{"a=2; Domain=example.com"})
	if got := j.Header(secure); got != "a=1" {
		t.Errorf("got %q", got)
	}
}

func TestExpiryIsNoRemoval(t *testing.T) {
	u := at(t, "https://example.com/")
	synctest.Test(t, func(t *testing.T) {
		j := New([]*http.Cookie{{Name: "a", Value: "1", Domain: "example.com", MaxAge: 60}})
		time.Sleep(time.Minute)
		if j.Header(u) != "" || j.All() != nil || j.Changes() != nil {
			t.Errorf("header %q, all %v, changes %v", j.Header(u), j.All(), j.Changes())
		}
	})
}

func TestLimitsUnderConcurrentUse(t *testing.T) {
	j := New(nil)
	var wg sync.WaitGroup
	for site := range 20 {
		u := at(t, fmt.Sprintf("https://site%d.example/", site))
		wg.Go(func() {
			var lines []string
			for i := range 200 {
				lines = append(lines, fmt.Sprintf("c%d=1", i))
			}
			j.Store(u, lines)
			if n := strings.Count(j.Header(u), "="); n > maxPerSite {
				t.Errorf("%d cookies for one site", n)
			}
		})
	}
	wg.Wait()
	if n := len(j.All()); n != maxInJar {
		t.Errorf("%d cookies in the jar", n)
	}
}

func TestChangesAfterARoundTripThroughABrowser(t *testing.T) {
	u, shared := at(t, "https://example.com/"), New(nil)
	shared.Store(u, []string{"same=1; Max-Age=600", "changed=1", "gone=1"})
	page := New(shared.All())
	browser := page.All()
	browser[0].Expires, browser[0].SameSite = browser[0].Expires.Truncate(time.Second), http.SameSiteDefaultMode
	browser[1].Value = "2"
	browser[2] = &http.Cookie{Name: "new", Value: "3", Domain: ".example.com", Path: "/"}
	page.Replace(browser)

	changes := page.Changes()
	if len(changes) != 3 || changes[2].Name != "gone" || changes[2].MaxAge >= 0 {
		t.Fatalf("changes: %v", changes)
	}
	shared.Store(u, []string{"same=meanwhile"})
	shared.Apply(changes)
	if got := shared.Header(u); got != "same=meanwhile; changed=2; new=3" {
		t.Errorf("got %q", got)
	}
}

func TestListSurvivesJSON(t *testing.T) {
	j := New(nil)
	j.Store(at(t, "https://example.com/"), []string{
		"a=\xe9; Secure; HttpOnly; Partitioned; SameSite=None; Domain=example.com; Expires=31 Dec 9999 23:59:59", "b",
	})
	want := append(List(j.All()), &http.Cookie{Name: "gone", Domain: "example.com", Path: "/", MaxAge: -1})
	data, err := json.Marshal(want)
	if err != nil {
		t.Fatal(err)
	}
	var got List
	if err := json.Unmarshal(data, &got); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}
