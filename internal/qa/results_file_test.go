package qa

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// reopen opens the results in dir, and checks the IDs of the earlier ones.
func reopen(t *testing.T, dir, settings string, want ...string) *resultsFile {
	t.Helper()
	var got []string
	f, err := openResults(dir, settings, func(r *Result) { got = append(got, r.ID) })
	check(t, err)
	if !slices.Equal(got, want) {
		t.Errorf("resumed with %q, want %q", got, want)
	}
	return f
}

func TestAHalfWrittenResultIsDropped(t *testing.T) {
	dir := t.TempDir()
	f := reopen(t, dir, "same")
	check(t, f.add(Result{ID: "1"}))
	_, err := f.file.WriteString(`{"pageid":"2","ur`)
	check(t, err)
	check(t, f.close(false))

	f = reopen(t, dir, "same", "1")
	check(t, f.add(Result{ID: "3"}))
	check(t, f.close(false))
	check(t, reopen(t, dir, "same", "1", "3").close(false))
}

func TestOnlyAnUnfinishedRunWithTheSameSettingsIsResumed(t *testing.T) {
	for settings, finished := range map[string]bool{"same": true, "other": false} {
		dir := t.TempDir()
		f := reopen(t, dir, "same")
		check(t, f.add(Result{ID: "1"}))
		image, err := f.addScreenshot("1.jpg", nil)
		check(t, err)
		check(t, f.close(finished))

		check(t, reopen(t, dir, settings).close(false))
		for _, name := range []string{image, ResultsFile} {
			if _, err := os.Stat(filepath.Join(dir, name)); !os.IsNotExist(err) {
				t.Errorf("with the %s settings, %s remains: %v", settings, name, err)
			}
		}
	}
}

func TestAReadErrorIsNotTheEndOfTheResults(t *testing.T) {
	f := reopen(t, t.TempDir(), "same")
	check(t, f.close(false))
	if _, err := f.read(func(*Result) {}); err == nil {
		t.Error("reading a closed file gave no error")
	}
}
