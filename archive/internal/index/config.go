package index

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/copal-archive/copal/archive/internal/warc"
	"github.com/copal-archive/copal/internal/storage/store"
	"github.com/copal-archive/copal/internal/sys/atomicfile"
)

const (
	configFile    = "collection.json"
	configVersion = 1
)

// collectionConfig says where a collection has more than its own directory holds. Most have no such file.
type collectionConfig struct {
	Version    int      `json:"version"`
	ID         string   `json:"id,omitempty"` // by which its store knows it
	Store      string   `json:"store,omitempty"`
	DedupeFrom []string `json:"dedupe_from,omitempty"` // relative to the collection
}

// ownerFile, in a store, holds its collection's ID. Two collections in one store would take each other's files.
const ownerFile = "copal-store.txt"

// Locations name where a collection has records outside its own directory.
type Locations struct {
	Store      string
	DedupeFrom []string
	Worker     bool // the store belongs to the coordinator's collection
}

// SaveLocations adds what opts name to the locations that the collection in dir remembers.
func SaveLocations(ctx context.Context, dir string, opts Locations) error {
	if opts.Store == "" && len(opts.DedupeFrom) == 0 {
		return nil
	}
	l, err := OpenLocator(dir)
	if err != nil {
		return err
	}
	for _, source := range opts.DedupeFrom {
		if err := l.addSource(source); err != nil {
			return err
		}
	}
	if opts.Store != "" {
		if err := l.useStore(ctx, opts); err != nil {
			return fmt.Errorf("using the store: %w", err)
		}
	}
	return l.save()
}

func (l *FileLocator) save() error {
	l.Version = configVersion
	text, _ := json.MarshalIndent(l.collectionConfig, "", "  ") // strings always encode
	return atomicfile.WriteBytes(filepath.Join(l.Dir, configFile), append(text, '\n'), 0o666)
}

func (l *FileLocator) addSource(source string) error {
	if !IsCollection(source) {
		return fmt.Errorf("%s is no collection to deduplicate against: name a directory that Copal wrote", source)
	}
	from, err := filepath.Abs(l.Dir)
	if err != nil {
		return err
	}
	to, err := filepath.Abs(source)
	if err != nil {
		return err
	}
	if relative, err := filepath.Rel(from, to); err == nil {
		to = filepath.ToSlash(relative)
	}
	if to != "." && !slices.Contains(l.DedupeFrom, to) {
		l.DedupeFrom = append(l.DedupeFrom, to)
	}
	return nil
}

func (l *FileLocator) useStore(ctx context.Context, opts Locations) error {
	location, err := store.Absolute(opts.Store)
	if err != nil {
		return err
	}
	if !opts.Worker && store.IsDir(location) {
		if err := os.MkdirAll(location, 0o777); err != nil {
			return err
		}
		own, _ := os.Stat(filepath.Join(l.Dir, WARCDir))
		if other, _ := os.Stat(location); os.SameFile(own, other) { // a file would be moved onto itself
			return nil
		}
	}
	if l.Backend, err = store.At(location); err != nil {
		return err
	}
	if opts.Worker {
		l.Store = location
		return l.checkReachable(ctx)
	}
	owner, err := l.owner(ctx)
	switch {
	case errors.Is(err, fs.ErrNotExist) && l.Store != "" && l.Store != location:
		return fmt.Errorf("the collection's files are in %s: copy them all to %s, with %s, or keep that store", l.Store, location, ownerFile)
	case errors.Is(err, fs.ErrNotExist):
		if l.ID == "" {
			l.ID = rand.Text()
		}
		if err = l.save(); err == nil { // first, or a kill would lock the collection out of its own store
			err = l.Backend.Put(ctx, ownerFile, warc.SectionOf([]byte(l.ID)))
		}
	case err == nil && owner != l.ID:
		return fmt.Errorf("%s belongs to another collection: give each its own or, if that one's directory is lost, delete %s there",
			location, ownerFile)
	}
	l.Store = location
	return err
}

func (l *FileLocator) owner(ctx context.Context) (string, error) {
	size, err := l.Backend.Size(ctx, ownerFile)
	if err != nil {
		return "", err
	}
	file, err := l.Backend.Open(ownerFile)
	if err != nil {
		return "", err
	}
	defer file.Close()
	id, err := io.ReadAll(io.NewSectionReader(file, 0, min(size, 100)))
	return string(id), err
}

// checkReachable makes sure that a worker sees the store that the coordinator does, and not an empty mount point.
func (l *FileLocator) checkReachable(ctx context.Context) error {
	_, err := l.Backend.Size(ctx, ownerFile)
	if errors.Is(err, fs.ErrNotExist) && store.IsDir(l.Store) && IsCollection(filepath.Dir(l.Store)) {
		return nil
	} else if err != nil {
		return fmt.Errorf("this machine cannot reach it (mount it at the same path, or give the crawl a --store that all can reach): %w", err)
	}
	return nil
}

// EmptyStore removes the collection's files from its store, unless that has become another's.
func (l *FileLocator) EmptyStore(ctx context.Context) error {
	if l.Backend == nil {
		return nil
	}
	owner, err := l.owner(ctx)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil || owner != l.ID {
		return err
	}
	sizes, err := l.Backend.List(ctx)
	if err != nil {
		return err
	}
	for name := range sizes {
		if !strings.Contains(name, WARCSuffix) {
			continue
		}
		if err := l.Backend.Remove(ctx, name); err != nil {
			return err
		}
	}
	return l.Backend.Remove(ctx, ownerFile)
}

// SourceDirs returns the directories of the collections that revisits may refer to.
func (l *FileLocator) SourceDirs() (dirs []string) {
	for _, source := range l.DedupeFrom {
		if !filepath.IsAbs(source) {
			source = filepath.Join(l.Dir, source)
		}
		dirs = append(dirs, source)
	}
	return dirs
}

// OpenSources opens those collections, and names the ones that it cannot.
func (l *FileLocator) OpenSources() (sources []*Index, missing []string) {
	for _, source := range l.SourceDirs() {
		if other, _ := readOwnIndex(source); other != nil {
			sources = append(sources, other)
		} else {
			missing = append(missing, source)
		}
	}
	return sources, missing
}
