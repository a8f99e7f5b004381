package browser

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// Find returns the path of the named Chrome or, if name is "", of the best one installed.
func Find(name string) (string, error) {
	if name != "" {
		path, err := exec.LookPath(name)
		if err != nil {
			return "", fmt.Errorf("cannot run %q as Chrome; give --chrome the path of the program itself: %w", name, err)
		}
		return path, nil
	}
	for _, candidate := range candidates() {
		if path, err := exec.LookPath(candidate); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("found no Chrome: install it with %s, or give its path with --chrome", systemAdvice().install)
}

// findVisible is Find for a Chrome that can show a window.
func findVisible(name string) (string, error) {
	if runtime.GOOS == "linux" && os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") == "" {
		return "", errors.New("there is no screen to show Chrome on: run this on a desktop, or set DISPLAY")
	} else if name != "" {
		return Find(name)
	}
	for _, candidate := range candidates() {
		if path, err := exec.LookPath(candidate); err == nil && !strings.Contains(candidate, "headless") {
			return path, nil
		}
	}
	return "", errors.New("found no Chrome that can show a window: install Chromium or Google Chrome, or give its path with --chrome")
}

// candidates lists headless shells first, since a page costs far less in them.
func candidates() []string {
	names := []string{
		"chromium-headless-shell", "chrome-headless-shell", "headless-shell", "headless_shell",
		"google-chrome", "google-chrome-stable", "chromium", "chromium-browser", "chrome", // on Ubuntu, Chromium is a snap
	}
	switch runtime.GOOS {
	case "darwin":
		for _, dir := range []string{"/Applications", filepath.Join(os.Getenv("HOME"), "Applications")} {
			for _, app := range []string{"Google Chrome", "Chromium"} {
				names = append(names, filepath.Join(dir, app+".app", "Contents", "MacOS", app))
			}
		}
	case "windows":
		programs := []string{`Google\Chrome\Application\chrome.exe`, `Chromium\Application\chrome.exe`, `Microsoft\Edge\Application\msedge.exe`}
		for _, program := range programs {
			for _, variable := range []string{"ProgramFiles", "ProgramFiles(x86)", "LocalAppData"} {
				names = append(names, filepath.Join(os.Getenv(variable), program))
			}
		}
	}
	return names
}
