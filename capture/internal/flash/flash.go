// Package flash gives Ruffle, in Chrome, what the Flash plug-in had: its files, a page for a bare movie, and crossdomain.xml.
package flash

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

	"github.com/copal-archive/copal/capture/internal/pagelog"
	"github.com/copal-archive/copal/internal/net/http1"
	"github.com/copal-archive/copal/internal/net/httpclient"
	"github.com/copal-archive/copal/internal/net/proxy"
	"github.com/copal-archive/copal/internal/net/recorder"
	"github.com/copal-archive/copal/internal/net/weburl"
	"github.com/copal-archive/copal/internal/sys/npmassets"
)

// Copal serves these paths itself, on every origin, and records nothing of them. ruffle.js knows the first too.
const (
	rufflePath = "/.copal/ruffle/"
	FramePath  = "/.copal/movie"
)

// A Shim stands between Chrome and the recorder, and gives movies what the plug-in did.
type Shim struct {
	recording *recorder.Recording
	movie     *weburl.URL // if the page is a bare movie

	emulated, lacksRuffle atomic.Bool
}

// Address returns what the tab is to load in order to show u.
func (s *Shim) Address(u *weburl.URL) string {
	if s.movie != nil {
		return u.Origin() + FramePath
	}
	return u.WithFragment()
}

// Serve is the proxy's handler for a page.
func (s *Shim) Serve(ctx context.Context, r *httpclient.Request) (*proxy.Reply, error) {
	if name, ok := strings.CutPrefix(r.URL.Path(), rufflePath); ok {
		return s.serveRuffle(name), nil
	}
	if s.movie != nil && r.URL.Path() == FramePath {
		url := html.EscapeString(s.movie.String())
		return ownReply("text/html", io.NopCloser(strings.NewReader(`<!doctype html><base href="`+url+`"><body style="margin:0">`+
			`<embed type="application/x-shockwave-flash" src="`+url+`" style="display:block;width:100vw;height:100vh">`))), nil
	}
	if origin := r.Header.Get("Origin"); s.emulated.Load() && origin != "" && origin != r.URL.Origin() {
		return s.serveAcrossOrigins(ctx, r, origin)
	}
	return s.recording.Serve(ctx, r)
}

func (s *Shim) serveRuffle(name string) *proxy.Reply {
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

// NewShim returns the one for a page's recording.
func NewShim(recording *recorder.Recording) *Shim { return &Shim{recording: recording} }

// ShowMovie has a bare movie shown in a page that is made for it.
func (s *Shim) ShowMovie(u *weburl.URL) { s.movie = u }

// Emulated reports whether Ruffle has been loaded.
func (s *Shim) Emulated() bool { return s.emulated.Load() }

// Describe says in the log whether the page's movies ran, and returns the emulator's name if they did.
func (s *Shim) Describe(log *pagelog.Log, hasMovies bool) (emulator string) {
	switch {
	case s.emulated.Load():
		emulator = fmt.Sprintf("%s %s", npmassets.Ruffle.Name, npmassets.Ruffle.Version)
		log.Note("Its Flash movies were run in an emulator, " + emulator + ".")
	case s.lacksRuffle.Load():
		log.MarkPartial("its Flash movies were read but not run, since Ruffle is not installed: run `copal setup`")
	case hasMovies:
		log.Note("Its Flash movies were read but not run, so what they load by a name made at run time is not here.")
	}
	return emulator
}
