package browser

import (
	"os"
	"regexp"
	"runtime"
)

// An advice says how to get a Chrome on one kind of system, and how to give it a sandbox.
type advice struct{ install, sandbox string }

const googlesPackage = "Google's package, from google.com/chrome, with `sudo apt install ./google-chrome-stable_current_amd64.deb`"

var linuxAdvice = []struct {
	system *regexp.Regexp
	advice
}{
	{named("ubuntu"), advice{
		googlesPackage + " (Ubuntu's own Chromium is a snap, which cannot use Copal's temporary files)",
		"since 23.10, Ubuntu lets no Chrome that was only unpacked make its sandbox: install " + googlesPackage,
	}},
	{named("debian"), advice{
		"`sudo apt-get install chromium-headless-shell chromium-sandbox`", "its sandbox needs the package chromium-sandbox",
	}},
	{named("fedora|rhel|centos"), advice{"`sudo dnf install chromium`, from EPEL on Red Hat's systems", needsNamespaces}},
	{named("arch"), advice{"`sudo pacman -S chromium`", needsNamespaces}},
	{named("alpine"), advice{"`apk add chromium`", needsNamespaces}},
	{named("suse|opensuse"), advice{"`sudo zypper install chromium`", needsNamespaces}},
}

const needsNamespaces = "its sandbox needs user namespaces: enable them or, in a container, use --security-opt seccomp=unconfined"

func named(ids string) *regexp.Regexp {
	return regexp.MustCompile(`(?m)^ID(_LIKE)?=.*\b(` + ids + `)\b`)
}

func systemAdvice() advice {
	release, _ := os.ReadFile("/etc/os-release") // without it, the advice is general
	return adviceFor(runtime.GOOS, string(release))
}

func adviceFor(goos, osRelease string) advice {
	switch goos {
	case "darwin":
		return advice{"`brew install --cask google-chrome`", "install it again"}
	case "windows":
		return advice{"`winget install Google.Chrome`", "install it again"}
	}
	for _, known := range linuxAdvice {
		if known.system.MatchString(osRelease) {
			return known.advice
		}
	}
	return advice{"your system's package of Chromium", needsNamespaces}
}
