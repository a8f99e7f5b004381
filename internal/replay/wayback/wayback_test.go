package wayback

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/copal-archive/copal/archive"
)

// serverOf takes the files of an archive. Each line of one is a year, a URL, a status with any header fields, and a body.
func serverOf(t *testing.T, files ...[][4]string) *Server {
	t.Helper()
	dir := t.TempDir()
	for n, records := range files {
		var file strings.Builder
		for _, r := range records {
			block := fmt.Sprintf("HTTP/1.1 %s\r\nContent-Length: %d\r\n\r\n%s", r[2], len(r[3]), r[3])
			fmt.Fprintf(&file, "WARC/1.1\r\nWARC-Type: response\r\nWARC-Target-URI: %s\r\nWARC-Date: %s-06-01T12:00:00Z\r\n", r[1], r[0])
			fmt.Fprintf(&file, "Content-Length: %d\r\n\r\n%s\r\n\r\n", len(block), block)
		}
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprint(n, ".warc")), []byte(file.String()), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	reader, err := archive.ReadAll(t.Context(), []string{dir}, archive.ReadOptions{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = reader.Close() })
	return New(Config{Archive: Files{Reader: reader}, Pages: reader.Pages})
}

const page = "200 OK\r\nContent-Type: text/html"

func museum(t *testing.T) *Server {
	return serverOf(t, [][4]string{
		{"2010", "http://a.test/", page + "\r\nSet-Cookie: a=b\r\nClear-Site-Data: \"*\"", "old"},
		{"2010", "http://a.test/film//1?x=%7C|", "200 OK\r\nContent-Type: video/mp4", "0123456789"},
		{"2010", "http://a.test/moved", "301 Moved\r\nLocation: /", ""},
		{"2010", "http://shop.a.test/", page, "shop"}, {"2010", "http://a-z.test/", page, "other"},
	}, [][4]string{{"2015", "https://www.a.test/", page, "middle"}, {"2020", "http://a.test/", page, "new"}})
}

func get(t *testing.T, s *Server, target string, status int, fields ...string) (string, http.Header) {
	t.Helper()
	w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, target, nil)
	for i := 0; i < len(fields); i += 2 {
		r.Header.Set(fields[i], fields[i+1])
	}
	s.ServeHTTP(w, r)
	if w.Code != status || !strings.HasPrefix(w.Header().Get("Content-Security-Policy"), "default-src 'self'") {
		t.Errorf("%s: got %d, want %d under the policy: %.200s", target, w.Code, status, w.Body)
	}
	return w.Body.String(), w.Header()
}

func TestRecordsComeAsTheyWereArchived(t *testing.T) {
	s := museum(t)
	for target, want := range map[string]string{
		"/web/2011id_/http://a.test/": "old", "/web/20190101id_/a.test": "new", "/web/2019id_/https:/www.a.test/": "middle",
		"/web/2010id_/http://a.test/film//1?x=%7C|": "0123456789",
	} {
		if body, _ := get(t, s, target, http.StatusOK); body != want {
			t.Errorf("%s gives %q, want %q", target, body, want)
		}
	}
	_, header := get(t, s, "/web/2011id_/http://a.test/", http.StatusOK)
	if header.Get("Set-Cookie")+header.Get("Clear-Site-Data") != "" || header.Get("X-Archive-Orig-Set-Cookie") != "a=b" ||
		header.Get("Memento-Datetime") != "Tue, 01 Jun 2010 12:00:00 GMT" || header.Values("Content-Security-Policy")[1] != "sandbox" {
		t.Errorf("the header is %v", header)
	}
	body, header := get(t, s, "/web/2010id_/http://a.test/film//1?x=%7C|", http.StatusPartialContent, "Range", "bytes=2-4")
	if body != "234" || header.Get("Content-Range") != "bytes 2-4/10" {
		t.Errorf("the range is %q, %v", body, header)
	}
	_, header = get(t, s, "/web/2010id_/http://a.test/moved", http.StatusMovedPermanently)
	if to := header.Get("Location"); to != "/web/20100101000000000id_/http://a.test/" {
		t.Errorf("the redirect leads to %s", to)
	}
	get(t, s, "/web/2010id_/http://a.test/never", http.StatusNotFound)
	get(t, s, "/web/2010/http://a.test/never", http.StatusNotFound)
	get(t, s, "/web/201013id_/http://a.test/", http.StatusBadRequest)
}

