package tempdir

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

const ownerVariable = "COPAL_TEST_OWNER"

func TestMain(m *testing.M) {
	if os.Getenv(ownerVariable) == "" {
		os.Exit(m.Run())
	}
	d, err := New()
	if err != nil {
		panic(err)
	}
	fmt.Println(d.Path)
	_, _ = io.Copy(io.Discard, os.Stdin) // until it is killed
	_ = d.Remove()
}

func check(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// isolate gives the test a temporary directory of its own, with a name that is no good as a pattern.
func isolate(t *testing.T) string {
	root := filepath.Join(t.TempDir(), "[tmp]")
	check(t, os.Mkdir(root, 0o700))
	t.Setenv("TMPDIR", root)
	t.Setenv("TMP", root)
	return root
}

func survivesNextRun(t *testing.T, path string) bool {
	t.Helper()
	d, err := New()
	check(t, err)
	check(t, d.Remove())
	_, err = os.Stat(path)
	return err == nil
}

func TestKilledOwnersDirectoryIsRemoved(t *testing.T) {
	isolate(t)
	owner := exec.CommandContext(t.Context(), os.Args[0])
	owner.Env = append(os.Environ(), ownerVariable+"=1")
	_, inErr := owner.StdinPipe()
	out, outErr := owner.StdoutPipe()
	check(t, inErr, outErr, owner.Start())
	line, err := bufio.NewReader(out).ReadString('\n')
	check(t, err)
	path := strings.TrimSpace(line)
	check(t, os.MkdirAll(filepath.Join(path, "a", "b"), 0o700))

	if !survivesNextRun(t, path) {
		t.Error("a live owner's directory was swept")
	}
	check(t, owner.Process.Kill())
	_ = owner.Wait()
	if survivesNextRun(t, path) {
		t.Error("a dead owner's directory was left")
	}
}

func TestCleanupOfDirectoriesWithNoLock(t *testing.T) {
	root := isolate(t)
	for _, c := range []struct {
		name     string
		age      time.Duration
		survives bool
	}{
		{prefix + "being-made", 0, true},
		{prefix + "half-removed", 2 * grace, false},
		{"not-ours", 2 * grace, true},
	} {
		path, then := filepath.Join(root, c.name), time.Now().Add(-c.age)
		check(t, os.MkdirAll(filepath.Join(path, "a"), 0o700), os.Chtimes(path, then, then))
		if got := survivesNextRun(t, path); got != c.survives {
			t.Errorf("%s: survived: %v", c.name, got)
		}
	}
}

func TestRunsAtOnceKeepTheirDirectories(t *testing.T) {
	root := isolate(t)
	var runs sync.WaitGroup
	for range 8 {
		runs.Go(func() {
			for range 50 {
				d, err := New()
				if err == nil {
					err = errors.Join(os.WriteFile(filepath.Join(d.Path, "file"), nil, 0o600), d.Remove())
				}
				if err != nil {
					t.Error(err)
				}
			}
		})
	}
	runs.Wait()
	if left, err := os.ReadDir(root); err != nil || len(left) > 0 {
		t.Errorf("left: %v, %v", left, err)
	}
}

func TestMissingTempDirSaysWhatToDo(t *testing.T) {
	check(t, os.Remove(isolate(t)))
	if _, err := New(); err == nil || !strings.Contains(err.Error(), "TMPDIR") {
		t.Errorf("got %v", err)
	}
}
