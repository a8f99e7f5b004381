package archive

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/copal-archive/copal/internal/storage/store"
)

// A shelf finds a collection's WARC files: in its directory or else in its store.
type shelf struct {
	places
	dir    string
	store  store.Store       // nil if there is none
	sizes  sync.Map          // of files that are known to be in the store, by name
	extras map[string]string // the paths of files that an export adds, by name
}

func openShelf(dir string) (*shelf, error) {
	s := &shelf{dir: dir, extras: map[string]string{}}
	path := filepath.Join(dir, placesFile)
	text, err := os.ReadFile(path)
	if dir == "" || errors.Is(err, fs.ErrNotExist) {
		return s, nil
	} else if err == nil {
		err = json.Unmarshal(text, &s.places)
	}
	if err == nil && s.Version > placesVersion {
		err = errors.New("it was written by a newer Copal: upgrade Copal to use this collection")
	}
	if err == nil && s.Store != "" {
		s.store, err = store.At(s.Store)
	}
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", path, err)
	}
	return s, nil
}

// list returns the files, oldest first.
func (s *shelf) list(ctx context.Context) ([]storedFile, error) {
	files, err := listFiles(s.dir) // before the store, to which they may be moving
	if err != nil || s.store == nil {
		return files, err
	}
	sizes, err := s.store.List(ctx)
	if err != nil {
		return nil, fmt.Errorf("listing the collection's store: %w", err)
	}
	for _, f := range files {
		delete(sizes, f.name)
	}
	for name, size := range sizes {
		if strings.HasSuffix(name, warcSuffix) {
			s.sizes.Store(name, size)
			files = append(files, storedFile{name: name, size: size})
		}
	}
	slices.SortFunc(files, func(a, b storedFile) int { return strings.Compare(a.name, b.name) })
	return files, nil
}

func (s *shelf) open(name string) (store.File, error) {
	if path := s.extras[name]; path != "" {
		return os.Open(path)
	}
	file, err := underEitherName(s.dir, name, os.Open)
	if errors.Is(err, fs.ErrNotExist) && s.store != nil {
		return s.store.Open(name)
	}
	return file, err
}

// use calls do with a file's content.
func (s *shelf) use(f storedFile, do func(*io.SectionReader) error) error {
	file, err := s.open(f.name)
	if err != nil {
		return err
	}
	defer file.Close()
	return do(io.NewSectionReader(file, 0, f.size))
}

// holds reports whether e's file is there, as far as e's end.
func (s *shelf) holds(e Entry) (bool, error) {
	if info, err := underEitherName(s.dir, e.File, os.Stat); err == nil {
		return info.Size() >= e.Offset+e.Length, nil
	}
	if s.extras[e.File] != "" {
		return true, nil
	}
	if s.store == nil {
		return false, nil
	}
	return s.storeHolds(e)
}

// storeHolds is holds for a worker. If there is no store, a worker sees the collection's finished files.
func (s *shelf) storeHolds(e Entry) (bool, error) {
	size, err := s.storedSize(e.File)
	if errors.Is(err, fs.ErrNotExist) && !errors.Is(err, ErrStore) {
		return false, nil
	}
	return err == nil && size >= e.Offset+e.Length, err
}

func (s *shelf) storedSize(name string) (int64, error) {
	if s.store == nil {
		info, err := os.Stat(filepath.Join(s.dir, warcDir, filepath.Base(name)))
		if err != nil {
			return 0, err
		}
		return info.Size(), nil
	}
	if size, known := s.sizes.Load(name); known {
		return size.(int64), nil
	}
	size, err := s.store.Size(context.Background(), name)
	if err == nil {
		s.sizes.Store(name, size)
	}
	return size, err
}
