//go:build unix

package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

func viewCommand(t *testing.T, env string, args ...string) *exec.Cmd {
	t.Helper()
	copal, err := program()
	if err != nil {
		t.Fatalf("building copal: %v", err)
	}
	command := exec.CommandContext(t.Context(), copal, append([]string{"view", "--no-open", "--json"}, args...)...)
	command.Env = append(os.Environ(), env)
	return command
}

func TestViewServesAWARCUntilInterrupted(t *testing.T) {
	warc, temp := strings.TrimSuffix(packSite(t, [3]string{"", "text/html", "<h1>Still here</h1>"}), ".wacz"), t.TempDir()
	command := viewCommand(t, "TMPDIR="+temp, warc)
	stdout, err := command.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	var served struct{ URL string }
	if err := json.NewDecoder(stdout).Decode(&served); err != nil || !strings.HasPrefix(served.URL, "http://127.0.0.1:") {
		t.Fatalf("got the address %q, %v", served.URL, err)
	}
	v := &viewerTab{t: t, tab: offlineChrome(t, strings.Trim(strings.TrimPrefix(served.URL, "http:"), "/"))}
	if err := chromedp.Do(v.tab, chromedp.Navigate(served.URL+"#url="+oldSite)); err != nil {
		t.Fatal(err)
	}
	v.want(`document.querySelector("h1").textContent`, "Still here")
	if err := command.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	if err := command.Wait(); err != nil {
		t.Errorf("after Ctrl-C: %v", err)
	}
	if left, _ := os.ReadDir(temp); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestViewSaysWhatIsMissing(t *testing.T) {
	withoutCache := viewCommand(t, "XDG_CACHE_HOME="+t.TempDir(), "testdata")
	withoutCache.Env = append(withoutCache.Env, "HOME="+t.TempDir())
	for want, command := range map[string]*exec.Cmd{
		"copal setup": withoutCache, "no WARC, ARC or WACZ": viewCommand(t, "TMPDIR="+t.TempDir(), "testdata/zombies.html"),
	} {
		if output, _ := command.CombinedOutput(); command.ProcessState.ExitCode() != 1 || !strings.Contains(string(output), want) {
			t.Errorf("want status 1 and %q, got %v: %s", want, command.ProcessState, output)
		}
	}
}
