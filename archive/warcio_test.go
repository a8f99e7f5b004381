package archive

import (
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/copal-archive/copal/internal/net/surt"
)

// TestWarcioAgrees reads our WARC with the library under ReplayWeb.page, and compares its index with ours.
func TestWarcioAgrees(t *testing.T) {
	var exchanges []Exchange
	for i, url := range []string{
		"http://a.test", "https://www.A.test/Path/../B?z=1&a=2&A=1", "https://www2.a.test:8443/?", "http://a.test:80/x?b&a=&&",
		"http://wwwx.a.test/%C3%A9?q=%20|'", "http://192.0.2.1:8080/é", "http://[2001:db8::1]/", "http://user:pw@bücher.test./",
	} {
		exchanges = append(exchanges, get(url, chunked(gzipped(fmt.Sprint("body ", i)), "Content-Encoding: gzip")))
	}
	const form = "application/x-www-form-urlencoded"
	for i, sent := range [][2]string{
		{form, "b=2&a=%C3%A9+x%20y%26%2f"}, {form, "bad=%E9"}, {form, "a=#b"}, {form + "; charset=UTF-8", "long=" + strings.Repeat("é", 5000)},
		{"application/json", `{"z":"a b~*é","2":1,"1":[1.50,1e21,-0,true,null,""],"o":{"z":"again","z":"last"},"e":{}}`},
		{"application/json", `[[1],"two"]`}, {"application/json", "{broken"}, {"text/plain;charset=UTF-8", `{"a":1}`}, {"text/plain", "words"},
		{"application/octet-stream", "\x00\xff\xfe binary"}, {"application/grpc", strings.Repeat("\xfb", 9000)}, {"application/grpc", ""},
		{"multipart/form-data; boundary=--X1", "----X1\r\nContent-Disposition: form-data; name=\"a\"\r\n\r\none\r\ntwo\r\n" +
			"----X1\r\nContent-Disposition: form-data; name=\"f\"; filename=\"f.txt\"\r\nContent-Type: text/plain\r\n\r\nfile\r\n" +
			"----X1\r\nContent-Disposition: form-data; name=\"b\"\r\n\r\nx-\r\n----X1--\r\n"},
	} {
		url := fmt.Sprint("http://a.test/post", []string{"/", "?n="}[i%2], i)
		exchanges = append(exchanges, post(url, sent[0], sent[1], sized(fmt.Sprint("body ", len(exchanges)))))
	}
	responses := len(exchanges)
	exchanges = append(exchanges, get("http://a.test/revisit", chunked(gzipped("body 0"), "Content-Encoding: gzip")))

	c := newCollection(t, Options{})
	var entries []Entry
	for _, x := range exchanges {
		entries = append(entries, must(c.WriteExchange(x)))
	}
	entries = append(entries, must(c.WriteAsset(Asset{URL: "urn:text:http://a.test/A", MIME: "text/plain", Body: text("words")})))
	ok(c.Close())

	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var stderr strings.Builder
	node := exec.CommandContext(ctx, "node", "testdata/warcio.mjs", warcPath(c.Dir(), entries[0].File), entries[0].File)
	node.Stderr = &stderr
	out, err := node.Output()
	if err != nil {
		t.Fatalf("running warcio (install Node, and run `npm ci` at the top of the repository): %v\n%s", err, &stderr)
	}
	var got struct {
		Lines []struct {
			URLKey, Timestamp, RequestBody string
			Offset, Length                 json.Number
		}
		Contents map[string]string
	}
	ok(json.Unmarshal(out, &got))
	if len(got.Lines) != len(entries) {
		t.Fatalf("warcio indexed %d of %d records", len(got.Lines), len(entries))
	}
	for i, e := range entries {
		line := got.Lines[i]
		theirs := fmt.Sprintln(line.Timestamp, line.Offset, line.Length, line.URLKey, line.RequestBody)
		key := surt.RequestKey(e.URL, e.Method, e.RequestQuery)
		ours := fmt.Sprintln(e.Time.Format("20060102150405"), e.Offset, e.Length, key, e.RequestQuery)
		if ours != theirs {
			t.Errorf("%s:\nours   %.400s\ntheirs %.400s", e.URL, ours, theirs)
		}
		if i < responses && got.Contents[e.URL] != fmt.Sprint("body ", i) {
			t.Errorf("%s reads as %q", e.URL, got.Contents[e.URL])
		}
	}
}
