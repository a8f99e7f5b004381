package lookup

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/net/http1"
	"github.com/copal-archive/copal/internal/net/httpclient"
)

// A Response is a response from the archive.
type Response struct {
	Entry  archive.Entry
	HTTP   *http1.Response
	Match  Match
	Broken bool // it is truncated, a part, or an error that a patch should try to replace

	// Hints are for the viewer's rewriter, as JSON. They say, for one, which rendition of a stream was captured.
	Hints string
	// Open returns the body, without its framing but in its content coding.
	Open func() (io.ReadCloser, error)
}

type readCloser struct {
	io.Reader
	io.Closer
}

var wholeRange = regexp.MustCompile(`^bytes 0-(\d+)/(\d+)$`)

// open returns no response if e's record is damaged or missing, and an error only if the store cannot be reached.
func (p *PageReplay) open(e archive.Entry) (*Response, error) {
	read := func() (*http1.Response, io.ReadCloser, error) { return ReadStored(p.reader, e) }
	stored, body, err := read()
	if errors.Is(err, archive.ErrStore) {
		return nil, err
	} else if err != nil {
		return nil, nil
	}
	_ = body.Close()
	a := &Response{Entry: e, HTTP: stored, Hints: hintsOf(body)}
	a.Open = func() (io.ReadCloser, error) {
		_, body, err := read()
		return body, err
	}
	if ends := wholeRange.FindStringSubmatch(stored.Header.Get("Content-Range")); ends != nil && e.Status == http.StatusPartialContent {
		last, _ := strconv.ParseInt(ends[1], 10, 64) // too many digits do not add up below
		if strconv.FormatInt(last+1, 10) == ends[2] {
			a.HTTP, e.Status = http1.NewResponse(http.StatusOK, stored.Header.Without("Content-Range")), http.StatusOK
		}
	}
	a.Broken = p.page.Rejects(e)
	return a, nil
}

func hintsOf(body io.ReadCloser) string {
	framed, _ := body.(readCloser)
	if record, ok := framed.Closer.(interface{ Metadata() string }); ok {
		return record.Metadata()
	}
	return ""
}

// ReadStored returns a record as an HTTP response. The body is without its framing, but in its content coding.
func ReadStored(reader Archive, e archive.Entry) (*http1.Response, io.ReadCloser, error) {
	block, err := reader.Open(e)
	if err != nil {
		return nil, nil, err
	}
	if e.Type == "resource" {
		return http1.NewResponse(http.StatusOK, http1.Header{{Name: "Content-Type", Value: e.MIME}}), block, nil
	}
	in := bufio.NewReader(block)
	stored, err := http1.ReadResponse(in)
	if err != nil {
		_ = block.Close()
		return nil, nil, err
	}
	return stored, readCloser{stored.Framing(cmp.Or(e.Method, http.MethodGet)).Body(in), block}, nil
}

// fit makes the response one to r.
func (a *Response) fit(r *httpclient.Request) {
	if origin := r.Header.Get("Origin"); origin != "" {
		// Replay tools serve all from one origin, and a crawler that sent no Origin was granted nothing.
		a.HTTP.Header = a.HTTP.Header.With("Access-Control-Allow-Origin", origin).With("Access-Control-Allow-Credentials", "true")
	}
	if a.Match == Fuzzy {
		a.renameCallback(r.URL.String())
	}
	if a.HTTP.Status == http.StatusOK && len(a.HTTP.Header.Codings()) == 0 {
		a.cutRange(r.Header.Get("Range"))
	}
}

var byteRange = regexp.MustCompile(`^bytes=(\d{0,18})-(\d{0,18})$`)

func (a *Response) cutRange(asked string) {
	ends := byteRange.FindStringSubmatch(asked)
	if ends == nil {
		return
	}
	size := a.size()
	first, _ := strconv.ParseInt(ends[1], 10, 64) // 0 if it is left out
	last, err := strconv.ParseInt(ends[2], 10, 64)
	if ends[1] == "" {
		first, last = max(0, size-last), size-1
	} else if err != nil || last >= size {
		last = size - 1
	}
	if first > last {
		return
	}
	a.HTTP = http1.NewResponse(http.StatusPartialContent, a.HTTP.Header.Without("Transfer-Encoding").
		With("Content-Range", fmt.Sprintf("bytes %d-%d/%d", first, last, size)).With("Content-Length", fmt.Sprint(last-first+1)))
	openWhole := a.Open
	a.Open = func() (io.ReadCloser, error) {
		body, err := openWhole()
		if err != nil {
			return nil, err
		}
		_, _ = io.CopyN(io.Discard, body, first) // a body that is too short fails again on the next read
		return readCloser{io.LimitReader(body, last-first+1), body}, nil
	}
}

func (a *Response) size() int64 {
	if length := a.HTTP.Framing(http.MethodGet); length >= 0 {
		return int64(length)
	}
	body, err := a.Open()
	if err != nil {
		return 0
	}
	defer body.Close()
	size, _ := io.Copy(io.Discard, body) // as much as there is
	return size
}

// Messages returns the record of what was said on the WebSocket that a opened, or nil.
func (p *PageReplay) Messages(a *Response) io.ReadCloser {
	logs, _ := p.reader.Lookup("urn:websocket:" + a.Entry.URL) // with no log, the socket is silent
	for _, log := range logs {
		if log.Time.Equal(a.Entry.Time) {
			messages, _ := p.reader.Open(log)
			return messages
		}
	}
	return nil
}
