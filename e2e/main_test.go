// Package e2e tests the copal program from outside: it captures fixture sites,
// and replays the results in its own viewer and in ReplayWeb.page.
package e2e

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

var binDir string

func TestMain(m *testing.M) {
	var err error
	if binDir, err = os.MkdirTemp("", "copal-e2e-"); err != nil {
		log.Fatal(err)
	}
	m.Run()
	_ = os.RemoveAll(binDir)
}

// program builds copal, and returns its path.
var program = sync.OnceValues(func() (string, error) {
	const pkg = "../cmd/copal"
	path := filepath.Join(binDir, "copal.exe") // Windows needs the ending, and no other system minds it
	if output, err := exec.Command("go", "build", "-o", path, pkg).CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w\n%s", err, output)
	}
	// go test reuses a result until something that the test itself read changes, so read the sources.
	dirs, err := exec.Command("go", "list", "-deps", "-f", "{{if and .Module .Module.Main}}{{.Dir}}{{end}}", pkg).Output()
	if err != nil {
		return "", err
	}
	for dir := range strings.Lines(string(dirs)) {
		if _, err := os.ReadDir(strings.TrimSpace(dir)); err != nil {
			return "", err
		}
	}
	return path, nil
})

// runCopal fails the test unless the program ends with status 0.
func runCopal(t *testing.T, args ...string) {
	t.Helper()
	copal, err := program()
	if err != nil {
		t.Fatalf("building copal: %v", err)
	}
	if output, err := exec.CommandContext(t.Context(), copal, args...).CombinedOutput(); err != nil {
		t.Fatalf("copal %q: %v\n%s", args, err, output)
	}
}

// captureURL adds url to the collection in dir, and returns the path of its WACZ.
func captureURL(t *testing.T, dir, url string) string {
	t.Helper()
	runCopal(t, "capture", "-o", dir, url)
	files, err := filepath.Glob(filepath.Join(dir, "*.wacz"))
	if err != nil || len(files) != 1 {
		t.Fatalf("want one WACZ, got %q, %v", files, err)
	}
	return files[0]
}