func TestTheIndexTakesPywbsParameters(t *testing.T) {
	s := museum(t)
	for query, want := range map[string]string{
		"url=a.test":                             "2010 2015 2020",
		"url=a.test&from=2011&to=2015":           "2015",
		"url=a.test&closest=2019&limit=2":        "2020 2015",
		"url=a.test&sort=reverse":                "2020 2015 2010",
		"url=a.test/*":                           "2010 2015 2020 2010 2010",
		"url=a.test/film&matchType=prefix":       "2010",
		"url=*.a.test&filter=mime:html":          "2010 2015 2020 2010",
		"url=*.a.test&filter=!=statuscode:200":   "2010",
		"url=a.test/x&matchType=host&to=2010":    "2010 2010 2010",
		"url=a.test/*&filter=~url:https":         "2015",
		"url=a.test/*&page=1&pageSize=2":         "2020 2010",
		"url=a.test/*&page=3&pageSize=2":         "",
		"url=a.test/*&pageSize=2&filter=missing": "",
	} {
		body, _ := get(t, s, "/web/cdx?fl=timestamp&"+query, http.StatusOK)
		if got := strings.Join(strings.Fields(strings.ReplaceAll(body, "0601120000", "")), " "); got != want {
			t.Errorf("%s lists %q, want %q", query, got, want)
		}
	}
	for query, want := range map[string]string{
		"url=shop.a.test": `test,a,shop)/ 20100601120000 {"digest":"sha`,
		"url=shop.a.test&output=json&fl=url,status": `{"status":"200","url":"http://shop.a.test/"}`,
		"url=a.test&showNumPages=true&pageSize=2":   `{"pages": 2,`,
	} {
		if body, _ := get(t, s, "/web/cdx?"+query, http.StatusOK); !strings.HasPrefix(body, want) {
			t.Errorf("%s gives %s", query, body)
		}
	}
	for _, query := range []string{
		"", "url=a&matchType=x", "url=a&from=x", "url=a&limit=-1", "url=a&filter=~url:(", "url=a&fl=x", "url=a&output=x",
	} {
		get(t, s, "/web/cdx?"+query, http.StatusBadRequest)
	}
}

func TestMemento(t *testing.T) {
	s := museum(t)
	for datetime, want := range map[string]string{"": "2020", "Sat, 01 Jan 2011 00:00:00 GMT": "2010"} {
		_, header := get(t, s, "/web/http://a.test/", http.StatusFound, "Accept-Datetime", datetime)
		if header.Get("Location") != "http://example.com/web/"+want+"0601120000000/http://a.test/" || header.Get("Vary") != "accept-datetime" ||
			header.Get("Memento-Datetime") != "" || !strings.Contains(header.Get("Link"), `<http://a.test/>; rel="original"`) {
			t.Errorf("for %q, the TimeGate says %v", datetime, header)
		}
	}
	get(t, s, "/web/http://a.test/", http.StatusBadRequest, "Accept-Datetime", "yesterday")
	get(t, s, "/web/http://never.test/", http.StatusNotFound)
	get(t, s, "/web/timemap/link/http://never.test/", http.StatusNotFound)
	body, header := get(t, s, "/web/timemap/link/http://a.test/", http.StatusOK)
	const second = `<http://example.com/web/20150601120000000/https://www.a.test/>; rel="memento"; datetime="Mon, 01 Jun 2015 12:00:00 GMT",`
	if header.Get("Content-Type") != timeMapType || strings.Count(body, `rel="memento"`) != 3 || !strings.Contains(body, second) {
		t.Errorf("the TimeMap is %s", body)
	}
	if _, header := get(t, s, "/web/2009/http://a.test/", http.StatusOK); !strings.Contains(header.Get("Memento-Datetime"), "2010") {
		t.Errorf("a memento's header is %v", header)
	}
}

func TestThePagesAreListedAndSearched(t *testing.T) {
	s := museum(t)
	for query, want := range map[string]int{"": 5, "SHOP+test": 1, "%3Cb%3E": 0} {
		body, _ := get(t, s, "/?q="+query, http.StatusOK)
		if got := strings.Count(body, "<bdi>"); got != want || strings.Contains(body, "<b>") {
			t.Errorf("%q finds %d pages, want %d:\n%s", query, got, want, body)
		}
	}
}
