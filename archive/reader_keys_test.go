package archive

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestARequestIsFoundBeforeOrAfterItsResponse(t *testing.T) {
	record := func(kind, id, more, block string) string {
		return fmt.Sprintf("WARC/1.1\r\nWARC-Type: %s\r\nWARC-Record-ID: <urn:%s>\r\nWARC-Target-URI: http://a.test/\r\n%s"+
			"WARC-Date: 2020-01-01T00:00:00Z\r\nContent-Length: %d\r\n\r\n%s\r\n\r\n", kind, id, more, len(block), block)
	}
	for name, requestIsFirst := range map[string]bool{"before": true, "after": false} {
		var file strings.Builder
		for n := range 3 {
			response := record("response", fmt.Sprint(n), "", fmt.Sprintf("HTTP/1.1 200 OK\r\nContent-Length: 1\r\n\r\n%d", n))
			link := fmt.Sprintf("WARC-Concurrent-To: <urn:%d>\r\n", n)
			request := record("request", fmt.Sprint("r", n), link, fmt.Sprintf("GET / HTTP/1.1\r\nX-Number: %d\r\n\r\n", n))
			if requestIsFirst {
				file.WriteString(request + response)
			} else {
				file.WriteString(response + request)
			}
		}
		path := filepath.Join(t.TempDir(), "a.warc")
		if err := os.WriteFile(path, []byte(file.String()), 0o600); err != nil {
			t.Fatal(err)
		}
		reader, err := ReadAll(t.Context(), []string{path}, ReadOptions{})
		if err != nil {
			t.Fatal(err)
		}
		defer reader.Close()
		entries, err := reader.Lookup("http://a.test/")
		if err != nil || len(entries) != 3 {
			t.Fatal(entries, err)
		}
		for n, e := range entries {
			if header, err := reader.RequestHeader(e); header.Get("X-Number") != fmt.Sprint(n) {
				t.Errorf("%s its response, request %d has %v, %v", name, n, header, err)
			}
		}
	}
}
