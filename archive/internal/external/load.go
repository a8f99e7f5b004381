// Package external indexes and reads WARC, ARC and WACZ files outside collections, which any tool may have written.
package external

import (
	"archive/zip"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path"

	"github.com/klauspost/compress/gzip"

	"github.com/copal-archive/copal/archive/internal/index"
	"github.com/copal-archive/copal/archive/internal/wacz"
	"github.com/copal-archive/copal/archive/internal/warc"
)

// Besides a collection's tables, the index of external files has:
//   - requests: those that are more than a plain GET, each under its own ID and those of its responses;
//   - concurrent: what a response names as its request;
//   - aliases: the SHA-256 of a payload, by its other digests;
//   - listed: the pages that a page list names, or that were found.
const schema = `
	CREATE TABLE requests (id TEXT PRIMARY KEY, method, query, embedded) WITHOUT ROWID;
	CREATE TABLE concurrent (id TEXT, other TEXT);
	CREATE TABLE aliases (alias TEXT PRIMARY KEY, digest) WITHOUT ROWID;
	CREATE TABLE listed (id TEXT PRIMARY KEY, url, time, title, status, mime, seed);
	CREATE TABLE unlisted_files (name TEXT PRIMARY KEY) WITHOUT ROWID`

// A warcSource is a WARC or ARC file whose records can be reached by offset: on its own, in a WACZ, or unpacked.
type warcSource struct {
	name        string // as in Entry.File
	path        string // of the file that holds it
	start, size int64

	unpacked  bool // from gzip
	fromCopal bool // Copal wrote it, so each response is as it was sent
	patch     bool
	hasPages  bool // page records or a page list say which its pages are
}

// An Index finds and opens the records of external files.
type Index struct {
	index *index.Index
	all   index.Set              // this one first, and then the collections that are read with it
	files map[string]*warcSource // by name
}

// Options are the settings of Load.
type Options struct {
	TempDir  string
	Progress func(path string, done, total int64) // may be nil
	Log      *slog.Logger
}

// A File is an archive outside any collection.
type File struct {
	Path  string
	Named bool // by the caller, and not just found in a directory
}

var errNoArchive = errors.New("it is no WARC, ARC or WACZ file")

// A loader fills the index of external files.
type loader struct {
	Options
	*Index
	tx         *sql.Tx
	statements map[string]*sql.Stmt
}

// Load fills the first of indexes, which must be empty, from files. Their revisits may refer to records in any of indexes.
func Load(ctx context.Context, indexes index.Set, files []File, opts Options) (*Index, error) {
	x := &Index{index: indexes[0], all: indexes, files: map[string]*warcSource{}}
	x.index.Segments = map[string]index.Segment{}
	l := &loader{Options: opts, Index: x}
	if err := l.load(ctx, files); err != nil {
		return nil, err
	}
	return x, nil
}

func (l *loader) load(ctx context.Context, files []File) error {
	if _, err := l.index.DB.ExecContext(ctx, schema); err != nil {
		return index.WrapError(err)
	}
	for _, f := range files {
		err := l.step(ctx, func() error { return l.addFile(ctx, f.Path) })
		if errors.Is(err, errNoArchive) && !f.Named {
			l.Log.Warn("skipping a file", "file", f.Path, "error", err)
		} else if err != nil {
			return fmt.Errorf("reading %s: %w", f.Path, err)
		}
	}
	if err := l.step(ctx, l.pairRequests); err != nil {
		return err
	}
	if err := l.step(ctx, func() error { return l.resolveRevisits(ctx) }); err != nil {
		return err
	}
	return l.step(ctx, func() error { return l.findPages(ctx) })
}

// step runs do in a transaction, so that the next step's queries see what it wrote.
func (l *loader) step(ctx context.Context, do func() error) error {
	return index.InTransaction(ctx, l.index.DB, func(tx *sql.Tx) error {
		l.tx = tx
		l.statements = map[string]*sql.Stmt{"": l.index.Inserter(ctx, tx)}
		return do()
	})
}

func (l *loader) insert(r *index.Row) error { return index.WrapError(r.Insert(l.statements[""])) }

// exec runs one statement, which it prepares once in a step.
func (l *loader) exec(query string, args ...any) (err error) {
	ctx := context.Background() // the transaction has the one that can end
	if l.statements[query] == nil {
		if l.statements[query], err = l.tx.PrepareContext(ctx, query); err != nil {
			return index.WrapError(err)
		}
	}
	_, err = l.statements[query].ExecContext(ctx, args...)
	return index.WrapError(err)
}

