package archive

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

// A request is what the index keeps of one.
type request struct {
	method, query string
	embedded      bool // it is for a frame, or from a script
}

// plainGet stands in for a request that was not recorded.
var plainGet = &request{method: http.MethodGet}

// headBuffer is small, since a body is read past it.
const headBuffer = 1 << 10

// readRequest reads a request, and copies its body, without framing, to payload.
func readRequest(block io.Reader, payload io.Writer) (*request, error) {
	r := bufio.NewReaderSize(block, headBuffer)
	head, err := http1.ReadRequest(r)
	if err != nil {
		return nil, fmt.Errorf("reading the HTTP request: %w", err)
	}
	// Android's web views put an application's name, with dots, in X-Requested-With.
	dest, with := head.Header.Get("Sec-Fetch-Dest"), head.Header.Get("X-Requested-With")
	req := &request{method: head.Method, embedded: dest != "" && dest != "document" || with != "" && !strings.Contains(with, ".")}
	var start []byte
	if framing := head.Framing(); framing != 0 {
		// An upload that broke off is kept as far as it went.
		body := io.TeeReader(framing.Body(r), payload)
		start, _ = io.ReadAll(io.LimitReader(body, maxKeyedBody))
		_, _ = io.Copy(io.Discard, body)
	}
	if req.method != http.MethodGet {
		req.query = surt.BodyQuery(head.Header.Get("Content-Type"), start)
	}
	return req, nil
}

// A response is the final head of one and, after readBody, what became of its body.
type response struct {
	*http1.Response
	headSize int64 // with any interim heads before it
	framing  http1.Framing
	rest     *bufio.Reader // what follows the head
	odd      bool          // ReplayWeb.page would misread it

	payloadSize int64
	broken      error // why the body is not whole
}

// readResponse reads the head of the answer to a request with this method.
func readResponse(block io.Reader, method string) (*response, error) {
	resp := &response{rest: bufio.NewReaderSize(block, headBuffer)}
	for {
		head, err := http1.ReadResponse(resp.rest)
		if err != nil {
			return nil, fmt.Errorf("reading the HTTP response: %w", err)
		}
		resp.Response, resp.framing = head, head.Framing(method)
		resp.odd = resp.headSize > 0 || oddHead(head)
		resp.headSize += int64(len(head.Raw))
		if !head.Interim() {
			return resp, nil
		}
		if ahead, _ := resp.rest.Peek(1); len(ahead) == 0 {
			return resp, nil
		}
	}
}

// readBody reads to the end of the block, and copies the body, without framing, to payload.
func (r *response) readBody(payload io.Writer) {
	rest := r.rest
	var chunks chunkWatcher
	if r.framing == http1.Chunked {
		rest = bufio.NewReader(io.TeeReader(rest, &chunks))
	}
	r.payloadSize, r.broken = http1.Copy(payload, r.framing.Body(rest))
	excess, _ := io.Copy(io.Discard, rest)
	r.odd = r.odd || chunks.odd || excess > 0
}

func (r *response) coding() string { return strings.Join(r.Header.Tokens("Content-Encoding"), ",") }

// repeatable reports whether the response may be either end of a revisit. One with
// no head may not: an empty revisit tells readers to use the original's head.
func (r *response) repeatable() bool {
	return r.payloadSize > 0 && r.broken == nil && r.Status != http.StatusPartialContent && len(r.Raw) > 0
}

// fragment reports whether the response is a byte range that lacks part of the resource.
func (r *response) fragment() bool {
	return r.Status == http.StatusPartialContent &&
		r.Header.Get("Content-Range") != fmt.Sprintf("bytes 0-%d/%d", r.payloadSize-1, r.payloadSize)
}

// headWith returns a well-formed head that has r's status.
func (r *response) headWith(h http1.Header) []byte {
	return http1.Format(fmt.Sprintf("HTTP/1.1 %d %s", r.Status, r.Reason), h)
}

// A RequestTracker remembers the last request in a file, since Copal writes each just before its response.
type warc__RequestTracker struct {
	last       *request
	responseID string
}

// Read reads the block of a request record that has the WARC header h, and copies its body to payload.
func (t *warc__RequestTracker) Read(h http1.Header, block io.Reader, payload io.Writer) (err error) {
	t.responseID = h.Get("WARC-Concurrent-To")
	t.last, err = readRequest(block, payload)
	return err
}

// RequestFor returns the request that belongs to the record with the WARC header h.
func (t *warc__RequestTracker) RequestFor(h http1.Header) *request {
	if t.last != nil && t.responseID == h.Get("WARC-Record-ID") {
		return t.last
	}
	return plainGet
}
