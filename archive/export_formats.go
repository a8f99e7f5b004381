package archive

import (
	"context"
	"crypto/ecdsa"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/copal-archive/copal/archive/internal/cdx"
	"github.com/copal-archive/copal/archive/internal/index"
	"github.com/copal-archive/copal/archive/internal/signature"
	"github.com/copal-archive/copal/archive/internal/wacz"
	"github.com/copal-archive/copal/internal/sys/atomicfile"
)

// A Format is what a collection can be exported as.
type Format string

// The formats.
const (
	WACZ Format = "wacz"
	CDXJ Format = "cdxj" // an index of its WARC files, for pywb and OutbackCDX
	CDX  Format = "cdx"  // the same, in eleven fields
	WARC Format = "warc" // all its records in one gzipped file, those of the first release restated for pywb
	Bag  Format = "bag"  // a BagIt directory
)

// ExportOptions are the settings of ExportAs. The zero value writes an unsigned WACZ.
type ExportOptions struct {
	Format Format
	Key    *ecdsa.PrivateKey // that signs a WACZ; ReplayWeb.page can verify only the curve P-384
}

// ReadSigningKey reads an ECDSA private key from a PEM file.
func ReadSigningKey(path string) (*ecdsa.PrivateKey, error) { return signature.ReadKey(path) }

// ExportAs is [Export] in any format.
func ExportAs(ctx context.Context, dir, path string, opts ExportOptions) error {
	if err := exportAs(ctx, dir, path, opts); err != nil {
		return fmt.Errorf("exporting %s: %w", dir, err)
	}
	return nil
}

func exportAs(ctx context.Context, dir, path string, opts ExportOptions) error {
	if _, err := index.ListFiles(dir); err != nil {
		return err
	}
	read := func(source *wacz.Source) (r *Reader, err error) {
		source.Key = opts.Key
		r, source.Files, err = readFiles(ctx, dir, source.OnDamage)
		return r, err
	}
	switch opts.Format {
	case "", WACZ:
		return export(ctx, path, read)
	case WARC:
		return exportFile(path, read, func(w io.Writer, source *wacz.Source) error { return wacz.ExportWARC(ctx, w, source) })
	case CDXJ:
		return exportFile(path, read, func(w io.Writer, source *wacz.Source) error { return wacz.ExportIndex(ctx, w, source, cdx.WaybackLine) })
	case CDX:
		return exportFile(path, read, func(w io.Writer, source *wacz.Source) error {
			if _, err := io.WriteString(w, cdx.Legend+"\n"); err != nil {
				return err
			}
			return wacz.ExportIndex(ctx, w, source, cdx.PlainLine)
		})
	case Bag:
		return exportBag(ctx, filepath.Clean(path), read)
	}
	return fmt.Errorf("there is no format %q", opts.Format)
}

func exportBag(ctx context.Context, dir string, read sourceReader) error {
	if entries, err := os.ReadDir(dir); len(entries) > 0 || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s is in the way: name a new or empty directory for the bag", dir)
	}
	part := dir + ".copal-part"
	if err := os.RemoveAll(part); err != nil { // a killed export has left it
		return err
	}
	defer func() { _ = os.RemoveAll(part) }()
	damage, err := withSource(read, func(source *wacz.Source) error { return wacz.ExportBag(ctx, part, source) })
	if err != nil {
		return err
	}
	_ = os.Remove(dir) // it is empty, or is not there
	return errors.Join(atomicfile.Rename(part, dir), damage)
}
