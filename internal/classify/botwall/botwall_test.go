package botwall

import (
	"flag"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/copal-archive/copal/internal/classify/notice"
	"github.com/copal-archive/copal/internal/net/http1"
)

const (
	cloudflare      = "it is a Cloudflare challenge"
	cloudflareBlock = "it is a Cloudflare block page"
	aws             = "it is an AWS WAF challenge"
	akamaiBlock     = "it is an Akamai block page"
	imperva         = "it is an Imperva challenge"
	dataDome        = "it is a DataDome challenge"
	perimeterX      = "it is a PerimeterX challenge"
	sucuri          = "it is a Sucuri firewall page"
	ddosGuard       = "it is a DDoS-Guard challenge"
	anubis          = "it is an Anubis challenge"
	vercel          = "it is a Vercel challenge"
	f5              = "it is an F5 block page"
	google          = "it is Google's check for unusual traffic"
	captcha         = "it asks for proof that the visitor is human"
	denied          = "it is a block page"
)

var prose = strings.Repeat("The library keeps what the web forgets. ", 50)

var examples = []struct {
	status                 int
	title, text, url, want string
}{
	{200, "Just a moment...", "Enable JavaScript and\n cookies to continue", "", cloudflare},
	{403, "", "error code: 1020", "", cloudflareBlock},
	{202, "", "", "https://a.token.awswaf.com/challenge.js", aws},
	{403, "Access Denied", "Reference #18.1", "", akamaiBlock},
	{200, "", "Request unsuccessful. Incapsula incident ID: 1", "", imperva},
	{200, "", "", "/_Incapsula_Resource?SWJIYLWA=1", imperva},
	{403, "a.example", "Please enable JS", "https://ct.captcha-delivery.com/c.js", dataDome},
	{200, "", "Press & Hold to confirm you are a human", "", perimeterX},
	{403, "Sucuri WebSite Firewall - Access Denied", "", "", sucuri},
	{403, "DDoS-Guard", "", "", ddosGuard},
	{200, "Making sure you’re not a bot!", "", "/.within.website/x/main.mjs", anubis},
	{429, "Vercel Security Checkpoint", "", "", vercel},
	{200, "Request Rejected", "Your support ID is: 1", "", f5},
	{503, "", "Our systems have detected unusual traffic from your computer network.", "", google},
	{200, "Shop", "Please verify you are human", "", captcha},
	{403, "Access denied", "", "", denied},
	{200, "Access denied", "Your IP has been blocked.", "", denied},

	{200, "Just a moment", "Why sites ask you to verify you are human. " + prose, "https://challenges.cloudflare.com/", ""},
	{200, "Contact", "Name Email Please verify you are human Send", "https://www.google.com/recaptcha/api.js", ""},
	{200, "App", "", "/cdn-cgi/challenge-platform/scripts/jsd/main.js https://a.token.awswaf.com/challenge.js", ""},
	{200, "", "", "/app.js /_Incapsula_Resource?SWJIYLWA=1", ""},
	{200, "Just a moment...", "We are taking you to the catalogue.", "", ""},
	{200, "Access Denied", "A film of 1997.", "", ""},
	{403, "403 Forbidden", "You don't have permission to access this resource.", "", ""},
	{429, "Too Many Requests", "Try again later.", "", ""},
	{503, "Maintenance", "Back soon. Cloudflare Ray ID: 1", "", ""},
}

func TestDetect(t *testing.T) {
	for _, e := range examples {
		if got := Detect(Page{Status: e.status, Title: e.title, Text: e.text, URLs: strings.Fields(e.url)}); got != e.want {
			t.Errorf("%q, %.40q: got %q, want %q", e.title, e.text, got, e.want)
		}
	}
	if got := Detect(Page{Status: 200, Header: http1.Header{}.With("cf-mitigated", "challenge"), Text: prose}); got != cloudflare {
		t.Errorf("a declared challenge: got %q", got)
	}
}

func TestRulesAreWrittenAsPagesAreCompared(t *testing.T) {
	for _, r := range loadRules().Rules {
		if !strings.HasPrefix(r.Reason, "it ") || slices.Concat(r.Title, r.URL, r.Text, r.ID, r.Code, r.Address) == nil && r.Header == "" {
			t.Errorf("a rule lacks a reason or evidence: %+v", r)
		}
		for _, phrase := range slices.Concat(r.Title, r.Text, r.AlsoText, r.Unless) {
			if folded := notice.Fold(phrase); folded != strings.TrimSpace(phrase) {
				t.Errorf("%q can never match: write %q", phrase, folded)
			}
		}
	}
}

func TestCaseAndSpacingDoNotMatter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		e := rapid.SampledFrom(examples).Draw(t, "example")
		gap := rapid.StringMatching(`[ \t\r\n]{1,200}`).Draw(t, "gap")
		respell := func(s string) string { return gap + strings.ReplaceAll(strings.ToUpper(s), " ", gap) + gap }
		if got := Detect(Page{Status: e.status, Title: respell(e.title), Text: respell(e.text), URLs: strings.Fields(e.url)}); got != e.want {
			t.Fatalf("got %q", got)
		}
	})
}

func FuzzDetect(f *testing.F) {
	for _, e := range examples {
		f.Add(e.status, e.title, e.text, e.url)
	}
	f.Fuzz(func(t *testing.T, status int, title, text, url string) {
		p := Page{Status: status, Title: title, Text: text, URLs: strings.Fields(url)}
		if got := Detect(p); got != "" && !strings.HasPrefix(got, "it ") {
			t.Errorf("the reason is %q", got)
		}
		p.Text += prose + prose
		if got := Detect(p); got != "" {
			t.Errorf("a long page: %q", got)
		}
	})
}

func BenchmarkOrdinaryPage(b *testing.B) {
	for name, text := range map[string]string{"brief": prose[:300], "short": prose[:1400], "long": strings.Repeat(prose, 50)} {
		p := Page{Status: 200, Title: "News", Text: text, URLs: []string{"https://a.example/app.js"}}
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				Detect(p)
			}
		})
	}
}

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // a default: the command line is parsed later
	_ = flag.Set("rapid.nofailfile", "true")
	m.Run()
}
