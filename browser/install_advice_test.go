package browser

import (
	"strings"
	"testing"
)

func TestEachSystemGetsItsOwnAdvice(t *testing.T) {
	for release, want := range map[string]string{
		"ID=ubuntu\nID_LIKE=debian\n":               "google-chrome-stable",
		"ID=linuxmint\nID_LIKE=\"ubuntu debian\"\n": "google-chrome-stable",
		"ID=debian\n": "chromium-headless-shell",
		"ID=\"rocky\"\nID_LIKE=\"rhel fedora\"\n": "dnf",
		"": "your system's package",
	} {
		if got := adviceFor("linux", release).install; !strings.Contains(got, want) {
			t.Errorf("%q: got %s, want %s", release, got, want)
		}
	}
}
