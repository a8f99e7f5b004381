package browser

import (
	_ "embed"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
)

//go:embed js/window.js
var windowJS string

// A Device is what a page is told that it runs on.
type Device struct {
	Width, Height int // of the viewport, in CSS pixels
	PixelRatio    float64
	Mobile        bool

	UserAgent string
	Platform  string   // as client hints name it, such as "Linux"
	Brands    []Brand  // for client hints; none for a user agent that is not Chrome's
	Languages []string // most wanted first

	FullVersion string // such as "156.0.8078.73", for the brand of that major version
}

// A Brand is one entry of the client hint Sec-CH-UA.
type Brand struct{ Name, Version string }

// setMetrics sizes the viewport. Chrome draws it at scale, which the page cannot observe.
func (d Device) setMetrics(s *session, scale float64) {
	send(s, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{
		Width: int64(d.Width), Height: int64(d.Height), ScreenWidth: int64(d.Width), ScreenHeight: int64(d.Height),
		DeviceScaleFactor: d.PixelRatio, Mobile: d.Mobile, Scale: scale,
	})
}

func (d Device) setScreen(s *session) {
	d.setMetrics(s, 1)
	send(s, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: windowJS})
	if d.Mobile {
		send(s, emulation.SetTouchEmulationEnabled, emulation.SetTouchEmulationEnabledParams{Enabled: true})
	}
}
