package browser

import (
	"context"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
)

const (
	renderTimeout = time.Minute
	// maxImageSide, in pixels, is as much as Chrome draws without fail.
	maxImageSide = 16384
	smallScale   = 0.125
)

// DrawSmall has Chrome draw the page at a fraction of its size until the next screenshot.
// The page notices nothing, and each frame costs far less.
func (t *Tab) DrawSmall() { t.setScale(smallScale) }

func (t *Tab) setScale(scale float64) {
	if t.scale != scale && !t.instance.visible {
		t.scale = scale
		t.options.Device.setMetrics(t.main.session, scale)
	}
}

// Screenshot returns a PNG of the viewport.
func (t *Tab) Screenshot(ctx context.Context) ([]byte, error) {
	return t.screenshot(ctx, page.CaptureScreenshotParams{})
}

// FullScreenshot returns a PNG of the complete page, or of its first 16,384 rows of pixels.
func (t *Tab) FullScreenshot(ctx context.Context) ([]byte, error) {
	ctx, done := t.withTimeout(ctx, renderTimeout)
	defer done()
	layout, err := send(t.main.session, page.GetLayoutMetrics, cdp.Empty{})(ctx)
	if err != nil {
		return nil, err
	}
	height := min(maxImageSide/max(1, t.options.Device.PixelRatio), layout.CSSContentSize.Height)
	return t.screenshot(ctx, page.CaptureScreenshotParams{
		CaptureBeyondViewport: new(true),
		Clip:                  &page.Viewport{Width: float64(layout.CSSLayoutViewport.ClientWidth), Height: height, Scale: 1},
	})
}

func (t *Tab) screenshot(ctx context.Context, params page.CaptureScreenshotParams) ([]byte, error) {
	ctx, done := t.withTimeout(ctx, renderTimeout)
	defer done()
	t.setScale(1)
	params.OptimizeForSpeed = new(true) // half the time
	result, err := send(t.main.session, page.CaptureScreenshot, params)(ctx)
	return result.Data, err
}

// PDF returns the page as Chrome prints it.
func (t *Tab) PDF(ctx context.Context) ([]byte, error) {
	ctx, done := t.withTimeout(ctx, renderTimeout)
	defer done()
	result, err := send(t.main.session, page.PrintToPDF, page.PrintToPDFParams{PrintBackground: new(true)})(ctx)
	return result.Data, err
}
