package browser

import (
	_ "embed"
	"encoding/json"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	cdpruntime "github.com/chromedp/cdproto/runtime"
)

//go:embed js/worker.js
var workerJS string

// A system is what a browser says of its platform, besides the name.
type system struct{ navigatorPlatform, version, architecture, bitness, model string }

// systems holds a common one for each Device.Platform.
var systems = map[string]system{
	"Linux":     {navigatorPlatform: "Linux x86_64", architecture: "x86", bitness: "64"},
	"Chrome OS": {navigatorPlatform: "Linux x86_64", architecture: "x86", bitness: "64"},
	"Windows":   {navigatorPlatform: "Win32", version: "10.0.0", architecture: "x86", bitness: "64"},
	"macOS":     {navigatorPlatform: "MacIntel", version: "10.15.7", architecture: "x86", bitness: "64"},
	"Android":   {navigatorPlatform: "Linux armv81", version: "10.0.0", model: "K"},
	"iOS":       {navigatorPlatform: "iPhone"},
}

// setUserAgentOverride takes its parameters as a map. Those of cdproto cannot set fullVersion or
// an empty bitness, and Chrome fills in what is not set with its own.
var setUserAgentOverride = cdp.Command[map[string]any, cdp.Empty]{Method: emulation.SetUserAgentOverride.Method}

func (d Device) setIdentity(s *session) {
	d.setUserAgent(s)
	if len(d.Languages) > 0 {
		send(s, emulation.SetLocaleOverride, emulation.SetLocaleOverrideParams{Locale: d.Languages[0]})
	}
}

// setWorkerIdentity is for a worker whose script has not begun.
func (d Device) setWorkerIdentity(s *session) {
	if d.UserAgent == "" {
		return
	}
	d.setUserAgent(s)
	_, appVersion, _ := strings.Cut(d.UserAgent, "/")
	navigator := map[string]any{
		"userAgent": d.UserAgent, "appVersion": appVersion, "platform": systems[d.Platform].navigatorPlatform, "languages": d.Languages,
	}
	if len(d.Languages) > 0 {
		navigator["language"] = d.Languages[0]
	}
	identity, _ := json.Marshal(map[string]any{"navigator": navigator, "hasHints": len(d.Brands) > 0}) // strings cannot fail
	script := "((workerIdentity) => {\n" + workerJS + "})(" + string(identity) + ")"
	send(s, cdpruntime.Evaluate, cdpruntime.EvaluateParams{Expression: script})
}

func (d Device) setUserAgent(s *session) {
	params := map[string]any{
		"userAgent": d.UserAgent, "acceptLanguage": strings.Join(d.Languages, ","), "platform": systems[d.Platform].navigatorPlatform,
	}
	if len(d.Brands) > 0 {
		params["userAgentMetadata"] = d.clientHints()
	}
	send(s, setUserAgentOverride, params)
}

func (d Device) clientHints() map[string]any {
	var brands, fullBrands []emulation.UserAgentBrandVersion
	for _, brand := range d.Brands {
		fullVersion := brand.Version + ".0.0.0"
		if strings.HasPrefix(d.FullVersion, brand.Version+".") {
			fullVersion = d.FullVersion
		}
		brands = append(brands, emulation.UserAgentBrandVersion{Brand: brand.Name, Version: brand.Version})
		fullBrands = append(fullBrands, emulation.UserAgentBrandVersion{Brand: brand.Name, Version: fullVersion})
	}
	formFactor := "Desktop"
	if d.Mobile {
		formFactor = "Mobile"
	}
	system := systems[d.Platform]
	return map[string]any{
		"brands": brands, "fullVersionList": fullBrands, "fullVersion": fullBrands[0].Version,
		"platform": d.Platform, "platformVersion": system.version, "architecture": system.architecture, "bitness": system.bitness,
		"model": system.model, "mobile": d.Mobile, "formFactors": []string{formFactor}, "wow64": false,
	}
}
