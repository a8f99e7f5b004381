#!/bin/sh
# Installs those of the named programs that are missing, with apt-get or Homebrew.
# Usage: install.sh [chrome] [both-chromes] [redis] [ffmpeg] [wget] [haxe] [npm] [screen] [ftp]
set -eu

missing='' debs='' brews=''

# have NAME... succeeds if any of the programs is there.
have() {
	for program; do
		command -v "$program" >/dev/null && return
	done
	return 1
}

# The names and places are those in which browser/find.go looks.
have_shell() { have chromium-headless-shell chrome-headless-shell headless-shell headless_shell; }
have_full_chrome() {
	for apps in /Applications "${HOME:-}/Applications"; do
		[ -d "$apps/Google Chrome.app" ] || [ -d "$apps/Chromium.app" ] && return
	done
	have chromium chromium-browser google-chrome google-chrome-stable chrome
}

# want NAME DEBIAN-PACKAGES HOMEBREW-PACKAGE
want() { missing="${missing:+$missing, }$1" debs="$debs $2" brews="$brews $3"; }

# Chromium only recommends these, but needs one to run without root and the other to draw text.
chrome_extras='chromium-sandbox fonts-liberation'

# Ubuntu has none of Debian's Chromium packages, and its snap cannot use Copal's temporary files.
# Google's package comes with the sandbox that a Chrome which is only unpacked has lacked since 23.10.
is_ubuntu() { grep -Eqs '^ID(_LIKE)?=.*ubuntu' /etc/os-release; }
want_googles_chrome() {
	! have_shell && ! have google-chrome google-chrome-stable || return 0
	[ "$(uname -m)" = x86_64 ] || { echo "Google has no Chrome for this processor: install one, and name it in COPAL_CHROME." >&2 && exit 1; }
	deb="$(mktemp -d)/chrome.deb" url=https://dl.google.com/linux/direct/google-chrome-stable_current_amd64.deb
	echo "Downloading $url" >&2
	if have curl; then curl -fsSL --max-time 900 -o "$deb" "$url"; else wget -q -T 60 -O "$deb" "$url"; fi
	want Chrome "$deb fonts-liberation" ''
}

for name; do
	case $name in chrome | both-chromes) ! is_ubuntu || name=googles-chrome ;; esac
	case $name in
	googles-chrome) want_googles_chrome ;;
	chrome) have_shell || have_full_chrome || want Chrome "chromium-headless-shell $chrome_extras" google-chrome ;;
	both-chromes)
		have_full_chrome || want Chrome "chromium $chrome_extras" google-chrome
		have_shell || ! have apt-get || want "Chrome's headless shell" chromium-headless-shell '' # Homebrew has none
		;;
	redis) have redis-server || want Redis redis-server redis ;;
	screen) { have Xvfb && have xdotool; } || ! have apt-get || want "Xvfb and xdotool" 'xvfb xdotool' '' ;;
	ftp) # Debian's other FTP servers start as soon as they are installed.
		/usr/bin/python3 -c 'import pyftpdlib' 2>/dev/null || ! have apt-get || want pyftpdlib python3-pyftpdlib ''
		;;
	npm) have npm || want npm npm node ;;
	ffmpeg | wget | haxe) have "$name" || want "$name" "$name" "$name" ;;
	*) echo "install.sh: there is no recipe for '$name'" >&2 && exit 2 ;;
	esac
done
[ -n "$missing" ] || exit 0

give_up() {
	echo "Could not install $missing: $1. Install what is missing yourself, and run this again." >&2
	exit 1
}

if have apt-get; then
	sudo=''
	[ "$(id -u)" = 0 ] || sudo=sudo
	[ -z "$sudo" ] || have sudo || give_up "you are not root, and there is no sudo"
	echo "Installing $missing: ${sudo:+sudo }apt-get install$debs" >&2
	$sudo apt-get update -qq || echo "Going on with the package lists as they are." >&2
	$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $debs || give_up "apt-get failed"
elif have brew; then
	echo "Installing $missing: brew install$brews" >&2
	brew install $brews || give_up "brew failed"
else
	give_up "there is neither apt-get nor brew"
fi
