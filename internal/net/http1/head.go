package http1

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"
)

// maxHead is Chrome's own limit.
const maxHead = 256 << 10

// ErrHeadTooLong means that a head, or a chunk's framing, is over 256 KiB.
var ErrHeadTooLong = errors.New("HTTP header is over 256 KiB")

// A Response is the head of a response.
type Response struct {
	Raw    []byte // as sent, blank line included; empty for HTTP/0.9, which has no head
	Proto  string // in upper case, such as "HTTP/1.1"
	Status int
	Reason string
	Header Header
}

// A Request is the head of a request.
type Request struct {
	Raw            []byte
	Method, Target string
	Header         Header
}

// NewResponse makes a well-formed HTTP/1.1 head.
func NewResponse(status int, h Header) *Response {
	reason := http.StatusText(status)
	raw := Format(fmt.Sprintf("HTTP/1.1 %d %s", status, reason), h)
	return &Response{Raw: raw, Proto: "HTTP/1.1", Status: status, Reason: reason, Header: h}
}

// ReadResponse reads one response head. It returns io.EOF only if r held nothing at all.
func ReadResponse(r *bufio.Reader) (*Response, error) {
	const slack = 4 // stray bytes that browsers allow before the status line
	start, err := r.Peek(slack + len("HTTP"))
	if len(start) == 0 {
		return nil, err
	}
	junk := -1
	for i := len(start) - len("HTTP"); i >= 0; i-- {
		if bytes.EqualFold(start[i:i+len("HTTP")], []byte("HTTP")) {
			junk = i
		}
	}
	if junk < 0 {
		if err != nil && err != io.EOF {
			return nil, err
		}
		return &Response{Proto: "HTTP/0.9", Status: http.StatusOK}, nil
	}
	raw := bytes.Clone(start[:junk])
	_, _ = r.Discard(junk) // peeked, so it cannot fail

	raw, statusLine, header, err := readHead(r, raw)
	if err != nil {
		return nil, err
	}
	proto, rest, _ := strings.Cut(statusLine, " ")
	rest = strings.TrimSpace(rest)
	reason := strings.TrimLeft(rest, "0123456789")
	status, err := strconv.Atoi(rest[:len(rest)-len(reason)])
	if err != nil || status < 100 || status > 999 {
		status = http.StatusOK
	}
	return &Response{Raw: raw, Proto: strings.ToUpper(proto), Status: status, Reason: strings.TrimSpace(reason), Header: header}, nil
}

// ReadRequest reads one request head. It returns io.EOF only if r held nothing at all.
func ReadRequest(r *bufio.Reader) (*Request, error) {
	raw, line, header, err := readHead(r, nil)
	if err != nil {
		return nil, err
	}
	method, rest, ok := strings.Cut(line, " ")
	if !ok {
		return nil, fmt.Errorf("malformed request line %.80q", line)
	}
	if i := strings.LastIndex(rest, " HTTP/"); i >= 0 {
		rest = rest[:i]
	}
	return &Request{Raw: raw, Method: method, Target: rest, Header: header}, nil
}

// readHead appends a head to raw and parses it. Lines that are not fields are skipped.
func readHead(r *bufio.Reader, raw []byte) (_ []byte, startLine string, h Header, err error) {
	const usualBytes, usualFields = 768, 16
	raw, h = slices.Grow(raw, usualBytes), make(Header, 0, usualFields)
	var folded strings.Builder // the last value, so that each fold does not copy it
	for first := true; ; first = false {
		from := len(raw)
		raw, err = appendLine(raw, r)
		if err != nil && (err != io.EOF || len(raw) == 0) {
			return nil, "", nil, err
		}
		line := strings.TrimRight(string(raw[from:]), "\r\n")
		name, value, isField := strings.Cut(line, ":")
		name = strings.TrimRight(name, " \t")
		switch {
		case first:
			startLine = line
		case line == "":
			return raw, startLine, h, nil
		case (line[0] == ' ' || line[0] == '\t') && len(h) > 0:
			if more := strings.Trim(line, " \t"); more != "" {
				last := &h[len(h)-1]
				if folded.Len() == 0 {
					folded.WriteString(last.Value)
				}
				folded.WriteString(" " + more)
				last.Value = strings.TrimPrefix(folded.String(), " ")
			}
		case isField && httpguts.ValidHeaderFieldName(name):
			h = append(h, Field{name, strings.Trim(value, " \t")})
			folded.Reset()
		}
	}
}

// appendLine appends one line to buf, which may not outgrow maxHead.
func appendLine(buf []byte, r *bufio.Reader) ([]byte, error) {
	for {
		part, err := r.ReadSlice('\n')
		if buf = append(buf, part...); len(buf) > maxHead {
			return buf, ErrHeadTooLong
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return buf, err
		}
	}
}

// Interim reports whether the final response is still to come.
func (r *Response) Interim() bool {
	return r.Status < http.StatusOK && r.Status != http.StatusSwitchingProtocols
}

// Location returns where a redirect points, as written, or "" if r is no redirect.
func (r *Response) Location() string {
	if slices.Contains([]int{301, 302, 303, 307, 308}, r.Status) {
		return r.Header.Get("Location")
	}
	return ""
}

// KeepsAlive reports whether the server will take another request on the connection.
func (r *Response) KeepsAlive() bool {
	if r.Proto == "HTTP/1.1" {
		return !r.Header.HasToken("Connection", "close")
	}
	return r.Header.HasToken("Connection", "keep-alive")
}
