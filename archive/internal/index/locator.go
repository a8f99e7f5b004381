package index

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

// A FileLocator finds a collection's WARC files: in its directory or else in its store.
type FileLocator struct {
	collectionConfig
	Dir        string
	Backend    store.Store       // nil if there is none
	sizes      sync.Map          // of files that are known to be in the store, by name
	ExtraFiles map[string]string // the paths of files that an export adds, by name
}

func OpenLocator(dir string) (*FileLocator, error) {
	s := &FileLocator{Dir: dir, ExtraFiles: map[string]string{}}
	path := filepath.Join(dir, configFile)
	text, err := os.ReadFile(path)
	if dir == "" || errors.Is(err, fs.ErrNotExist) {
		return s, nil
	} else if err == nil {
		err = json.Unmarshal(text, &s.collectionConfig)
	}
	if err == nil && s.Version > configVersion {
		err = errors.New("it was written by a newer Copal: upgrade Copal to use this collection")
	}
	if err == nil && s.Store != "" {
		s.Backend, err = store.At(s.Store)
	}
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", path, err)
	}
	return s, nil
}

// List returns the files, oldest first.
func (s *FileLocator) List(ctx context.Context) ([]StoredFile, error) {
	files, err := ListFiles(s.Dir) // before the store, to which they may be moving
	if err != nil || s.Backend == nil {
		return files, err
	}
	sizes, err := s.Backend.List(ctx)
	if err != nil {
		return nil, fmt.Errorf("listing the collection's store: %w", err)
	}
	for _, f := range files {
		delete(sizes, f.Name)
	}
	for name, size := range sizes {
		if strings.HasSuffix(name, WARCSuffix) {
			s.sizes.Store(name, size)
			files = append(files, StoredFile{Name: name, Size: size})
		}
	}
	slices.SortFunc(files, func(a, b StoredFile) int { return strings.Compare(a.Name, b.Name) })
	return files, nil
}

func (s *FileLocator) open(name string) (store.File, error) {
	if path := s.ExtraFiles[name]; path != "" {
		return os.Open(path)
	}
	file, err := tryBothNames(s.Dir, name, os.Open)
	if errors.Is(err, fs.ErrNotExist) && s.Backend != nil {
		return s.Backend.Open(name)
	}
	return file, err
}

// Use calls do with a file's content.
func (s *FileLocator) Use(f StoredFile, do func(*io.SectionReader) error) error {
	file, err := s.open(f.Name)
	if err != nil {
		return err
	}
	defer file.Close()
	return do(io.NewSectionReader(file, 0, f.Size))
}

// Holds reports whether e's file is there, as far as e's end.
func (s *FileLocator) Holds(e Entry) (bool, error) {
	if info, err := tryBothNames(s.Dir, e.File, os.Stat); err == nil {
		return info.Size() >= e.Offset+e.Length, nil
	}
	if s.ExtraFiles[e.File] != "" {
		return true, nil
	}
	if s.Backend == nil {
		return false, nil
	}
	return s.StoreHolds(e)
}

// StoreHolds is holds for a worker. If there is no store, a worker sees the collection's finished files.
func (s *FileLocator) StoreHolds(e Entry) (bool, error) {
	size, err := s.storedSize(e.File)
	if errors.Is(err, fs.ErrNotExist) && !errors.Is(err, store.ErrUnavailable) {
		return false, nil
	}
	return err == nil && size >= e.Offset+e.Length, err
}

func (s *FileLocator) storedSize(name string) (int64, error) {
	if s.Backend == nil {
		info, err := os.Stat(filepath.Join(s.Dir, WARCDir, filepath.Base(name)))
		if err != nil {
			return 0, err
		}
		return info.Size(), nil
	}
	if size, known := s.sizes.Load(name); known {
		return size.(int64), nil
	}
	size, err := s.Backend.Size(context.Background(), name)
	if err == nil {
		s.sizes.Store(name, size)
	}
	return size, err
}

// Upload copies a finished file to the store.
func (s *FileLocator) Upload(ctx context.Context, f StoredFile) error {
	err := s.Use(f, func(content *io.SectionReader) error { return s.Backend.Put(ctx, f.Name, content) })
	if err == nil {
		s.sizes.Store(f.Name, f.Size)
	}
	return err
}
