package http1

import (
	"bufio"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
)

func reader(s string) *bufio.Reader { return bufio.NewReader(strings.NewReader(s)) }

func TestReadResponse(t *testing.T) {
	for _, c := range []struct {
		name, head string
		status     int
		reason     string
		header     Header
		keepsAlive bool
	}{
		{"order and case", "HTTP/1.1 404 Not Here\r\nb: 1\r\nA:2 \r\nb: 3\r\n\r\n",
			404, "Not Here", Header{{"b", "1"}, {"A", "2"}, {"b", "3"}}, true},
		{"lower case", "http/1.1 201 Made\n\n", 201, "Made", nil, true},
		{"no status", "HTTP/1.0\r\n\r\n", 200, "", nil, false},
		{"no space before the reason", "HTTP/1.1  404Gone\r\n\r\n", 404, "Gone", nil, true},
		{"leading CRLF", "\r\nHTTP/1.1 302 Found\r\nConnection: Close\r\n\r\n", 302, "Found", Header{{"Connection", "Close"}}, false},
		{"old keep-alive", "HTTP/1.0 200 OK\r\nConnection: Keep-Alive\r\n\r\n", 200, "OK", Header{{"Connection", "Keep-Alive"}}, true},
		{"no fields", "HTTP/1.1 200 OK\r\njunk\r\nb\xffd: 1\r\n: 2\r\nA : \xe9\x01\r\n\r\n", 200, "OK", Header{{"A", "\xe9\x01"}}, true},
		{"folds", "HTTP/1.1 200 OK\r\nA: 1\r\n 2\r\n \r\n\t3\r\nB:\r\n 4\r\n\r\n", 200, "OK", Header{{"A", "1 2 3"}, {"B", "4"}}, true},
		{"no blank line", "HTTP/1.0 302 Found\r\nLocation: /a", 302, "Found", Header{{"Location", "/a"}}, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			r, err := ReadResponse(reader(c.head))
			if err != nil {
				t.Fatal(err)
			}
			if string(r.Raw) != c.head || r.Status != c.status || r.Reason != c.reason ||
				!slices.Equal(r.Header, c.header) || r.KeepsAlive() != c.keepsAlive {
				t.Errorf("got %q as %d %q %q, keeps alive: %v", r.Raw, r.Status, r.Reason, r.Header, r.KeepsAlive())
			}
		})
	}
}

func TestReadResponseErrors(t *testing.T) {
	for input, want := range map[string]error{
		"": io.EOF,
		"HTTP/1.1 200 OK\r\nA: " + strings.Repeat("a", maxHead):     ErrHeadTooLong,
		"HTTP/1.1 200 OK\r\nA:\n" + strings.Repeat(" a\n", maxHead): ErrHeadTooLong,
	} {
		if _, err := ReadResponse(reader(input)); !errors.Is(err, want) {
			t.Errorf("%.30q: got %v, want %v", input, err, want)
		}
	}
}

func TestReadRequest(t *testing.T) {
	r, err := ReadRequest(reader("POST /100% a HTTP/1.1\r\nContent-Length: 2\r\n\r\nhi"))
	if err != nil || r.Method != "POST" || r.Target != "/100% a" || r.Framing() != 2 {
		t.Errorf("got %+v, %v", r, err)
	}
	if r, err := ReadRequest(reader("nonsense\r\n\r\n")); err == nil {
		t.Errorf("nonsense read as %+v", r)
	}
}

func TestLocation(t *testing.T) {
	for status, want := range map[int]string{201: "", 301: "/a", 304: "", 308: "/a"} {
		if got := NewResponse(status, Header{{"location", "/a"}}).Location(); got != want {
			t.Errorf("%d: got %q, want %q", status, got, want)
		}
	}
}
