package index

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/copal-archive/copal/internal/storage/sqlitedb"
)

const (
	WARCDir    = "archive"
	WARCSuffix = ".warc.gz"
	OpenSuffix = ".open"
)

// A StoredFile is a WARC file of a collection, as it was when listed.
type StoredFile struct {
	Name       string // without OpenSuffix
	Size       int64
	Unfinished bool
	SHA256     string // only if it has just been written
}

// ListFiles returns the files in a collection's own directory, oldest first.
func ListFiles(dir string) ([]StoredFile, error) {
	entries, err := os.ReadDir(filepath.Join(dir, WARCDir))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s is not a collection (name a directory that `copal capture` or `copal crawl` wrote): %w", dir, err)
	} else if err != nil {
		return nil, err
	}
	var files []StoredFile
	for _, entry := range entries {
		name, unfinished := strings.CutSuffix(entry.Name(), OpenSuffix)
		if !strings.HasSuffix(name, WARCSuffix) || len(files) > 0 && files[len(files)-1].Name == name {
			continue
		}
		info, err := tryBothNames(dir, name, os.Stat)
		if errors.Is(err, fs.ErrNotExist) { // it has just been moved to the store
			continue
		} else if err != nil {
			return nil, err
		}
		files = append(files, StoredFile{Name: name, Size: info.Size(), Unfinished: unfinished})
	}
	sortByAge(files)
	return files, nil
}

var startTime = regexp.MustCompile(`-\d{20}-.*`)

// sortByAge goes by the times in the names, whatever their prefixes.
func sortByAge(files []StoredFile) {
	ages := map[string]string{}
	for _, f := range files {
		ages[f.Name] = startTime.FindString(f.Name) + f.Name
	}
	slices.SortFunc(files, func(a, b StoredFile) int { return strings.Compare(ages[a.Name], ages[b.Name]) })
}

// tryBothNames finds a WARC file, though a writer may rename it at any moment.
func tryBothNames[T any](dir, name string, try func(path string) (T, error)) (found T, err error) {
	path := filepath.Join(dir, WARCDir, filepath.Base(name))
	for _, suffix := range []string{"", OpenSuffix, ""} {
		if found, err = try(path + suffix); !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return found, err
}

// IsCollection reports whether dir is a collection that Copal has written.
func IsCollection(dir string) bool {
	has := func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	}
	return has(WARCDir) && (has(sqlitedb.File) || has(LockFile))
}

// WorkerSuffix ends the names of a worker's files.
const WorkerSuffix = "-worker" + WARCSuffix

func (f StoredFile) FromWorker() bool { return strings.HasSuffix(f.Name, WorkerSuffix) }
