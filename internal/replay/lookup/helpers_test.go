package lookup

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/net/http1"
	"github.com/copal-archive/copal/internal/net/httpclient"
	"github.com/copal-archive/copal/internal/net/weburl"
)

const (
	site = "https://example.org"
	own  = "the page"
	day  = 24 * time.Hour
)

var captured = time.Date(2014, 1, 26, 20, 0, 0, 0, time.UTC)

// A record is an exchange. What is left out is that of a whole 200 to a GET, at the page's time.
type record struct {
	url, post, pageID string // a url may be a path on site
	after             time.Duration
	status            int
	header, body      string
	asked             string // a field of the request
	truncated         string
}

func absolute(url string) string {
	if strings.HasPrefix(url, "/") {
		return site + url
	}
	return url
}

func section(text string) *io.SectionReader {
	return io.NewSectionReader(strings.NewReader(text), 0, int64(len(text)))
}

func (r record) exchange() archive.Exchange {
	request := "GET / HTTP/1.1\r\n\r\n"
	if r.asked != "" {
		request = "GET / HTTP/1.1\r\n" + r.asked + "\r\n\r\n"
	}
	if r.post != "" {
		request = fmt.Sprintf("POST / HTTP/1.1\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s", len(r.post), r.post)
	}
	if r.header != "" {
		r.header += "\r\n"
	}
	return archive.Exchange{
		URL: absolute(r.url), PageID: r.pageID, Time: captured.Add(r.after), Truncated: r.truncated, Request: section(request),
		Response: section(fmt.Sprintf("HTTP/1.1 %d X\r\n%sContent-Length: %d\r\n\r\n%s", cmp.Or(r.status, 200), r.header, len(r.body), r.body)),
	}
}

type visitor struct {
	*PageReplay
	t *testing.T
}

func visit(t *testing.T, records ...record) visitor {
	t.Helper()
	dir := t.TempDir()
	collection, err := archive.Open(dir, archive.Options{})
	must(t, err)
	for _, r := range records {
		_, err := collection.WriteExchange(r.exchange())
		must(t, err)
	}
	must(t, collection.Close())
	reader, err := archive.Read(dir)
	must(t, err)
	t.Cleanup(func() { must(t, reader.Close()) })
	return visitor{New(reader, &archive.Page{ID: own, URL: site, Time: captured, Seconds: 10}), t}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// get takes header fields as names and values in turn.
func (v visitor) get(url string, fields ...string) *httpclient.Request {
	u, err := weburl.Parse(absolute(url))
	must(v.t, err)
	r := &httpclient.Request{Method: "GET", URL: u}
	for i := 0; i < len(fields); i += 2 {
		r.Header = append(r.Header, http1.Field{Name: fields[i], Value: fields[i+1]})
	}
	return r
}

func (v visitor) post(url, body string) *httpclient.Request {
	r := v.get(url, "Content-Type", "application/json")
	r.Method, r.Body = "POST", section(body)
	return r
}

// want compares the response, as "STATUS BODY" with "fuzzy" or "broken" after it, or "none".
func (v visitor) want(r *httpclient.Request, want string) *Response {
	v.t.Helper()
	response, _, err := v.Find(r)
	must(v.t, err)
	got := "none"
	if response != nil {
		body, err := response.Open()
		must(v.t, err)
		defer body.Close()
		content, err := io.ReadAll(body)
		must(v.t, err)
		got = fmt.Sprintf("%d %s", response.HTTP.Status, content)
		if response.Match != Exact {
			got += " " + string(response.Match)
		}
		if response.Broken {
			got += " broken"
		}
	}
	if got != want {
		v.t.Fatalf("%s %s: got %q, want %q", r.Method, r.URL, got, want)
	}
	return response
}
