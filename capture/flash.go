package capture

import (
	"context"
	"fmt"
	"html"
	"io"
	"net/http"
	"os"
	"path"
	"strings"
	"sync/atomic"
	"time"

	"github.com/copal-archive/copal/internal/net/http1"
	"github.com/copal-archive/copal/internal/net/httpclient"
	"github.com/copal-archive/copal/internal/net/proxy"
	"github.com/copal-archive/copal/internal/net/recorder"
	"github.com/copal-archive/copal/internal/net/weburl"
	"github.com/copal-archive/copal/internal/sys/npmassets"
)

// Copal answers these paths itself, on every origin, and records nothing of them. ruffle.js knows the first too.
const (
	rufflePath = "/.copal/ruffle/"
	framePath  = "/.copal/movie"
)

// A stage stands between Chrome and the recorder, and gives movies what the plug-in did.
type stage struct {
	visit *recorder.Recording
	movie *weburl.URL // if the page is a bare movie

	emulated, lacksRuffle atomic.Bool
}

// address returns what the tab is to load in order to show u.
func (s *stage) address(u *weburl.URL) string {
	if s.movie != nil {
		return u.Origin() + framePath
	}
	return u.WithFragment()
}

func (s *stage) serve(ctx context.Context, r *httpclient.Request) (*proxy.Reply, error) {
	if name, ok := strings.CutPrefix(r.URL.Path(), rufflePath); ok {
		return s.serveRuffle(name), nil
	}
	if s.movie != nil && r.URL.Path() == framePath {
		url := html.EscapeString(s.movie.String())
		return ownReply("text/html", io.NopCloser(strings.NewReader(`<!doctype html><base href="`+url+`"><body style="margin:0">`+
			`<embed type="application/x-shockwave-flash" src="`+url+`" style="display:block;width:100vw;height:100vh">`))), nil
	}
	if origin := r.Header.Get("Origin"); s.emulated.Load() && origin != "" && origin != r.URL.Origin() {
		return s.serveAcrossOrigins(ctx, r, origin)
	}
	return s.visit.Serve(ctx, r)
}

func (s *stage) serveRuffle(name string) *proxy.Reply {
	dir, installed := npmassets.Ruffle.Dir()
	file, err := os.OpenInRoot(dir, name)
	if err != nil {
		s.lacksRuffle.Store(!installed)
		return &proxy.Reply{Status: http.StatusNotFound, Body: http.NoBody}
	}
	s.emulated.Store(true)
	if path.Ext(name) == ".wasm" {
		return ownReply("application/wasm", file)
	}
	return ownReply("text/javascript; charset=utf-8", file)
}

func ownReply(contentType string, body io.ReadCloser) *proxy.Reply {
	return &proxy.Reply{Status: http.StatusOK, Body: body, Header: http1.Header{
		{Name: "Content-Type", Value: contentType}, {Name: "Cache-Control", Value: "max-age=3600"},
	}}
}

// accountForFlash says in the page's record whether its movies ran.
func (j *job) accountForFlash() {
	switch {
	case j.stage.emulated.Load():
		j.page.Emulator = fmt.Sprintf("%s %s", npmassets.Ruffle.Name, npmassets.Ruffle.Version)
		j.note("Its Flash movies were run in an emulator, " + j.page.Emulator + ".")
	case j.stage.lacksRuffle.Load():
		j.fallShort("its Flash movies were read but not run, since Ruffle is not installed: run `copal setup`")
	case j.completion.movies:
		j.note("Its Flash movies were read but not run, so what they load by a name made at run time is not here.")
	}
}

// embedsMovies reads the page's markup, unless that is slow to end: it may be a stream.
func (j *job) embedsMovies(ctx context.Context) bool {
	select {
	case <-j.main.Done():
		return j.completion.parse(ctx, j.main).Movies
	case <-time.After(time.Second):
		return false
	}
}
