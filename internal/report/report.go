// Package report writes a collection's report: one self-contained page that says
// how each capture ended, the worst first, and its statistics as JSON and CSV.
package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/sys/atomicfile"
)

// FileName is the report's name within a collection.
const FileName = "report.html"

// An Overview is what a report says first.
type Overview struct {
	Summary
	LeftOut []*Row // what was not captured on purpose
	Damage  archive.Damage
}

// Write writes the report of the collection in dir. An older report stays until the new one is complete.
func Write(ctx context.Context, dir string) (Overview, error) { return WriteNamed(ctx, dir, "") }

// WriteNamed is Write for a collection that has another name than its directory's.
func WriteNamed(ctx context.Context, dir, name string) (Overview, error) {
	summary, err := write(ctx, dir, name)
	if err != nil {
		return Overview{}, fmt.Errorf("writing the report of %s: %w", dir, err)
	}
	return summary, nil
}

func write(ctx context.Context, dir, name string) (_ Overview, err error) {
	if dir, err = filepath.Abs(dir); err != nil { // so that "." has a name
		return Overview{}, err
	}
	collection, err := archive.Read(dir)
	if err != nil {
		return Overview{}, err
	}
	defer func() { err = errors.Join(err, collection.Close()) }()

	damage, err := collection.Audit(ctx)
	if err != nil {
		return Overview{}, err
	}
	stats := newStatistics(dir)
	fetched := newStatistics(dir) // separate, so that records and pages can be read at the same time
	var reading errgroup.Group
	reading.Go(func() error { return fetched.addRecords(ctx, collection) })
	pages, err := selectPages(ctx, collection, stats.addPage)
	if err := reading.Wait(); err != nil {
		return Overview{}, err
	}
	if err != nil {
		return Overview{}, err
	}
	stats.merge(fetched)
	tables, err := stats.writeTables(ctx)
	if err != nil {
		return Overview{}, err
	}
	overview := Overview{pages.summary(), tableWithKey(tables, leftOutKey).First, damage}
	return overview, atomicfile.Write(filepath.Join(dir, FileName), func(w io.Writer) error {
		return render(w, contents{cmp.Or(name, filepath.Base(dir)), name != "", pages, stats, tables, damage}, records{collection}.thumbnail)
	})
}

func selectPages(ctx context.Context, collection *archive.Reader, each func(*archive.Page)) (*selection, error) {
	pages := newSelection()
	for page, err := range collection.Pages() {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if errors.Is(err, archive.ErrStore) {
			return nil, err
		}
		if err != nil {
			pages.addUnreadable(err)
		} else {
			pages.add(page)
			each(page)
		}
	}
	pages.sort()
	for _, section := range pages.Sections {
		for _, c := range section.Cards {
			if err := (records{collection}).numberVersion(c); err != nil {
				return nil, err
			}
		}
	}
	return pages, nil
}
