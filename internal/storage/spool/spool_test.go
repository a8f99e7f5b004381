package spool

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

func wantFiles(t *testing.T, dir string, want int) {
	t.Helper()
	if entries, err := os.ReadDir(dir); err != nil || len(entries) != want {
		t.Errorf("got files %v, %v; want %d", entries, err, want)
	}
}

func TestReadersSeeEveryByte(t *testing.T) {
	for size, files := range map[int]int{0: 0, 10: 0, memoryLimit: 0, memoryLimit + 1: 1, 3 * memoryLimit: 1} {
		dir, data := t.TempDir(), noise(size)
		s := New(dir)
		check := func(r io.Reader) {
			if got, err := io.ReadAll(r); err != nil || !bytes.Equal(got, data) {
				t.Errorf("got %d bytes of %d, %v", len(got), size, err)
			}
		}
		var following sync.WaitGroup
		for range 3 {
			r := s.Follow(t.Context())
			following.Go(func() { defer r.Close(); check(r) })
		}
		for part := range slices.Chunk(data, 7001) {
			if _, err := s.Write(part); err != nil {
				t.Error(err)
			}
		}
		s.End(nil)
		following.Wait()
		check(s.Section())

		late := s.Follow(t.Context())
		s.Close()
		check(late)
		wantFiles(t, dir, files)
		_ = late.Close()
		wantFiles(t, dir, 0)
	}
}

func TestClosingAFollowerTwiceFreesNothing(t *testing.T) {
	dir := t.TempDir()
	s := New(dir)
	defer s.Close()
	_, _ = s.Write(noise(memoryLimit + 1))
	r := s.Follow(t.Context())
	_, _ = r.Close(), r.Close()
	wantFiles(t, dir, 1)
}

func TestWaitingFollowerIsWoken(t *testing.T) {
	broken := errors.New("broken")
	for _, want := range []error{broken, context.Canceled} {
		ctx, cancel := context.WithCancel(t.Context())
		s := New(t.TempDir())
		r := s.Follow(ctx)
		if errors.Is(want, broken) {
			go s.End(broken)
		} else {
			go cancel()
		}
		if _, err := io.ReadAll(r); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
		cancel()
		_ = r.Close()
		s.Close()
	}
}

func TestDiskFailureKeepsWhatWasWritten(t *testing.T) {
	s := New(filepath.Join(t.TempDir(), "missing"))
	defer s.Close()
	_, _ = s.Write([]byte("head"))
	if _, err := s.Write(noise(memoryLimit)); !errors.As(err, &WriteError{}) || !errors.Is(err, os.ErrNotExist) {
		t.Errorf("got %v", err)
	}
	if got, err := io.ReadAll(s.Section()); string(got) != "head" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}
