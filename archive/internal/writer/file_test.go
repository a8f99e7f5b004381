package writer

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/copal-archive/copal/archive/internal/index"
)

func TestFailedAppendAddsNothing(t *testing.T) {
	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, index.WARCDir), 0o700); err != nil {
		t.Fatal(err)
	}
	f, err := createFile(Options{Dir: dir})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = f.remove() }()
	before, failure := f.size, errors.New("no space left")

	err = f.append(func(w io.Writer) error {
		_, _ = w.Write(make([]byte, 5000))
		return failure
	})
	if !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
	info, err := f.file.Stat()
	if err != nil {
		t.Fatal(err)
	}
	if info.Size() != before || f.size != before {
		t.Errorf("the file has %d bytes and the next record starts at %d, want %d", info.Size(), f.size, before)
	}
}
