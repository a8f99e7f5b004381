package capture

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"
	"golang.org/x/text/language"

	"github.com/copal-archive/copal/browser"
	"github.com/copal-archive/copal/internal/net/http1"
	"github.com/copal-archive/copal/internal/net/recorder"
	"github.com/copal-archive/copal/internal/sys/version"
)

// classicChrome is the version that Copal claims when it has no Chrome to ask.
const classicChrome = "156"

var (
	chromeToken = regexp.MustCompile(`Chrome/(\d+)`)
	contact     = regexp.MustCompile(`^(?i:https?://|[\w.+:-]+@)[!-'*-~]{3,200}$`) // no space and no bracket
)

// device returns what pages are told that they run on.
func (o Options) device(chromeVersion string) (browser.Device, error) {
	d := browser.Device{Width: o.Width, Height: o.Height, PixelRatio: 1, Mobile: o.Mobile, FullVersion: chromeVersion}
	system, safari := "X11; Linux x86_64", "Safari"
	if o.Mobile {
		system, safari, d.PixelRatio = "Linux; Android 10; K", "Mobile Safari", 2
	}
	major, _, _ := strings.Cut(cmp.Or(chromeVersion, classicChrome), ".")
	d.UserAgent = cmp.Or(o.UserAgent, fmt.Sprintf(
		"Mozilla/5.0 (%s) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/%s.0.0.0 %s/537.36 Copal/%s",
		system, major, safari, version.String()))
	if o.Contact != "" && !contact.MatchString(o.Contact) {
		return d, fmt.Errorf("%.100q is no contact: give a URL such as https://library.example/crawler, or an e-mail address", o.Contact)
	}
	if o.Contact != "" {
		d.UserAgent += " (+" + o.Contact + ")"
	}

	if claimed := chromeToken.FindStringSubmatch(d.UserAgent); claimed != nil {
		d.Brands = []browser.Brand{{Name: "Chromium", Version: claimed[1]}, {Name: "Not_A Brand", Version: "24"}}
	}
	d.Platform = platformOf(d.UserAgent)

	tags, _, err := language.ParseAcceptLanguage(o.Language)
	if err != nil || len(tags) == 0 {
		return d, fmt.Errorf("%q is no language: give a tag such as en-GB, or several with commas", o.Language)
	}
	for _, tag := range tags {
		base, _ := tag.Base()
		for _, name := range []string{tag.String(), base.String()} {
			if !slices.Contains(d.Languages, name) {
				d.Languages = append(d.Languages, name)
			}
		}
	}
	return d, nil
}

// platformOf returns the system that a user agent names, as client hints call it.
func platformOf(userAgent string) string {
	for _, known := range []struct{ token, platform string }{
		{"Android", "Android"}, {"iPhone", "iOS"}, {"Windows", "Windows"}, {"Macintosh", "macOS"}, {"CrOS", "Chrome OS"},
	} {
		if strings.Contains(userAgent, known.token) {
			return known.platform
		}
	}
	return "Linux"
}

// clientHeaders returns what servers are told, which fits what pages are.
func (o Options) clientHeaders(d browser.Device) (recorder.ClientHeaders, error) {
	v := recorder.ClientHeaders{UserAgent: d.UserAgent, AcceptLanguage: d.Languages[0]}
	for i, name := range d.Languages[1:] {
		v.AcceptLanguage += fmt.Sprintf(",%s;q=0.%d", name, max(1, 9-i))
	}
	if len(d.Brands) > 0 {
		var brands []string
		for _, brand := range d.Brands {
			brands = append(brands, fmt.Sprintf("%q;v=%q", brand.Name, brand.Version))
		}
		mobile := "?0"
		if d.Mobile {
			mobile = "?1"
		}
		v.Hints = http1.Header{
			{Name: "sec-ch-ua", Value: strings.Join(brands, ", ")},
			{Name: "sec-ch-ua-mobile", Value: mobile},
			{Name: "sec-ch-ua-platform", Value: `"` + d.Platform + `"`},
		}
	}
	for _, name := range slices.Sorted(maps.Keys(o.Header)) {
		v.Extra = append(v.Extra, http1.Field{Name: name, Value: strings.Join(o.Header[name], ", ")})
	}
	for _, f := range v.Extra.With("User-Agent", v.UserAgent) {
		if !httpguts.ValidHeaderFieldName(f.Name) || !httpguts.ValidHeaderFieldValue(f.Value) {
			return v, fmt.Errorf("the header %q has a space in its name, or a line break", f.Name)
		}
	}
	if len(v.Extra.EndToEnd().Without("Host", "Content-Length")) != len(v.Extra) {
		return v, fmt.Errorf("leave out Host, Connection, Content-Length and the like: they belong to the connection")
	}
	return v, nil
}

// warcinfo describes the capture for each WARC file. It leaves out whatever could hold a password.
func (o Options) warcinfo(d browser.Device, chromeVersion string) map[string]string {
	info := map[string]string{
		"software":               "Copal/" + version.String(),
		"http-header-user-agent": d.UserAgent,
		"settings": fmt.Sprintf(
			"mode=%s viewport=%dx%d mobile=%t language=%s page-timeout=%v response-timeout=%v "+
				"max-size=%d linked-files=%t proxy=%t block=%q",
			o.Mode, o.Width, o.Height, o.Mobile, o.Language, o.PageTimeout, o.ResponseTimeout, o.MaxSize,
			!o.NoLinkedFiles, o.Proxy != "", o.Block),
	}
	for _, list := range o.BlockLists {
		info["block-lists"] += filepath.Base(list) + " "
	}
	if chromeVersion != "" {
		info["browser"] = "Chrome/" + chromeVersion
	}
	maps.Copy(info, o.Archive.Info)
	maps.DeleteFunc(info, func(_, value string) bool { return value == "" })
	return info
}

// IsCredentialHeader reports whether a field of Options.Header by this name counts as a login.
func IsCredentialHeader(name string) bool { return recorder.IsCredential(name) }
