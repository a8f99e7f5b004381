package capture

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/behaviors"
	"github.com/copal-archive/copal/internal/fixture"
)

// identityScript sends what navigator says, in a window or in any worker.
const identityScript = `
const report = async (who) => {
  const { userAgent, appVersion, platform, language, languages, userAgentData } = navigator;
  const hints = await userAgentData?.getHighEntropyValues(
    ["architecture", "bitness", "formFactors", "fullVersionList", "model", "platformVersion", "uaFullVersion"]);
  const { locale } = Intl.DateTimeFormat().resolvedOptions();
  const identity = JSON.stringify({ userAgent, appVersion, platform, language, languages, locale, userAgentData, hints });
  await fetch("/report?" + new URLSearchParams({ who, identity }));
};`

const identityPage = `<!doctype html><meta name=viewport content="width=device-width"><iframe src=frame.html></iframe><script>` +
	identityScript + `
report("page");
fetch("/window?" + (outerWidth >= innerWidth && outerHeight >= innerHeight));
new Worker("dedicated.js");
new SharedWorker("shared.js");
navigator.serviceWorker.register("service.js");
</script>`

func serveIdentitySite(t *testing.T) *fixture.Site {
	return fixture.Serve(t, fixture.Files{
		"/": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Accept-CH", "Sec-CH-UA-Full-Version-List, Sec-CH-UA-Full-Version, Sec-CH-UA-Arch, Sec-CH-UA-Platform-Version")
			fmt.Fprint(w, identityPage)
		},
		"/frame.html":   "<script>" + identityScript + `report("frame")</script>`,
		"/dedicated.js": identityScript + `report("dedicated"); new Worker("nested.js", { type: "module" })`,
		"/nested.js":    identityScript + `report("nested")`,
		"/shared.js":    identityScript + `report("shared")`,
		"/service.js":   identityScript + `const sent = report("service"); oninstall = (event) => event.waitUntil(sent)`,
		"/report":       "ok",
		"/window":       "ok",
	})
}

func TestWorkersAndClientHintsAgreeWithThePage(t *testing.T) {
	const windows = "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36"
	for name, test := range map[string]struct {
		options Options
		want    []string
	}{
		"desktop": {Options{Language: "de-CH"}, []string{`"platform":"Linux x86_64"`, `"architecture":"x86"`, `["de-CH","de"]`}},
		"mobile":  {Options{Mobile: true}, []string{`"platform":"Linux armv81"`, `"platform":"Android"`, `"formFactors":["Mobile"]`}},
		"windows": {Options{UserAgent: windows}, []string{`"platform":"Win32"`, `"uaFullVersion":"140.0.0.0"`}},
		"robot":   {Options{UserAgent: "Archiver/1"}, []string{`"userAgent":"Archiver/1"`}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			site := serveIdentitySite(t)
			test.options.Mode = Browser
			test.options.Behaviors = behaviors.Options{Only: []string{"none"}}
			newTestCapturer(t, test.options).capture(t, site.URL("/"), archive.Complete)

			identities := map[string]string{}
			for _, request := range site.Requests() {
				wantSameClient(t, site.Requests()[0], request)
				if request.Path == "/window" && request.Query != "true" {
					t.Error("the window is smaller than its viewport")
				}
				query, _ := url.ParseQuery(request.Query)
				identities[query.Get("who")] = query.Get("identity")
			}
			wantHits(t, site, 1, "/window")
			wantText(t, identities["page"], test.want...)
			for _, who := range []string{"frame", "dedicated", "nested", "shared", "service"} {
				if identities[who] != identities["page"] {
					t.Errorf("%s says\n%s\nand the page\n%s", who, identities[who], identities["page"])
				}
			}
		})
	}
}

// wantSameClient checks that a request describes the client as the first one did, and does not call it headless.
func wantSameClient(t *testing.T, first, request fixture.Request) {
	t.Helper()
	text, err := json.Marshal(request)
	if err != nil {
		t.Fatal(err)
	}
	if strings.Contains(string(text), "Headless") {
		t.Errorf("a request says that Chrome is headless: %s", text)
	}
	for _, name := range []string{"User-Agent", "Accept-Language", "Sec-CH-UA", "Sec-CH-UA-Mobile", "Sec-CH-UA-Platform"} {
		if got := request.Header.Get(name); got != "" && got != first.Header.Get(name) {
			t.Errorf("%s?%.20s has %s: %s, and the page %s", request.Path, request.Query, name, got, first.Header.Get(name))
		}
	}
}
