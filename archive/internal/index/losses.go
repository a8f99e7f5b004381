package index

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/copal-archive/copal/archive/internal/warc"
)

// ErrLost means that a record's file is gone, or that its bytes there are.
var ErrLost = errors.New("the record is lost or damaged: `copal check` says more")

// gone is the size of a file that is not there.
const gone = -1

// A Loss is a file that is not as it was written. The index keeps the rows of its lost records, to say what they cost.
type Loss struct {
	KnownFile
	Ranges  []Range
	Problem string
}

// IsAccepted reports whether no more is lost than has been accepted.
func (l Loss) IsAccepted() bool {
	return len(l.Accepted) > 0 && !slices.ContainsFunc(l.Ranges, func(r Range) bool { return !slices.Contains(l.Accepted, r) })
}

// findings are an audit's. They do not change.
type findings struct {
	losses   map[string]Loss
	verified map[string]bool // the files that were read
	sizes    map[string]int64
}

func newFindings() *findings {
	return &findings{losses: map[string]Loss{}, verified: map[string]bool{}, sizes: map[string]int64{}}
}

func (f *findings) add(known KnownFile, size int64) {
	f.sizes[known.Name] = known.Size
	loss := Loss{KnownFile: known, Ranges: known.Damaged}
	switch {
	case size == gone:
		loss.Problem, loss.Ranges = "the file is gone", []Range{{0, known.Size}}
	case size < known.Size:
		loss.Problem = fmt.Sprintf("the file is cut short, to %d of its %d bytes", size, known.Size)
		loss.Ranges = append(slices.Clone(known.Damaged), Range{size, known.Size})
	case len(known.Damaged) > 0:
		loss.Problem = fmt.Sprintf("the file is damaged, first at byte %d", known.Damaged[0].Start)
	case known.Altered:
		loss.Problem, loss.Ranges = "the file does not have the digest that it was written with, though its records are whole", []Range{{}}
	default:
		return
	}
	f.losses[known.Name] = loss
}

// Losses returns what the last Audit has found, by name.
func (x *Index) Losses() []Loss {
	found := x.findings.Load()
	if found == nil {
		return nil
	}
	return slices.SortedFunc(maps.Values(found.losses), func(a, b Loss) int { return strings.Compare(a.Name, b.Name) })
}

// IsLost reports whether the last Audit has found e's bytes to be gone or damaged.
func (x *Index) IsLost(e Entry) bool {
	found := x.findings.Load()
	return found != nil && slices.ContainsFunc(found.losses[e.File].Ranges, func(r Range) bool {
		return r.Start < e.Offset+e.Length && e.Offset < r.End
	})
}

// LostRows yields the rows of the lost records. An error is the last thing yielded.
func (x *Index) LostRows(ctx context.Context) iter.Seq2[*Row, error] {
	return func(yield func(*Row, error) bool) {
		for _, loss := range x.Losses() {
			for r, err := range x.Rows(ctx, "WHERE file = ?", loss.Name) {
				if (err != nil || x.IsLost(r.Entry)) && !yield(r, err) {
					return
				}
			}
		}
	}
}

// VerifyRecords has each record read whole before it is first used, unless the last Audit read its file, or came before it.
// That holds for the sources too. A record in a remote store is taken on trust.
func (x *Index) VerifyRecords() {
	x.verifies.Store(true)
	for _, source := range x.Sources {
		source.verifies.Store(true)
	}
}

// isIntact is false only on evidence: trouble in reading is left to whoever opens the record.
func (x *Index) isIntact(e Entry) bool {
	if x.IsLost(e) {
		return false
	}
	found := x.findings.Load()
	if !x.verifies.Load() || found == nil || found.verified[e.File] || e.Offset >= found.sizes[e.File] {
		return true
	}
	place := recordPlace{e.File, e.Offset}
	if intact, known := x.intact.Get(place); known {
		return intact
	}
	intact := x.Locator.modified(e.File).IsZero() || !warc.IsDamage(x.readWhole(e))
	x.intact.Add(place, intact)
	return intact
}

type recordPlace struct {
	file   string
	offset int64
}

func (x *Index) readWhole(e Entry) error {
	return x.Locator.Use(StoredFile{Name: e.File, Size: e.Offset + e.Length}, func(content *io.SectionReader) error {
		record, release, err := warc.At(content, e.Offset)
		if err != nil {
			return err
		}
		defer release()
		return record.End()
	})
}

// ForgetAllButLost empties the index, but for the rows of lost records.
func (x *Index) ForgetAllButLost(ctx context.Context) error {
	var lost []Row
	for r, err := range x.LostRows(ctx) {
		if err != nil {
			return err
		}
		lost = append(lost, *r)
	}
	return WrapError(InTransaction(ctx, x.DB, func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, "DELETE FROM archive_records; DELETE FROM archive_files"); err != nil {
			return err
		}
		insert := x.Inserter(ctx, tx)
		for _, r := range lost {
			if err := r.Insert(insert); err != nil {
				return err
			}
		}
		return nil
	}))
}

// MarkLostAsIndexed keeps a file that is restored from being indexed a second time, if its lost rows were kept.
func (x *Index) MarkLostAsIndexed(ctx context.Context) error {
	marks := map[string]int64{}
	for r, err := range x.LostRows(ctx) {
		if err != nil {
			return err
		}
		marks[r.File] = x.findings.Load().sizes[r.File]
	}
	return x.Add(ctx, nil, marks)
}
