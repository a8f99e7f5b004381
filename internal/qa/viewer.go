package qa

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net"
	"net/http"
	"slices"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/capture"
	"github.com/copal-archive/copal/internal/format/extract"
	"github.com/copal-archive/copal/internal/replay/viewer"
	"github.com/copal-archive/copal/internal/replay/wayback"
)

// startViewer serves the archive on loopback, as `copal view` would.
func (r *run) startViewer(ctx context.Context) (stop func(), err error) {
	if err := viewer.Ready(); err != nil {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	r.viewerOrigin = "http://" + listener.Addr().String()
	handler := wayback.New(wayback.Config{Archive: wayback.Files{Reader: r.Archive}})
	server := &http.Server{Handler: viewer.WithoutRebinding(handler, ""), ReadHeaderTimeout: time.Minute}
	go func() { _ = server.Serve(listener) }() // until it is closed
	return func() { _ = server.Close() }, nil
}

// checkViewer adds what fails only in the readers' viewer to the result and, if there is one, to the page's stored verdict.
func (r *run) checkViewer(ctx context.Context, page *archive.Page, replay *capture.Replay, result *Result) error {
	if !r.Viewer || !result.Verdict().HasPage() || !extract.IsPage(replay.Page.MIME, nil) {
		return nil
	}
	checked, err := r.Capturer.CheckViewer(ctx, r.viewerOrigin+wayback.PathOfPage(page), page, replay)
	if err != nil {
		return err
	}
	result.ViewerFaults = checked.Faults
	for _, fault := range checked.Faults {
		result.warn("In the readers' viewer, " + fault + ".")
	}
	if len(checked.Faults) > 0 && checked.Screenshot != nil {
		name := fmt.Sprintf("%.8x-viewer.png", sha256.Sum256([]byte(page.ID)))
		if result.InViewer, err = r.results.addScreenshot(name, checked.Screenshot); err != nil {
			return err
		}
	}
	if !r.Patch || page.Verified == nil || page.Verified.Viewer != nil && slices.Equal(page.Verified.Viewer.Faults, checked.Faults) {
		return nil
	}
	page.Verified.Viewer = &archive.ViewerVerdict{Faults: checked.Faults}
	return r.Capturer.Collection().WritePage(page)
}
