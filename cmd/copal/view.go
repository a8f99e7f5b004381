package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/replay/viewer"
	"github.com/copal-archive/copal/internal/sys/npmassets"
	"github.com/copal-archive/copal/internal/sys/tempdir"
)

type viewCommand struct {
	Paths  []string `arg:"" name:"path" help:"A collection, any tool's WARC, ARC or WACZ file, or a directory of such files."`
	Listen string   `default:"127.0.0.1:0" placeholder:"HOST:PORT" help:"Where to serve. By default, a free port on 127.0.0.1."`
	NoOpen bool     `help:"Only print the address; do not open a browser."`
}

func (*viewCommand) Help() string {
	return "Serves until Ctrl-C. Examples:\n\n\tcopal view harvest\n\tcopal view old.warc.gz patch"
}

func (c *viewCommand) Run(ctx context.Context, out *output) (err error) {
	if err := viewer.Ready(); err != nil {
		return err
	}
	if _, installed := npmassets.Ruffle.Dir(); !installed {
		out.say("Flash movies will not play until you run `copal setup`.")
	}
	// Before packing, which may take long.
	listener, origin, err := listenAt(ctx, c.Listen, nil, "--listen")
	if err != nil {
		return err
	}
	defer listener.Close()
	temp, err := tempdir.New()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, temp.Remove()) }()
	wacz, err := c.pack(ctx, temp.Path, out)
	if err != nil {
		return err
	}
	verdict := auditCollections(ctx, c.Paths, out)
	handler, err := viewer.New(wacz)
	if err != nil {
		return err
	}
	c.announce(listener.Addr().(*net.TCPAddr), origin.String()+"/", out)
	return cmp.Or(serveUntil(ctx, listener, viewer.WithoutRebinding(handler, "")), verdict)
}

// pack returns a WACZ of the paths: the one that they name, or one that it writes in dir.
func (c *viewCommand) pack(ctx context.Context, dir string, out *output) (string, error) {
	if len(c.Paths) == 1 && archive.IsWACZ(c.Paths[0]) {
		return c.Paths[0], nil
	}
	first, err := filepath.Abs(c.Paths[0])
	if err != nil {
		return "", err
	}
	wacz := filepath.Join(dir, strings.Trim(filepath.Base(first), `/\`)+".wacz")
	const packing = "Packing for the viewer..."
	out.setStatus(packing)
	defer out.setStatus("")
	err = archive.ExportAll(ctx, c.Paths, wacz, archive.ReadOptions{Log: out.log, Progress: func(path string, done, total int64) {
		if done < total {
			out.setStatus(fmt.Sprintf("Indexing %s: %d%%", path, 100*done/total))
		} else {
			out.setStatus(packing)
		}
	}})
	if errors.Is(err, archive.ErrDamaged) {
		out.say("Some records will not replay: %v", err)
		err = nil
	}
	return wacz, err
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
