package warc

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/copal-archive/copal/internal/net/http1"
	"github.com/copal-archive/copal/internal/net/surt"
)

// maxKeyedBody is how much of a request's body is looked at for its key.
const maxKeyedBody = 4 << 20

// A Request is what the index keeps of one.
type Request struct {
	Method, Query string
	Embedded      bool // it is for a frame, or from a script
}

// PlainGet stands in for a request that was not recorded.
var PlainGet = &Request{Method: http.MethodGet}

// headerBuffer is small, since a body is read past it.
const headerBuffer = 1 << 10

// ReadRequest reads a request, and copies its body, without framing, to payload.
func ReadRequest(block io.Reader, payload io.Writer) (*Request, error) {
	r := bufio.NewReaderSize(block, headerBuffer)
	head, err := http1.ReadRequest(r)
	if err != nil {
		return nil, fmt.Errorf("reading the HTTP request: %w", err)
	}
	// Android's web views put an application's name, with dots, in X-Requested-With.
	dest, with := head.Header.Get("Sec-Fetch-Dest"), head.Header.Get("X-Requested-With")
	req := &Request{Method: head.Method, Embedded: dest != "" && dest != "document" || with != "" && !strings.Contains(with, ".")}
	var start []byte
	if framing := head.Framing(); framing != 0 {
		// An upload that broke off is kept as far as it went.
		body := io.TeeReader(framing.Body(r), payload)
		start, _ = io.ReadAll(io.LimitReader(body, maxKeyedBody))
		_, _ = io.Copy(io.Discard, body)
	}
	if req.Method != http.MethodGet {
		req.Query = surt.BodyQuery(head.Header.Get("Content-Type"), start)
	}
	return req, nil
}

// A Response holds the final headers of an HTTP response and, after ReadBody, facts about its body.
type Response struct {
	*http1.Response
	HeaderSize         int64 // with any interim responses before it
	BodyFraming        http1.Framing
	Rest               *bufio.Reader // what follows the headers
	ViewerIncompatible bool          // ReplayWeb.page would misread it

	PayloadSize int64
	BodyErr     error // why the body is incomplete
}

// ReadResponse reads the headers of the response to a request with this method.
func ReadResponse(block io.Reader, method string) (*Response, error) {
	resp := &Response{Rest: bufio.NewReaderSize(block, headerBuffer)}
	for {
		head, err := http1.ReadResponse(resp.Rest)
		if err != nil {
			return nil, fmt.Errorf("reading the HTTP response: %w", err)
		}
		resp.Response, resp.BodyFraming = head, head.Framing(method)
		resp.ViewerIncompatible = resp.HeaderSize > 0 || IncompatibleHeaders(head)
		resp.HeaderSize += int64(len(head.Raw))
		if !head.Interim() {
			return resp, nil
		}
		if ahead, _ := resp.Rest.Peek(1); len(ahead) == 0 {
			return resp, nil
		}
	}
}

// ReadBody reads to the end of the block, and copies the body, without framing, to payload.
func (r *Response) ReadBody(payload io.Writer) {
	rest := r.Rest
	var chunks chunkWatcher
	if r.BodyFraming == http1.Chunked {
		rest = bufio.NewReader(io.TeeReader(rest, &chunks))
	}
	r.PayloadSize, r.BodyErr = http1.Copy(payload, r.BodyFraming.Body(rest))
	excess, _ := io.Copy(io.Discard, rest)
	r.ViewerIncompatible = r.ViewerIncompatible || chunks.incompatible || excess > 0
}

func (r *Response) Coding() string { return strings.Join(r.Header.Tokens("Content-Encoding"), ",") }

// CanDeduplicate reports whether the response may be either end of a revisit. One with
// no headers may not: an empty revisit tells readers to use the original's.
func (r *Response) CanDeduplicate() bool {
	return r.PayloadSize > 0 && r.BodyErr == nil && r.Status != http.StatusPartialContent && len(r.Raw) > 0
}

// IsFragment reports whether the response is a byte range that lacks part of the resource.
func (r *Response) IsFragment() bool {
	return r.Status == http.StatusPartialContent &&
		r.Header.Get("Content-Range") != fmt.Sprintf("bytes 0-%d/%d", r.PayloadSize-1, r.PayloadSize)
}

// FormatHeaders returns well-formed headers with r's status.
func (r *Response) FormatHeaders(h http1.Header) []byte {
	return http1.Format(fmt.Sprintf("HTTP/1.1 %d %s", r.Status, r.Reason), h)
}

// A RequestTracker remembers the last request in a file, since Copal's first release wrote each just before its response.
type RequestTracker struct {
	last       *Request
	responseID string
}

// Read reads the block of a request record that has the WARC header h, and copies its body to payload.
func (t *RequestTracker) Read(h http1.Header, block io.Reader, payload io.Writer) (err error) {
	t.responseID = h.Get("WARC-Concurrent-To")
	t.last, err = ReadRequest(block, payload)
	return err
}

// Of returns the last request if it names the response with this ID, and else nil.
func (t *RequestTracker) Of(responseID string) *Request {
	if t.responseID != responseID {
		return nil
	}
	return t.last
}

// RequestFor returns the request that belongs to the record with the WARC header h. Of one that is yet to come, it has only the method.
func (t *RequestTracker) RequestFor(h http1.Header) *Request {
	if t.last != nil && t.responseID == h.Get("WARC-Record-ID") {
		return t.last
	}
	if method := h.Get(MethodField); method != "" {
		return &Request{Method: method}
	}
	return PlainGet
}
