package archive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"

	"github.com/copal-archive/copal/archive/internal/external"
	"github.com/copal-archive/copal/archive/internal/index"
)

// ReadOptions are the settings of ReadAll. The zero value is valid.
type ReadOptions struct {
	Progress func(path string, done, total int64) // is told how many bytes of each file have been indexed
	Log      *slog.Logger                         // for damage, which is skipped
}

var archiveName = regexp.MustCompile(`(?i)\.(w?arc(\.gz)?(\.open)?|wacz)$`)

// ReadAll opens any mix of collections, any tool's WARC, ARC and WACZ files, and directories
// of those, as one archive. Files outside collections are read through now, for a temporary index.
func ReadAll(ctx context.Context, paths []string, opts ReadOptions) (*Reader, error) {
	return readPaths(ctx, paths, opts, true)
}

// readPaths reads collections by their own indexes if live, and else as external files.
func readPaths(ctx context.Context, paths []string, opts ReadOptions, live bool) (*Reader, error) {
	if len(paths) == 0 {
		return nil, errors.New("no archive was named")
	}
	opts.Log = cmp.Or(opts.Log, slog.New(slog.DiscardHandler))
	s := &pathScanner{reader: &Reader{}, live: live, seen: map[string]bool{}}
	for _, path := range paths {
		if err := s.add(ctx, path); err != nil {
			return nil, errors.Join(fmt.Errorf("reading %s: %w", path, err), s.reader.Close())
		}
	}
	if len(s.files) > 0 || len(s.reader.indexes) == 0 {
		if err := s.reader.addExternal(ctx, s.files, opts); err != nil {
			return nil, errors.Join(cmp.Or(ctx.Err(), err), s.reader.Close())
		}
	}
	return s.reader, nil
}

// A pathScanner sorts paths into collections, which it gives to reader, and external files.
type pathScanner struct {
	reader *Reader
	live   bool
	files  []external.File
	seen   map[string]bool
}

func (s *pathScanner) add(ctx context.Context, path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	} else if info.Mode().IsRegular() {
		s.addFile(path, true)
		return nil
	} else if !info.IsDir() {
		return errors.New("it is neither a file nor a directory")
	}
	found := false
	// With the separator, a link to a directory is followed.
	err = filepath.WalkDir(path+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && index.IsCollection(path):
			found = true
			if err := s.addCollection(filepath.Clean(path)); err != nil {
				return err
			}
			return fs.SkipDir
		case archiveName.MatchString(path):
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				found = true
				s.addFile(path, false)
			}
		}
		return ctx.Err()
	})
	if err == nil && !found {
		return errors.New("it is no collection, and holds no WARC, ARC or WACZ file")
	}
	return err
}

func (s *pathScanner) addCollection(dir string) error {
	if !s.isNew(dir) {
		return nil
	}
	if s.live {
		if x, err := index.OpenReadOnly(dir); err != nil {
			return err
		} else if x != nil {
			s.reader.indexes = append(s.reader.indexes, x)
			return nil
		}
	}
	locator, err := index.OpenLocator(dir)
	if err != nil {
		return err
	}
	if locator.Backend != nil || len(locator.DedupeFrom) > 0 {
		return errors.New("some of its records lie elsewhere: name the WACZ that `copal export` makes of it or, " +
			"if its index is lost, run `copal check --reindex`")
	}
	files, err := index.ListFiles(dir)
	for _, f := range files {
		if f.Unfinished {
			f.Name += index.OpenSuffix
		}
		s.addFile(filepath.Join(dir, index.WARCDir, f.Name), false)
	}
	return err
}

func (s *pathScanner) addFile(path string, named bool) {
	if s.isNew(path) {
		s.files = append(s.files, external.File{Path: path, Named: named})
	}
}

func (s *pathScanner) isNew(path string) bool {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	seen := s.seen[path]
	s.seen[path] = true
	return !seen
}

// IsCollection reports whether dir is a collection that Copal has written.
func IsCollection(dir string) bool { return index.IsCollection(dir) }

func (r *Reader) addExternal(ctx context.Context, files []external.File, opts ReadOptions) error {
	_, err := r.addTempIndex("")
	if err != nil {
		return err
	}
	r.external, err = external.Load(ctx, r.indexes, files, external.Options{TempDir: r.tempDir.Path, Progress: opts.Progress, Log: opts.Log})
	return err
}
