package browser

import (
	"os"
	"strings"
)

var disabledFeatures = []string{
	// These cost time on every page.
	"RenderDocument", "BackForwardCache", "PaintHolding", "SpareRendererForSitePerProcess", "Prerender2",
	"WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "InitialWebUI", "WebUIReloadButton", "PreloadTopChromeWebUI",
	// These make requests that are not the page's.
	"AutofillServerCommunication", "NetworkTimeServiceQuerying", "OptimizationHints", "Translate", "MediaRouter",
	// These change or refuse requests that are the page's. The proxy guards addresses.
	"HttpsUpgrades", "HttpsFirstBalancedModeAutoEnable", "LocalNetworkAccessChecks",
	// See --disable-site-isolation-trials.
	"IsolateSandboxedIframes", "OriginAgentClusterDefaultEnable",
}

func flags(profile string, options Options) []string {
	args := []string{
		"--remote-debugging-pipe", "--user-data-dir=" + profile, "--no-startup-window",
		"--no-first-run", "--no-default-browser-check", "--disable-extensions", "--disable-default-apps",
		"--disable-component-extensions-with-background-pages", "--disable-breakpad", "--disable-hang-monitor",
		"--password-store=basic", "--use-mock-keychain", "--disable-dev-shm-usage",
		"--disable-gpu", "--enable-unsafe-swiftshader", // WebGL in software, for maps
		"--force-color-profile=srgb", "--disable-smooth-scrolling",
		"--disable-features=" + strings.Join(disabledFeatures, ","),

		// Every tab runs as if it were the one that a person looks at.
		"--disable-background-timer-throttling", "--disable-backgrounding-occluded-windows", "--disable-renderer-backgrounding",
		"--disable-popup-blocking", "--disable-ipc-flooding-protection", "--autoplay-policy=no-user-gesture-required",
		"--disable-blink-features=AutomationControlled",
		"--accept-lang=", // or requests for workers' scripts would have Chrome's language; with none, the proxy adds the page's
		"--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4", // a mouse

		// All of a page's frames share its process, as they do in the headless shell anyway.
		// Pages stay apart, since each has a context of its own.
		"--disable-site-isolation-trials",

		// The only way out is a context's own proxy: Chrome's leads nowhere, and it can look up no name.
		"--proxy-server=http://nowhere.invalid", "--proxy-bypass-list=<-loopback>",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic",
		"--force-webrtc-ip-handling-policy=disable_non_proxied_udp", "--webrtc-ip-handling-policy=disable_non_proxied_udp",
		"--ignore-certificate-errors-spki-list=" + options.TrustedKey,
	}
	if !options.Visible {
		args = append(args, "--headless", "--hide-scrollbars", "--mute-audio")
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // Chrome will not start as root with it
	}
	return args
}
