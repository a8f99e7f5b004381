package browser

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/copal-archive/copal/internal/fixture"
)

// A trackedPool is a Pool whose Chromes write down their process ids.
type trackedPool struct {
	*Pool
	t      *testing.T
	site   *fixture.Site
	idFile string
}

func newTrackedPool(t *testing.T, options Options) *trackedPool {
	t.Parallel()
	chrome, err := Find("")
	if err != nil {
		t.Fatal(err)
	}
	p := &trackedPool{t: t, idFile: filepath.Join(t.TempDir(), "ids"), site: fixture.Serve(t, fixture.Files{
		"/":      "<title>Fine</title>",
		"/bloat": "<script>held = new Uint8Array(600e6).fill(1)</script>",
	})}
	options.Chrome = p.idFile + ".sh"
	syscall.ForkLock.RLock() // a child forked now would hold the script open for writing, which forbids running it
	err = os.WriteFile(options.Chrome, fmt.Appendf(nil, "#!/bin/sh\necho $$ >>'%s'\nexec '%s' \"$@\"\n", p.idFile, chrome), 0o700)
	syscall.ForkLock.RUnlock()
	if err != nil {
		t.Fatal(err)
	}
	if p.Pool, err = NewPool(t.Context(), options); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Close)
	return p
}

// launches returns the id of each Chrome that the pool has started.
func (p *trackedPool) launches() []string {
	ids, _ := os.ReadFile(p.idFile)
	return strings.Fields(string(ids))
}

// firstChrome returns the processes of the Chrome that the pool began with.
func (p *trackedPool) firstChrome() []fixture.Process {
	id, _ := strconv.Atoi(p.launches()[0])
	tree := append(fixture.Descendants(id), fixture.Process{ID: id})
	return slices.DeleteFunc(fixture.Descendants(os.Getpid()), func(mine fixture.Process) bool {
		return !slices.ContainsFunc(tree, func(member fixture.Process) bool { return member.ID == mine.ID })
	})
}

type noTraffic struct{}

func (noTraffic) Traffic() (time.Time, int, <-chan struct{}) { return time.Time{}, 0, nil }

// show opens a tab on a path of the site, which stands in for the proxy too.
func (p *trackedPool) show(path string) *Tab {
	p.t.Helper()
	tab, err := p.Open(p.t.Context(), TabOptions{Proxy: p.site.Address(), Traffic: noTraffic{}, Device: Device{Width: 400, Height: 300}})
	if err == nil {
		err = tab.Navigate(p.t.Context(), p.site.URL(path), "")
	}
	if err != nil {
		p.t.Fatal(err)
	}
	return tab
}

func TestPoolReplacesAChromeThatFails(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		path      string
		signal    syscall.Signal
		maxMemory int64
		reason    string
	}{
		"crashed": {path: "/", signal: syscall.SIGKILL},
		"frozen":  {path: "/", signal: syscall.SIGSTOP, reason: "no response"},
		"bloated": {path: "/bloat", maxMemory: 500e6, reason: "it held"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newTrackedPool(t, Options{MaxMemory: c.maxMemory})
			tab := p.show(c.path)
			first := p.firstChrome()
			for _, process := range first {
				_ = syscall.Kill(process.ID, c.signal) // 0 is no signal
			}
			var err error
			fixture.Await(t, "the tab to fail", func() bool { err = tab.Settle(t.Context(), 0); return err != nil })
			tab.Close()
			if cause := context.Cause(tab.instance.alive); !errors.Is(err, ErrCrashed) || !strings.Contains(fmt.Sprint(cause), c.reason) {
				t.Errorf("the tab failed with %q and its Chrome with %q, want ErrCrashed and %q", err, cause, c.reason)
			}
			fixture.Await(t, "the first Chrome to end", func() bool { return len(fixture.Survivors(first)) == 0 })

			tab = p.show("/")
			defer tab.Close()
			if err := tab.Settle(t.Context(), 0); err != nil || len(p.launches()) != 2 {
				t.Errorf("the next tab: %v, after %d launches", err, len(p.launches()))
			}
		})
	}
}

func TestPoolKeepsItsChromeAndItsLimit(t *testing.T) {
	p := newTrackedPool(t, Options{Tabs: 1})
	tab := p.show("/")
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if _, err := p.Open(ctx, TabOptions{}); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a tab over the limit: %v", err)
	}
	tab.Close()
	p.show("/").Close()
	if launches := p.launches(); len(launches) != 1 {
		t.Errorf("two tabs took the Chromes %v", launches)
	}
	first := p.firstChrome()
	p.Close()
	fixture.Await(t, "Chrome to end", func() bool { return len(fixture.Survivors(first)) == 0 })
}
