package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"runtime"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/crawl/coordinator"
	"github.com/copal-archive/copal/internal/crawl/scope"
	"github.com/copal-archive/copal/internal/replay/viewer"
	"github.com/copal-archive/copal/internal/replay/wayback"
	"github.com/copal-archive/copal/internal/sys/npmassets"
)

type viewCommand struct {
	Paths  []string `arg:"" name:"path" help:"A collection, any tool's WARC, ARC or WACZ file, or a directory of such files."`
	Listen string   `default:"127.0.0.1:0" placeholder:"HOST:PORT" help:"Where to serve. By default, a free port on 127.0.0.1."`
	NoOpen bool     `help:"Only print the address; do not open a browser."`

	exactFlags
}

func (*viewCommand) Help() string {
	return "Serves until Ctrl-C. Examples:\n\n\tcopal view harvest\n\tcopal view old.warc.gz patch\n" +
		"\tcopal view harvest --exact --url https://example.org/ --date 2026"
}

func (c *viewCommand) Run(ctx context.Context, out *output) (err error) {
	if err := c.check(); err != nil {
		return err
	}
	if err := viewer.Ready(); err != nil && !c.Exact {
		return err
	}
	if _, installed := npmassets.Ruffle.Dir(); !installed {
		out.say("Flash movies will not play until you run `copal setup`.")
	}
	if c.Exact {
		return c.withArchive(ctx, out, func(files wayback.Files) error { return c.browse(ctx, files, out) })
	}
	// Before indexing, which may take long.
	listener, origin, err := listenAt(ctx, c.Listen, nil, "--listen")
	if err != nil {
		return err
	}
	defer listener.Close()
	return c.withArchive(ctx, out, func(files wayback.Files) error {
		c.announce(listener.Addr().(*net.TCPAddr), origin.String()+"/", out)
		handler := wayback.New(wayback.Config{Archive: files, Pages: files.Pages, Log: out.log})
		return serveUntil(ctx, listener, viewer.WithoutRebinding(handler, ""))
	})
}

// withArchive calls show with the paths open, and looks for damage meanwhile.
func (c *viewCommand) withArchive(ctx context.Context, out *output, show func(wayback.Files) error) error {
	reader, err := archive.ReadAll(ctx, c.Paths, archive.ReadOptions{Log: out.log, Progress: func(path string, done, total int64) {
		out.setStatus(fmt.Sprintf("Indexing %s: %d%%", path, 100*done/max(1, total)))
	}})
	out.setStatus("")
	if err != nil {
		return err
	}
	audited := make(chan error, 1)
	go func() { audited <- auditCollections(ctx, c.Paths, out) }()
	err = show(wayback.Files{Reader: reader, Canon: canonOf(ctx, c.Paths)})
	verdict := <-audited
	if errors.Is(verdict, context.Canceled) {
		verdict = nil
	}
	return cmp.Or(err, reader.Close(), verdict)
}

// canonOf returns the parameters that the crawls among paths were told to ignore, or to keep.
func canonOf(ctx context.Context, paths []string) (canon scope.Canon) {
	for _, path := range paths {
		if rules, err := coordinator.StoredRules(ctx, path); err == nil { // other archives have none
			canon.Ignore = append(canon.Ignore, rules.Canon.Ignore...)
			canon.Keep = append(canon.Keep, rules.Canon.Keep...)
		}
	}
	return canon
}

func (c *viewCommand) announce(bound *net.TCPAddr, url string, out *output) {
	if !bound.IP.IsLoopback() {
		out.say("Anyone who can reach %s can read the archive.", bound)
	}
	out.result(map[string]string{"url": url})
	out.say("Viewer: %s (Ctrl-C stops)", url)
	if !c.NoOpen {
		if err := openInBrowser(url); err != nil {
			out.log.Debug("could not open a browser", "error", err)
		}
	}
}

// openInBrowser does not wait: what it starts may be the browser itself, which is the user's to close.
func openInBrowser(url string) error {
	opener := exec.Command("xdg-open", url)
	switch {
	case runtime.GOOS == "darwin":
		opener = exec.Command("open", url)
	case runtime.GOOS == "windows":
		opener = exec.Command("rundll32", "url.dll,FileProtocolHandler", url)
	case os.Getenv("DISPLAY") == "" && os.Getenv("WAYLAND_DISPLAY") == "": // it would start a text browser
		return errors.New("there is no display")
	}
	if err := opener.Start(); err != nil {
		return err
	}
	return opener.Process.Release()
}
