package capture

import (
	"context"
	"fmt"

	"github.com/copal-archive/copal/browser"
)

type producer func(context.Context) ([]byte, error)

// makeRendition keeps what Chrome makes of the page, or notes that it could not.
func (r *rendering) makeRendition(ctx context.Context, name, mediaType string, produce producer) ([]byte, error) {
	body, err := produce(ctx)
	if browser.IsRecoverable(err) {
		r.log.Note(fmt.Sprintf("The browser could not make the %s record.", name))
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return body, r.source.keep(&r.page, name, mediaType, body)
}

// takeScreenshotUnlessMovie leaves a Flash movie until it has played, since it begins with a preloader or a blank stage.
func (r *rendering) takeScreenshotUnlessMovie(ctx context.Context) error {
	if r.shim.Emulated() {
		return nil
	}
	return r.takeScreenshot(ctx)
}

func (r *rendering) takeScreenshot(ctx context.Context) error {
	if r.hasScreenshot {
		return nil
	}
	screenshot, err := r.makeRendition(ctx, "view", "image/png", r.tab.Screenshot)
	r.hasScreenshot = screenshot != nil
	if !r.hasScreenshot || err != nil || !r.source.isLive() {
		return err
	}
	if r.thumbnail, err = thumbnail(screenshot); err != nil {
		return fmt.Errorf("making the thumbnail: %w", err)
	}
	return r.source.keep(&r.page, "thumbnail", "image/jpeg", r.thumbnail)
}

// takeRenditions keeps those that were asked for.
func (r *rendering) takeRenditions(ctx context.Context, markup string) (err error) {
	if r.options.DOM {
		err = r.source.keep(&r.page, "dom", "text/html; charset=utf-8", []byte(markup))
	}
	if r.options.FullPage && err == nil {
		_, err = r.makeRendition(ctx, "fullPage", "image/png", r.tab.FullScreenshot)
	}
	if r.options.PDF && err == nil {
		_, err = r.makeRendition(ctx, "pdf", "application/pdf", r.tab.PDF)
	}
	return err
}
