//go:build unix

package subprocess

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"go.uber.org/goleak"
)

const (
	roleVariable = "COPAL_TEST_ROLE"
	// family starts a grandchild, says so, and stays.
	family = "sleep 60 & echo up >&3; wait"
)

func TestMain(m *testing.M) {
	switch os.Getenv(roleVariable) {
	case "parent":
		cmd := shell(family)
		cmd.ExtraFiles = []*os.File{os.NewFile(3, "lifeline")}
		p, err := Start(cmd)
		if err != nil {
			panic(err)
		}
		runtime.GC() // no finalizer may close the reaper's pipe
		<-p.Exited()
	case "deserter":
		if _, err := syscall.Setsid(); err != nil {
			panic(err)
		}
		fmt.Fprintln(os.NewFile(3, "lifeline"), "up")
		time.Sleep(time.Minute)
	default:
		goleak.VerifyTestMain(m)
	}
}

func shell(script string) *exec.Cmd { return exec.Command("/bin/sh", "-c", script) }

func inRole(role string) *exec.Cmd {
	cmd := exec.Command(os.Args[0])
	cmd.Env = append(os.Environ(), roleVariable+"="+role)
	return cmd
}

// watch starts cmd with a pipe that all its descendants inherit, and waits for a line on it.
// The pipe ends when the last of them is dead, which a pid cannot show: zombies keep theirs.
func watch(t *testing.T, cmd *exec.Cmd, start func() error) (wantAllDead func()) {
	t.Helper()
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = r.Close() })
	cmd.ExtraFiles = []*os.File{w}
	if err := errors.Join(start(), w.Close()); err != nil {
		t.Fatal(err)
	}
	if err := r.SetReadDeadline(time.Now().Add(20 * time.Second)); err != nil {
		t.Fatal(err)
	}
	if _, err := bufio.NewReader(r).ReadString('\n'); err != nil {
		t.Fatalf("the program did not come up: %v", err)
	}
	return func() {
		t.Helper()
		if _, err := io.ReadAll(r); err != nil {
			t.Errorf("a process lives on: %v", err)
		}
	}
}

func startWatched(t *testing.T, cmd *exec.Cmd) (p *Process, wantAllDead func()) {
	t.Helper()
	wantAllDead = watch(t, cmd, func() (err error) { p, err = Start(cmd); return err })
	t.Cleanup(p.Kill)
	return p, wantAllDead
}

func TestGroupDiesWithKilledParent(t *testing.T) {
	parent := inRole("parent")
	wantAllDead := watch(t, parent, parent.Start)
	if err := parent.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	if err := parent.Wait(); err == nil {
		t.Error("the parent had ended by itself")
	}
	wantAllDead()
}

func TestKill(t *testing.T) {
	for name, cmd := range map[string]*exec.Cmd{"with a grandchild": shell(family), "outside its group": inRole("deserter")} {
		t.Run(name, func(t *testing.T) {
			p, wantAllDead := startWatched(t, cmd)
			go p.Kill()
			wantAllDead()
		})
	}
}

func TestExitTakesDescendantsAndKeepsLastOutput(t *testing.T) {
	p, wantAllDead := startWatched(t, shell("sleep 60 >/dev/null 2>&1 & echo up >&3; printf %09000d 0; echo last >&2"))
	<-p.Exited()
	wantAllDead()
	if got := p.Output(); !strings.HasSuffix(got, "00last") || len(got) > outputKept {
		t.Errorf("got %d bytes: %q", len(got), got)
	}
}

func TestMemoryCountsDescendants(t *testing.T) {
	p, _ := startWatched(t, shell("(held=$(printf %04000000d 0); echo up >&3; sleep 60; echo $held) & wait"))
	if got := p.Memory(); (got >= 4e6) != (runtime.GOOS == "linux") {
		t.Errorf("got %d bytes", got)
	}
}

func TestMissingProgram(t *testing.T) {
	if _, err := Start(exec.Command(t.TempDir() + "/missing")); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}
