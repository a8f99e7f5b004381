package archive

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/copal-archive/copal/archive/internal/index"
)

// A DamagedFile is a WARC file of a collection that is not as it was written.
type DamagedFile struct {
	Name    string `json:"name"`
	Problem string `json:"problem"`
}

// Damage is what an audit has found, besides the losses that have been accepted.
type Damage struct {
	Files []DamagedFile `json:"files"`
	Pages []string      `json:"pages"` // the URLs of those that lack something for it, and have not been captured again
}

// Audit compares the collections' files with their manifests: every size, and the digests of the last 256 MiB that were
// written. From then on, the Reader checks each record of the other files before it first opens it.
func (r *Reader) Audit(ctx context.Context) (Damage, error) {
	for _, x := range r.collections() {
		if _, err := x.Audit(ctx, index.QuickAudit); err != nil {
			return Damage{}, fmt.Errorf("comparing the collection's files with %s: %w", index.ManifestFile, err)
		}
		x.VerifyRecords()
	}
	r.lost.Store(nil)
	return r.Damage()
}

// Damage is like Audit, but reads no file: it goes by their sizes, and by what the collection's writers have found.
func (r *Reader) Damage() (damage Damage, err error) {
	for _, x := range r.collections() {
		for _, loss := range x.Losses() {
			if !loss.IsAccepted() {
				damage.Files = append(damage.Files, DamagedFile{loss.Name, loss.Problem})
			}
		}
	}
	if len(damage.Files) == 0 {
		return damage, nil
	}
	for page, err := range r.Pages() {
		if errors.Is(err, ErrStore) {
			return damage, err
		}
		if err == nil && page.HasLostRecords() && !page.Replaced {
			damage.Pages = append(damage.Pages, page.URL)
		}
	}
	slices.Sort(damage.Pages)
	damage.Pages = slices.Compact(damage.Pages)
	return damage, nil
}

func (r *Reader) collections() []*index.Index {
	return slices.DeleteFunc(slices.Clone(r.indexes), func(x *index.Index) bool { return x.Segments != nil })
}

// AuditCollection is [Reader.Audit] of the collection in dir.
func AuditCollection(ctx context.Context, dir string) (Damage, error) {
	r, err := Read(dir)
	if err != nil {
		return Damage{}, err
	}
	damage, err := r.Audit(ctx)
	return damage, errors.Join(err, r.Close())
}

// HasDamage reports whether Open has found a loss that has not been accepted.
func (c *Collection) HasDamage() bool {
	return slices.ContainsFunc(c.index.Losses(), func(loss index.Loss) bool { return !loss.IsAccepted() })
}

// AcceptLosses notes in the manifest that what Open has found to be lost is no longer to count as a fault.
// The pages that it cost keep their verdicts.
func (c *Collection) AcceptLosses() error {
	var accepted []index.KnownFile
	for _, loss := range c.index.Losses() {
		if !loss.IsAccepted() {
			loss.Accepted = loss.Ranges
			accepted = append(accepted, loss.KnownFile)
		}
	}
	return index.AppendToManifest(c.dir, accepted...)
}

// audit also adds to the manifest the files that it lacks, and the damage that was found.
func (c *Collection) audit(ctx context.Context, budget int64) error {
	news, err := c.index.Audit(ctx, budget)
	if err != nil {
		return err
	}
	c.index.VerifyRecords()
	return index.AppendToManifest(c.dir, news...)
}
