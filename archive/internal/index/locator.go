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
	l := &FileLocator{Dir: dir, ExtraFiles: map[string]string{}}
	path := filepath.Join(dir, configFile)
	text, err := os.ReadFile(path)
	if dir == "" || errors.Is(err, fs.ErrNotExist) {
		return l, nil
	} else if err == nil {
		err = json.Unmarshal(text, &l.collectionConfig)
	}
	if err == nil && l.Version > configVersion {
		err = errors.New("it was written by a newer Copal: upgrade Copal to use this collection")
	}
	if err == nil && l.Store != "" {
		l.Backend, err = store.At(l.Store)
	}
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", path, err)
	}
	return l, nil
}

// List returns the files, oldest first.
func (l *FileLocator) List(ctx context.Context) ([]StoredFile, error) {
	files, err := ListFiles(l.Dir) // before the store, to which they may be moving
	if err != nil || l.Backend == nil {
		return files, err
	}
	sizes, err := l.Backend.List(ctx)
	if err != nil {
		return nil, fmt.Errorf("listing the collection's store: %w", err)
	}
	for _, f := range files {
		delete(sizes, f.Name)
	}
	for name, size := range sizes {
		if strings.HasSuffix(name, WARCSuffix) {
			l.sizes.Store(name, size)
			files = append(files, StoredFile{Name: name, Size: size})
		}
	}
	sortByAge(files)
	return files, nil
}

func (l *FileLocator) open(name string) (store.File, error) {
	if path := l.ExtraFiles[name]; path != "" {
		return os.Open(path)
	}
	file, err := tryBothNames(l.Dir, name, os.Open)
	if errors.Is(err, fs.ErrNotExist) && l.Backend != nil {
		return l.Backend.Open(name)
	}
	return file, err
}

// Use calls do with a file's content.
func (l *FileLocator) Use(f StoredFile, do func(*io.SectionReader) error) error {
	file, err := l.open(f.Name)
	if err != nil {
		return err
	}
	defer file.Close()
	return do(io.NewSectionReader(file, 0, f.Size))
}

// Holds reports whether e's file is there, as far as e's end.
func (l *FileLocator) Holds(e Entry) (bool, error) {
	info, err := tryBothNames(l.Dir, e.File, os.Stat)
	if err == nil {
		return info.Size() >= e.Offset+e.Length, nil
	}
	if l.ExtraFiles[e.File] != "" {
		return true, nil
	}
	if l.Dir != "" && !errors.Is(err, fs.ErrNotExist) {
		return false, store.Unavailable(err)
	}
	if l.Backend == nil {
		return false, nil
	}
	return l.StoreHolds(e)
}

// StoreHolds is Holds for a worker. If there is no store, a worker sees the collection's finished files.
func (l *FileLocator) StoreHolds(e Entry) (bool, error) {
	size, err := l.storedSize(e.File)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	return size >= e.Offset+e.Length, nil
}

func (l *FileLocator) storedSize(name string) (int64, error) {
	if l.Backend == nil {
		info, err := os.Stat(filepath.Join(l.Dir, WARCDir, filepath.Base(name)))
		if err != nil {
			return 0, err
		}
		return info.Size(), nil
	}
	if size, known := l.sizes.Load(name); known {
		return size.(int64), nil
	}
	size, err := l.Backend.Size(context.Background(), name)
	if err == nil {
		l.sizes.Store(name, size)
	}
	return size, err
}

// Upload copies a finished file to the store.
func (l *FileLocator) Upload(ctx context.Context, f StoredFile) error {
	err := l.Use(f, func(content *io.SectionReader) error { return l.Backend.Put(ctx, f.Name, content) })
	if err == nil {
		l.sizes.Store(f.Name, f.Size)
	}
	return err
}
