package archive

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/copal-archive/copal/internal/storage/sqlitedb"
)

const (
	warcDir    = "archive"
	warcSuffix = ".warc.gz"
	openSuffix = ".open"
)

// A storedFile is a WARC file of a collection, as it was when listed.
type storedFile struct {
	name       string // without openSuffix
	size       int64
	unfinished bool
}

// listFiles returns the files in a collection's own directory, oldest first.
func listFiles(dir string) ([]storedFile, error) {
	entries, err := os.ReadDir(filepath.Join(dir, warcDir))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s is not a collection (name a directory that `copal capture` or `copal crawl` wrote): %w", dir, err)
	} else if err != nil {
		return nil, err
	}
	var files []storedFile
	for _, entry := range entries {
		name, unfinished := strings.CutSuffix(entry.Name(), openSuffix)
		if !strings.HasSuffix(name, warcSuffix) || len(files) > 0 && files[len(files)-1].name == name {
			continue
		}
		info, err := underEitherName(dir, name, os.Stat)
		if errors.Is(err, fs.ErrNotExist) { // it has just been moved to the store
			continue
		} else if err != nil {
			return nil, err
		}
		files = append(files, storedFile{name, info.Size(), unfinished})
	}
	return files, nil
}

// underEitherName finds a WARC file, though a writer may rename it at any moment.
func underEitherName[T any](dir, name string, try func(path string) (T, error)) (found T, err error) {
	path := filepath.Join(dir, warcDir, filepath.Base(name))
	for _, suffix := range []string{"", openSuffix, ""} {
		if found, err = try(path + suffix); !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return found, err
}

// IsCollection reports whether dir is a collection that Copal has written.
func index__IsCollection(dir string) bool {
	has := func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	}
	return has(warcDir) && (has(sqlitedb.File) || has(lockFile))
}

// shippedSuffix ends the names of a worker's files.
const shippedSuffix = "-worker" + warcSuffix

func (f storedFile) shipped() bool { return strings.HasSuffix(f.name, shippedSuffix) }
