// Package viewer serves a WACZ in ReplayWeb.page, with no access to the live web.
// That viewer is AGPL, so its files are read from the user's cache and served as they are.
package viewer

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/copal-archive/copal/internal/sys/npmassets"
)

// offlineHeaders are set on every response. They let a page run any script, but reach no other origin.
var offlineHeaders = map[string]string{
	"Content-Security-Policy": "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob: mediastream:; " +
		"form-action 'self'; frame-ancestors 'self'",
	// No directive of that policy governs new windows, or connections opened in advance.
	// A sandbox would stop the windows, but also every link from one frame to another.
	"Connection-Allowlist":   "(response-origin);redirects=allow",
	"X-DNS-Prefetch-Control": "off",
}

var (
	//go:embed index.html
	index []byte
	//go:embed worker.js
	worker []byte
	//go:embed flash.js
	flashSettings []byte
)

// Ready says what to do if the viewer is not installed.
func Ready() error {
	if _, installed := npmassets.Viewer.Dir(); !installed {
		return fmt.Errorf("%s is not installed: run `copal setup`", npmassets.Viewer.Name)
	}
	return nil
}

// New returns a handler that shows the WACZ in this file. Its links are relative, so it may be
// mounted under any path that ends in a slash, with http.StripPrefix. Archived scripts
// run in its origin: give it one where they can do no harm.
func New(wacz string) (http.Handler, error) {
	if err := Ready(); err != nil {
		return nil, err
	}
	info, err := os.Stat(wacz)
	if err != nil {
		return nil, err
	}
	// The viewer keeps an archive's index by its URL, and the same port may have served another before.
	tag := sha256.Sum256(fmt.Append(nil, wacz, info.Size(), info.ModTime()))
	folder := fmt.Sprintf("%x/", tag[:8])
	source := folder + url.PathEscape(strings.TrimSuffix(info.Name(), filepath.Ext(wacz))) + ".wacz"
	viewer, _ := npmassets.Viewer.Dir()

	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("source") != source {
			w.Header().Set("Location", "./?source="+url.QueryEscape(source)) // http.Redirect would make it absolute
			w.WriteHeader(http.StatusFound)
			return
		}
		content("text/html", index)(w, r)
	})
	mux.Handle("GET /"+folder+"{name}", file("application/wacz", wacz))
	mux.Handle("GET /ui.js", file(script, filepath.Join(viewer, "ui.js")))
	mux.Handle("GET /replaywebpage-sw.js", file(script, filepath.Join(viewer, "sw.js")))
	headers, _ := json.Marshal(offlineHeaders) // strings always encode
	mux.Handle("GET /sw.js", content(script, bytes.Replace(worker, []byte("{ /* filled in by the server */ }"), headers, 1)))
	if err := addRuffle(mux); err != nil {
		return nil, err
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range offlineHeaders {
			w.Header().Set(name, value)
		}
		w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
		w.Header().Set("Cache-Control", "no-cache")
		if !strings.HasPrefix(r.URL.Path, "/") { // the stripped prefix had it
			r = r.Clone(r.Context())
			r.URL.Path, r.URL.RawPath = "/"+r.URL.Path, ""
		}
		mux.ServeHTTP(w, r)
	}), nil
}

// addRuffle serves the script that the viewer puts in every page. Without Ruffle, that is only our settings.
func addRuffle(mux *http.ServeMux) (err error) {
	var loader []byte
	if dir, installed := npmassets.Ruffle.Dir(); installed {
		if loader, err = os.ReadFile(filepath.Join(dir, "ruffle.js")); err != nil {
			return err
		}
		mux.Handle("GET /ruffle/", http.StripPrefix("/ruffle/", http.FileServer(http.Dir(dir))))
	}
	mux.Handle("GET /ruffle/ruffle.js", content(script, bytes.Join([][]byte{flashSettings, loader}, nil)))
	return nil
}

const script = "text/javascript"

func content(mediaType string, body []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", mediaType+"; charset=utf-8")
		_, _ = w.Write(body) // fails only if the browser has left
	}
}

func file(mediaType, path string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", mediaType)
		http.ServeFile(w, r, path)
	}
}

// WithoutRebinding refuses requests for any host name but localhost and the one given. A site
// could point a name of its own at this machine, and so read the archive.
func WithoutRebinding(next http.Handler, name string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		host, _, err := net.SplitHostPort(r.Host)
		if err != nil {
			host = strings.Trim(r.Host, "[]")
		}
		_, err = netip.ParseAddr(host)
		isAddress := err == nil
		isKnownName := strings.EqualFold(host, "localhost") || name != "" && strings.EqualFold(host, name)
		if !isAddress && !isKnownName {
			http.Error(w, "Open this by its IP address, as localhost, or by the name that it was started with.", http.StatusMisdirectedRequest)
			return
		}
		next.ServeHTTP(w, r)
	})
}
