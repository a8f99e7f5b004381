package wayback

import (
	"bytes"
	"io"
	"net/http"

	"github.com/copal-archive/copal/internal/net/http1"
	"github.com/copal-archive/copal/internal/net/httpclient"
	"github.com/copal-archive/copal/internal/net/weburl"
	"github.com/copal-archive/copal/internal/replay/lookup"
)

const maxBody = 8 << 20 // of a replayed page's request

// requestFor returns r as if it were for u on the live web.
func requestFor(r *http.Request, u *weburl.URL) (*httpclient.Request, error) {
	body, err := io.ReadAll(http.MaxBytesReader(nil, r.Body, maxBody))
	if err != nil {
		return nil, &Refusal{http.StatusRequestEntityTooLarge, "The page has sent more than 8 MiB, which replay does not take."}
	}
	request := &httpclient.Request{Method: r.Method, URL: u}
	for name, values := range r.Header {
		if name != "Origin" { // which is the viewer's
			request.Header = append(request.Header, http1.Field{Name: name, Value: values[0]})
		}
	}
	if len(body) > 0 {
		request.Body = io.NewSectionReader(bytes.NewReader(body), 0, int64(len(body)))
	}
	return request, nil
}

// navigationTo returns the request that a window sends for u.
func navigationTo(u *weburl.URL) *httpclient.Request {
	return &httpclient.Request{Method: http.MethodGet, URL: u, Header: http1.Header{{Name: "Accept", Value: "text/html"}}}
}

// document returns the replay of the page that a window shows for a place, and the response for its document, or nil.
func (s *Server) document(at place) (*lookup.PageReplay, *lookup.Response, error) {
	replay, err := s.visits.of("", at, "")
	if err != nil {
		return nil, nil, err
	}
	destination, err := replay.Follow(navigationTo(at.url))
	if err != nil {
		return nil, nil, err
	}
	if destination != nil {
		replay = s.Archive.Replay(destination.Page)
	}
	response, _, err := replay.Find(navigationTo(at.url))
	return replay, response, err
}
