package archive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/copal-archive/copal/archive/internal/index"
	"github.com/copal-archive/copal/archive/internal/wacz"
	"github.com/copal-archive/copal/archive/internal/warc"
	"github.com/copal-archive/copal/internal/sys/atomicfile"
)

// ErrDamaged means that Export wrote the WACZ, but that some records in it will not replay.
var ErrDamaged = errors.New("the export was written, but the archive is damaged")

// Export packs the collection in dir as a WACZ, which appears as file once it is complete.
// It reads only the WARC files, and takes the complete records of unfinished ones.
func Export(ctx context.Context, dir, file string) error {
	return ExportAs(ctx, dir, file, ExportOptions{})
}

// ExportAll packs whatever ReadAll reads as one WACZ, with the pages that it finds. Unless that is a single
// collection, the WACZ is a copy for replay: it holds a normalized copy of each record, and not the files themselves.
func ExportAll(ctx context.Context, paths []string, file string, opts ReadOptions) error {
	if len(paths) == 1 && IsCollection(paths[0]) {
		return Export(ctx, paths[0], file)
	}
	return export(ctx, file, func(source *wacz.Source) (*Reader, error) {
		source.NormalizeAll = true
		return readPaths(ctx, paths, opts, false)
	})
}

// IsWACZ reports whether path is a zip file with a WACZ's list of contents.
func IsWACZ(path string) bool { return wacz.IsWACZ(path) }

// DescriptiveFields are the fields of [Options.Info] that an exported WACZ repeats. They are Dublin Core's.
var DescriptiveFields = []string{
	"title", "description", "creator", "publisher", "contributor", "subject", "coverage", "audience",
	"language", "rights", "identifier", "isPartOf",
}

// ExportPage packs one page of the collection in dir, with what it loaded, as a WACZ. Like
// that of [ExportAll], it is a copy for replay. Its time does not depend on the collection's size.
func ExportPage(ctx context.Context, dir, pageID, file string) error {
	return export(ctx, file, func(source *wacz.Source) (*Reader, error) {
		source.NormalizeAll = true
		collection, err := index.OpenReadOnly(dir)
		if err != nil {
			return nil, err
		}
		if collection == nil {
			return nil, fmt.Errorf("%s has no index: run `copal check --reindex`", dir)
		}
		r := &Reader{}
		x, err := r.addTempIndex(dir)
		if err != nil {
			return nil, errors.Join(err, collection.Close(), r.Close())
		}
		x.Sources = append(x.Sources, collection)
		if err := copyPageRows(ctx, x, collection, pageID); err != nil {
			return nil, errors.Join(err, r.Close())
		}
		return r, nil
	})
}

func copyPageRows(ctx context.Context, to, from *index.Index, id string) error {
	p, err := pageByID(from, id)
	if err != nil {
		return err
	}
	if p == nil {
		return fmt.Errorf("there is no page %.100q", id)
	}
	urls := slices.AppendSeq([]string{warc.PagePrefix + p.URL, "urn:text:" + p.URL}, maps.Keys(p.Resources))
	for _, gap := range p.gaps() { // which another page may have filled
		if _, listed := p.Resources[gap.URL]; !listed {
			urls = append(urls, gap.URL)
		}
	}
	rows, err := from.RowsOfPage(ctx, id, p.Time, urls)
	if err != nil {
		return err
	}
	if p.Outcome.LacksPage() { // another version must not pass for it
		rows = slices.DeleteFunc(rows, func(r index.Row) bool { return r.PageID != id && !r.IsBroken() && r.URL == p.URL })
	}
	return to.Add(ctx, rows, nil)
}

// A sourceReader returns a reader with one temporary index, and may set more of the source.
type sourceReader func(*wacz.Source) (*Reader, error)

// export writes a WACZ.
func export(ctx context.Context, file string, read sourceReader) error {
	return exportFile(file, read, func(w io.Writer, source *wacz.Source) error { return wacz.Export(ctx, w, source) })
}

func exportFile(file string, read sourceReader, write func(io.Writer, *wacz.Source) error) error {
	var damage error
	err := atomicfile.Write(file, func(w io.Writer) (err error) {
		damage, err = withSource(read, func(source *wacz.Source) error { return write(w, source) })
		return err
	})
	return cmp.Or(err, damage)
}

// withSource returns, as damage, an ErrDamaged if use had to do without some records.
func withSource(read sourceReader, use func(*wacz.Source) error) (damage, err error) {
	var count int
	var first string
	source := &wacz.Source{InfoFields: DescriptiveFields}
	source.OnDamage = func(file string, damage error) {
		if count == 0 {
			first = file + ": " + damage.Error()
		}
		count++
	}
	r, err := read(source)
	if err != nil {
		return nil, err
	}
	source.Index, source.Open, source.Pages, source.TempDir = r.indexes[0], r.open, r.replayablePages, r.tempDir.Path
	source.Rejects = r.rejects
	err = use(source)
	if count > 0 {
		damage = fmt.Errorf("%w (`copal check` lists the faults; here %d, the first in %s)", ErrDamaged, count, first)
	}
	return damage, errors.Join(err, r.Close())
}

// replayablePages yields the pages for a WACZ's page list. It goes on after one that cannot be read.
func (r *Reader) replayablePages(yield func(wacz.ListedPage, error) bool) {
	for p, err := range r.Pages() {
		var listed wacz.ListedPage
		if err == nil {
			if p.Outcome != "" && !p.Outcome.HasPage() && (p.Status == 0 || p.Replaced) { // there is nothing to replay
				continue
			}
			listed = wacz.ListedPage{
				ID: p.ID, URL: p.URL, Time: p.Time.UTC().Format(warc.DateLayout), Title: cmp.Or(p.Title, p.URL),
				Status: p.Status, MIME: p.MIME, Seed: p.Seed, Form: (*wacz.FormRequest)(p.Form),
			}
			for _, link := range p.FormLinks {
				listed.FormLinks = append(listed.FormLinks, wacz.FormRequest(link))
			}
		}
		if !yield(listed, err) {
			return
		}
	}
}