func (l *loader) progress(file string, done, total int64) {
	if l.Progress != nil {
		l.Progress(file, done, total)
	}
}

func (l *loader) warnDamaged(file string, damage error) {
	l.Log.Warn("skipping damage; `copal check` says more", "file", file, "damage", damage)
}

func (l *loader) addFile(ctx context.Context, name string) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	size := info.Size()
	l.progress(name, 0, size)
	if content := warc.Cancellable(ctx, io.NewSectionReader(file, 0, size)); wacz.IsZip(content) {
		err = l.addWACZ(ctx, name, content)
	} else {
		err = l.addSource(ctx, &warcSource{name: name, path: name, size: size}, func(done float64) {
			l.progress(name, int64(done*float64(size)), size)
		})
	}
	if err == nil {
		l.progress(name, size, size)
	}
	return err
}

func (l *loader) addWACZ(ctx context.Context, name string, content *io.SectionReader) error {
	zipped, err := zip.NewReader(content, content.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // nothing is unpacked by name
		return fmt.Errorf("%w, or one that is cut short (%v)", errNoArchive, err)
	}
	hasPages := false
	for _, m := range zipped.File {
		if path.Dir(m.Name) == path.Dir(wacz.PagesFile) && path.Ext(m.Name) == ".jsonl" {
			count, err := l.addPageList(name, m)
			if err != nil {
				return err
			}
			hasPages = hasPages || count > 0
		}
	}
	hasArchive := false
	for _, m := range zipped.File {
		if !wacz.WARCName.MatchString(m.Name) {
			continue
		}
		p := &warcSource{name: name + "/" + m.Name, path: name, hasPages: hasPages}
		start, _ := m.DataOffset() // opening the member fails alike
		if stored := wacz.StoredMember(content, m); stored != nil {
			p.start, p.size = start, stored.Size()
		} else if err := l.unpack(p, m.Open); err != nil {
			return err
		}
		err := l.addSource(ctx, p, func(done float64) {
			l.progress(name, start+int64(done*float64(m.CompressedSize64)), content.Size())
		})
		if errors.Is(err, errNoArchive) {
			l.warnDamaged(p.name, err)
			continue
		}
		if err != nil {
			return err
		}
		hasArchive = true
	}
	if !hasArchive {
		return errNoArchive
	}
	return nil
}

// addSource indexes p, and tells what fraction of it is done.
func (l *loader) addSource(ctx context.Context, p *warcSource, progress func(float64)) error {
	file, err := os.Open(p.path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	content := warc.Cancellable(ctx, io.NewSectionReader(file, p.start, p.size))
	if err := l.exec("SAVEPOINT source"); err != nil {
		return err
	}
	err = l.addRecords(p, content, progress)
	if errors.Is(err, warc.ErrSharedMember) && !p.unpacked {
		p.unpacked = true
		if err = l.exec("ROLLBACK TO source"); err == nil {
			err = l.unpack(p, func() (io.ReadCloser, error) { return gzip.NewReader(content) })
		}
		if err == nil {
			err = l.addSource(ctx, p, progress)
		}
	} else if err == nil {
		l.files[p.name] = p
		l.index.Segments[p.name] = index.Segment{Path: p.path, Start: p.start}
		if !p.hasPages && !p.patch {
			err = l.exec("REPLACE INTO unlisted_files VALUES (?)", p.name)
		}
	}
	releaseErr := l.exec("RELEASE source") // also after a failure, since a WACZ's other files are still read
	if err != nil {
		return err
	}
	return releaseErr
}

// unpack moves p to a temporary file, with as much as can be read of its content.
func (l *loader) unpack(p *warcSource, open func() (io.ReadCloser, error)) error {
	file, err := os.CreateTemp(l.TempDir, "unpacked-")
	if err != nil {
		return err
	}
	p.path, p.start, p.size = file.Name(), 0, 0
	packed, err := open()
	if err == nil {
		p.size, err = io.Copy(file, packed)
		_ = packed.Close() // it can only repeat the error
	}
	if _, ofDisk := errors.AsType[*fs.PathError](err); err != nil && !ofDisk && !errors.Is(err, context.Canceled) {
		l.warnDamaged(p.name, err)
		err = nil
	}
	return errors.Join(err, file.Close())
}
