package store

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func section(s string) *io.SectionReader {
	return io.NewSectionReader(strings.NewReader(s), 0, int64(len(s)))
}

func storeAt(t *testing.T, location string) Store {
	t.Helper()
	s, err := At(location)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func put(t *testing.T, s Store, name, content string) {
	t.Helper()
	if err := s.Put(t.Context(), name, section(content)); err != nil {
		t.Fatal(err)
	}
}

// readA reads from the file "a".
func readA(s Store, offset, length int64) (string, error) {
	file, err := s.Open("a")
	if err != nil {
		return "", err
	}
	defer file.Close()
	content, err := io.ReadAll(io.NewSectionReader(file, offset, length))
	return string(content), err
}

// forEachKind runs test on an empty directory and an empty bucket. Calling disconnect makes the store unreachable.
func forEachKind(t *testing.T, test func(t *testing.T, s Store, disconnect func())) {
	t.Run("directory", func(t *testing.T) {
		dir := t.TempDir()
		test(t, storeAt(t, dir), func() {
			if err := os.RemoveAll(dir); err != nil {
				t.Fatal(err)
			}
		})
	})
	t.Run("bucket", func(t *testing.T) {
		s, server := newTestBucket(t)
		test(t, s, func() { server.denied.Store(true) })
	})
}

func TestFilesReadBack(t *testing.T) {
	forEachKind(t, func(t *testing.T, s Store, _ func()) {
		put(t, s, "a", "replaced")
		put(t, s, "a", "0123456789")
		put(t, s, "b", "x")
		if sizes, err := s.List(t.Context()); err != nil || !maps.Equal(sizes, map[string]int64{"a": 10, "b": 1}) {
			t.Errorf("List: %v, %v", sizes, err)
		}
		if size, err := s.Size(t.Context(), "a"); size != 10 || err != nil {
			t.Errorf("Size: %d, %v", size, err)
		}
		for offset, want := range map[int64]string{0: "0123", 3: "3456", 8: "89", 10: ""} {
			if got, err := readA(s, offset, 4); got != want || err != nil {
				t.Errorf("at %d: %q, %v", offset, got, err)
			}
		}
	})
}

func TestMissingFileIsNoOutage(t *testing.T) {
	forEachKind(t, func(t *testing.T, s Store, _ func()) {
		_, sizeErr := s.Size(t.Context(), "a")
		_, readErr := readA(s, 0, 1)
		for _, err := range []error{sizeErr, readErr} {
			if !errors.Is(err, fs.ErrNotExist) || errors.Is(err, ErrUnavailable) {
				t.Errorf("got %v", err)
			}
		}
	})
}

func TestOutageIsNoMissingFile(t *testing.T) {
	forEachKind(t, func(t *testing.T, s Store, disconnect func()) {
		put(t, s, "a", "content")
		disconnect()
		_, sizeErr := s.Size(t.Context(), "a")
		_, readErr := readA(s, 0, 1)
		_, listErr := s.List(t.Context())
		for _, err := range []error{sizeErr, readErr, listErr} {
			if !errors.Is(err, ErrUnavailable) || errors.Is(err, fs.ErrNotExist) {
				t.Errorf("got %v", err)
			}
		}
		if err := s.Put(t.Context(), "b", section("content")); err == nil {
			t.Error("Put succeeded")
		}
	})
}

func TestCancelledPutLeavesNothing(t *testing.T) {
	forEachKind(t, func(t *testing.T, s Store, _ func()) {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		if err := s.Put(ctx, "a", section("content")); !errors.Is(err, context.Canceled) {
			t.Errorf("Put: %v", err)
		}
		if sizes, err := s.List(t.Context()); len(sizes) > 0 || err != nil {
			t.Errorf("List: %v, %v", sizes, err)
		}
	})
}

func TestLocations(t *testing.T) {
	newTestBucket(t)
	for _, location := range []string{"ftp://a.test/x", "s3://", "s3://key:secret@bucket/x", "s3://bucket/x?secret"} {
		if _, err := Absolute(location); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: got %v", location, err)
		}
	}
	if got, err := Absolute("s3://bucket/x/"); got != "s3://bucket/x" || err != nil {
		t.Errorf("a bucket: %q, %v", got, err)
	}
	if got, err := Absolute("files"); !filepath.IsAbs(got) || err != nil {
		t.Errorf("a directory: %q, %v", got, err)
	}
}
