package index

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/copal-archive/copal/archive/internal/warc"
	"github.com/copal-archive/copal/internal/storage/store"
)

// How many bytes an audit reads to compare digests.
const (
	SizesOnly   = 0
	QuickAudit  = 256 << 20
	EveryDigest = math.MaxInt64
)

// Audit compares the files with what the collection knows of them, and keeps the result for Losses. It compares every size,
// and the digests of as many bytes as budget allows, the last written first. It returns the lines that the manifest should gain.
func (x *Index) Audit(ctx context.Context, budget int64) (news []KnownFile, err error) {
	if x.Locator.Dir == "" {
		return nil, nil
	}
	// What is known comes first: all that it names is there, though a writer goes on.
	listed, err := ReadManifest(x.Locator.Dir)
	if err != nil {
		return nil, err
	}
	marks, err := x.Watermarks(ctx)
	if err != nil {
		return nil, err
	}
	files, isWholeList, err := x.filesToAudit(ctx, budget)
	if err != nil {
		return nil, err
	}
	found := newFindings()
	for _, f := range files {
		known, isListed := listed[f.Name]
		if !isListed {
			known = KnownFile{Name: f.Name, Size: max(f.Size, marks[f.Name])}
		}
		isNews := !isListed
		if x.isDue(f, known, budget) {
			budget -= f.Size
			if known, isNews, err = x.verify(ctx, f, known); err != nil {
				return nil, err
			}
			found.verified[f.Name] = true
		}
		if isNews && !f.Unfinished {
			news = append(news, known)
		}
		found.add(known, f.Size)
		delete(listed, f.Name)
		delete(marks, f.Name)
	}
	for name, mark := range marks {
		if _, isListed := listed[name]; !isListed && mark > 0 && isWholeList {
			listed[name] = KnownFile{Name: name, Size: mark}
			news = append(news, listed[name])
		}
	}
	for _, known := range listed {
		if isWholeList {
			found.add(known, gone)
		} else {
			found.add(known, known.Size)
		}
	}
	x.findings.Store(found)
	return news, nil
}

// An auditedFile has no time if it is in a store.
type auditedFile struct {
	StoredFile
	modified time.Time
}

// filesToAudit leaves a store alone if only sizes are wanted, since every reader asks for those.
func (x *Index) filesToAudit(ctx context.Context, budget int64) (files []auditedFile, isWholeList bool, err error) {
	var stored []StoredFile
	if isWholeList = budget > SizesOnly || x.Locator.Backend == nil; isWholeList {
		stored, err = x.Locator.List(ctx)
	}
	for _, f := range stored {
		files = append(files, auditedFile{StoredFile: f})
		if budget > SizesOnly {
			files[len(files)-1].modified = x.Locator.modified(f.Name)
		}
	}
	slices.SortStableFunc(files, func(a, b auditedFile) int { return b.modified.Compare(a.modified) })
	return files, isWholeList, err
}

func (x *Index) isDue(f auditedFile, known KnownFile, budget int64) bool {
	isUnchangedSinceDamage := !known.Modified.IsZero() && known.Modified.Equal(f.modified)
	switch {
	case f.Unfinished, budget == SizesOnly:
		return false
	case budget > EveryDigest/2:
		return true
	case f.modified.IsZero(), isUnchangedSinceDamage:
		return false
	}
	return f.Size <= budget || !known.Modified.IsZero() // it may have been restored
}

// verify reads a file. Only if it lacks its digest, or has none yet, are its records read.
func (x *Index) verify(ctx context.Context, f auditedFile, before KnownFile) (now KnownFile, isNews bool, err error) {
	now = KnownFile{Name: f.Name, Size: before.Size, SHA256: before.SHA256}
	err = x.Locator.Use(f.StoredFile, func(content *io.SectionReader) error {
		digest := sha256.New()
		if _, err := io.Copy(digest, warc.Cancellable(ctx, content)); err != nil {
			return err
		}
		sum := hex.EncodeToString(digest.Sum(nil))
		if sum == before.SHA256 {
			return nil
		}
		if now.Damaged, err = damagedRanges(warc.Cancellable(ctx, content)); err != nil {
			return err
		}
		if now.SHA256 == "" && len(now.Damaged) == 0 && f.Size >= now.Size {
			now.SHA256, now.Size = sum, f.Size
			return nil
		}
		now.Altered, now.Modified, now.Accepted = true, f.modified, before.Accepted
		return nil
	})
	isSame := now.SHA256 == before.SHA256 && now.Altered == before.Altered && now.Modified.Equal(before.Modified) &&
		slices.Equal(now.Damaged, before.Damaged)
	return now, !isSame, err
}

// damagedRanges returns what lies between a file's complete records.
func damagedRanges(content *io.SectionReader) (damaged []Range, _ error) {
	var end int64
	for record, err := range warc.Records(content, 0) {
		if err == nil {
			err = record.End()
		}
		if warc.IsDamage(err) {
			continue
		} else if err != nil {
			return nil, err
		}
		if record.Offset > end {
			damaged = append(damaged, Range{end, record.Offset})
		}
		end = max(end, record.Offset+record.Length)
	}
	if end < content.Size() {
		damaged = append(damaged, Range{end, content.Size()})
	}
	return damaged, nil
}

// modified returns the zero time for a file that is on no disk of this machine.
func (l *FileLocator) modified(name string) time.Time {
	info, err := tryBothNames(l.Dir, name, os.Stat)
	if err != nil && l.hasLocalStore() {
		info, err = os.Stat(filepath.Join(l.Store, filepath.Base(name)))
	}
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

func (l *FileLocator) hasLocalStore() bool { return l.Backend != nil && store.IsDir(l.Store) }
