// Package viewer serves what runs in a reader's browser: the banner, and ReplayWeb.page's service worker, which rewrites the pages.
// That is AGPL, so its file is read from the user's cache and served as it is.
package viewer

import (
	"bytes"
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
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
	// Frame is the document that shows a page under the banner. It finds the page in its own address.
	//go:embed frame.html
	Frame []byte
	//go:embed worker.js
	worker []byte
	//go:embed flash.js
	flashSettings []byte
	//go:embed static
	static embed.FS
)

// Ready says what to do if the viewer is not installed.
func Ready() error {
	if _, installed := npmassets.Viewer.Dir(); !installed {
		return fmt.Errorf("%s is not installed: run `copal setup`", npmassets.Viewer.Name)
	}
	return nil
}

// SetPolicy adds the headers that every response of the replay's origin needs.
func SetPolicy(header http.Header) {
	for name, value := range offlineHeaders {
		header.Set(name, value)
	}
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("Cache-Control", "no-cache")
}

// AllowLinksTo lets a document of Copal's own link to the origin of a URL, such as the console's.
func AllowLinksTo(header http.Header, address string) {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" {
		return
	}
	host := strings.TrimSuffix(u.Host, ":"+u.Port())
	pattern := u.Scheme + "://" + strings.ReplaceAll(host, ":", `\:`) + u.Host[len(host):] + "/*" // IPv6's colons would start names
	header.Set("Connection-Allowlist", fmt.Sprintf("(response-origin %q);redirects=allow", pattern))
}

// Files returns a handler for the scripts and style sheets, which hold nothing of any archive. It belongs at the root of an origin.
func Files() (http.Handler, error) {
	if err := Ready(); err != nil {
		return nil, err
	}
	installed, _ := npmassets.Viewer.Dir()
	own, _ := fs.Sub(static, "static")         // it is embedded
	headers, _ := json.Marshal(offlineHeaders) // strings always encode
	mux := http.NewServeMux()
	mux.Handle("GET /copal/static/{name}", http.StripPrefix("/copal/static", http.FileServerFS(own)))
	mux.Handle("GET /replaywebpage-sw.js", file(script, filepath.Join(installed, "sw.js")))
	mux.Handle("GET /sw.js", content(script, bytes.Replace(worker, []byte("{ /* filled in by the server */ }"), headers, 1)))
	return mux, addRuffle(mux)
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
