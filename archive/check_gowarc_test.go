package archive

import (
	"strings"
	"testing"

	"github.com/copal-archive/copal/archive/internal/warc"
)

func TestGowarcFindsWhatCopalDoesNotLookFor(t *testing.T) {
	large := sized(strings.Repeat("x", 9<<20))
	for name, test := range map[string]struct{ record, fault string }{
		"field of another type": {otherRecord("response", sized("a"), "WARC-Filename: a.warc"), "illegal field 'WARC-Filename'"},
		"repeated field":        {otherRecord("response", sized("a"), "WARC-Truncated: time", "WARC-Truncated: time"), "more than once"},
		"bad address":           {otherRecord("response", chunked("ab"), "WARC-IP-Address: host"), "illegal ip address"},
		"large record":          {otherRecord("response", large, "WARC-Concurrent-To: urn:x:1"), "encapsulated by <>"},
	} {
		t.Run(name, func(t *testing.T) {
			faults := faultsOf(fileOf(t, test.record))
			if len(faults) == 0 || !strings.Contains(faults[0], "gowarc's validator says") || !strings.Contains(faults[0], test.fault) {
				t.Errorf("got %q", faults)
			}
		})
	}
}

func TestGowarcAddsNoFalseFault(t *testing.T) {
	body, large := payloadSHA1("body"), strings.Repeat("x", 9<<20)
	plain := otherRecord("response", sized("body"), body)
	for name, record := range map[string]string{
		"plain":            plain,
		"chunked":          otherRecord("response", chunked("body"), body),
		"interim response": otherRecord("response", "HTTP/1.1 100 Continue\r\n\r\n"+sized("body"), body),
		"excess bytes":     otherRecord("response", sized("body")+"\r\n", body),
		"no headers":       otherRecord("response", "body", body),
		"large":            otherRecord("response", sized(large), payloadSHA1(large), "WARC-Block-Digest: "+warc.DigestOf([]byte(sized(large)))),
		"unknown type":     otherRecord("snapshot", "x"),
		"IPv6 zone":        otherRecord("response", sized("body"), "WARC-IP-Address: fe80::1%eth0"),
		"no content type":  strings.Replace(otherRecord("resource", "x"), "Content-Type: application/http\r\n", "", 1),
		"padded length":    strings.Replace(plain, "Length: 42", "Length: 0042", 1),
		"like a MIME word": strings.Replace(plain, "application/http", "application/http; a==?x?q?b?=", 1),
	} {
		t.Run(name, func(t *testing.T) { wantFaults(t, fileOf(t, record)) })
	}
}
