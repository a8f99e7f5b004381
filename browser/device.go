package browser

import (
	"strings"

	"github.com/chromedp/cdproto/emulation"
)

// A Device is what a page is told that it runs on.
type Device struct {
	Width, Height int // of the viewport, in CSS pixels
	PixelRatio    float64
	Mobile        bool

	UserAgent string
	Platform  string   // as client hints name it, such as "Linux"
	Brands    []Brand  // for client hints; none for a user agent that is not Chrome's
	Languages []string // most wanted first
}

// A Brand is one entry of the client hint Sec-CH-UA.
type Brand struct{ Name, Version string }

func (d Device) setScreen(s *session) {
	send(s, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{
		Width: int64(d.Width), Height: int64(d.Height), ScreenWidth: int64(d.Width), ScreenHeight: int64(d.Height),
		DeviceScaleFactor: d.PixelRatio, Mobile: d.Mobile,
	})
	if d.Mobile {
		send(s, emulation.SetTouchEmulationEnabled, emulation.SetTouchEmulationEnabledParams{Enabled: true})
	}
}

func (d Device) setIdentity(s *session) {
	agent := emulation.SetUserAgentOverrideParams{UserAgent: d.UserAgent, AcceptLanguage: strings.Join(d.Languages, ",")}
	if len(d.Brands) > 0 {
		agent.UserAgentMetadata = &emulation.UserAgentMetadata{Platform: d.Platform, Mobile: d.Mobile}
		for _, brand := range d.Brands {
			version := &emulation.UserAgentBrandVersion{Brand: brand.Name, Version: brand.Version}
			agent.UserAgentMetadata.Brands = append(agent.UserAgentMetadata.Brands, version)
		}
		agent.UserAgentMetadata.FullVersionList = agent.UserAgentMetadata.Brands // or they would say HeadlessChrome
	}
	send(s, emulation.SetUserAgentOverride, agent)
	if len(d.Languages) > 0 {
		send(s, emulation.SetLocaleOverride, emulation.SetLocaleOverrideParams{Locale: d.Languages[0]})
	}
}
