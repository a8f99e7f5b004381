package recorder

import (
	"testing"

	"github.com/copal-archive/copal/internal/net/http1"
	"github.com/copal-archive/copal/internal/net/weburl"
)

func TestTheOperatorsCredentialsGoOnlyToATrustedOrigin(t *testing.T) {
	client := ClientHeaders{Extra: http1.Header{{Name: "Cookie", Value: "id=1"}, {Name: "From", Value: "library"}}}
	for trusted, want := range map[bool]string{true: "own=2; id=1", false: "own=2"} {
		got := client.applyTo(http1.Header{{Name: "Cookie", Value: "own=2"}}, must(weburl.Parse("https://a.test/")), trusted)
		if got.Get("Cookie") != want || got.Get("From") != "library" {
			t.Errorf("trusted %t: got %v", trusted, got)
		}
	}
}

func TestTheRefererFollowsTheBrowsersPolicy(t *testing.T) {
	page := must(weburl.Parse("https://a.test/page?q"))
	for to, want := range map[string]string{"https://a.test/x": page.String(), "https://b.test/": "https://a.test/", "http://a.test/": ""} {
		if got := refererField(page, must(weburl.Parse(to))); got != want {
			t.Errorf("to %s: got %q, want %q", to, got, want)
		}
	}
}
