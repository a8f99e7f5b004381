package desk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/singleflight"

	"github.com/copal-archive/copal/archive"
)

const (
	keptPacks = 32
	// A larger collection is replayed a page at a time, since the viewer needs a WACZ and that takes a while to make.
	wholeReplayBytes = 200e6
	wholeReplayPages = 10_000
)

// packs holds the WACZ files that were made lately. Each is named for the state of its collection.
type packs struct {
	dir    string
	made   *lru.Cache[string, string] // paths, by key
	making singleflight.Group
}

func (p *packs) open(dir string) (err error) {
	p.dir = dir
	p.made, err = lru.NewWithEvict(keptPacks, func(_, path string) { _ = os.RemoveAll(filepath.Dir(path)) })
	return errors.Join(err, os.RemoveAll(dir))
}

var unsafeInName = regexp.MustCompile(`https?://|[^A-Za-z0-9.]+`)

// pack returns the key of a WACZ of a collection or, if page is set, of just that.
func (d *Desk) pack(ctx context.Context, id string, page *Page) (key string, err error) {
	c, err := d.Collection(ctx, Ref{id})
	if err != nil {
		return "", err
	} else if c.Pages == 0 {
		return "", Problemf(http.StatusConflict, "The collection has no pages yet. Try again when it has.")
	}
	var mark int64
	if err := d.db.QueryRowContext(ctx, "SELECT mark FROM marks WHERE job = ?", id).Scan(&mark); err != nil {
		return "", err
	}
	if key = fmt.Sprint(id, "-", mark); page != nil {
		key = fmt.Sprint(key, "-", page.ID)
	}
	name := strings.Trim(unsafeInName.ReplaceAllString(c.Name, "-"), "-.")
	path := filepath.Join(d.packs.dir, key, cmp.Or(name[:min(len(name), 60)], id)+".wacz")
	_, err, _ = d.packs.making.Do(key, func() (_ any, err error) {
		if d.Packed(key) != "" {
			return nil, nil
		}
		if err = os.MkdirAll(filepath.Dir(path), 0o700); err == nil && page != nil {
			err = archive.ExportPage(d.alive, d.dirOf(id), page.recordID, path)
		} else if err == nil {
			err = archive.Export(d.alive, d.dirOf(id), path)
		}
		if errors.Is(err, archive.ErrDamaged) {
			d.Log.Warn("a WACZ lacks some records", "job", id, "error", err)
		} else if err != nil {
			return nil, err
		}
		d.packs.made.Add(key, path)
		return nil, nil
	})
	return key, err
}

// Packed returns the path of the WACZ that has this key, or "" if it is there no more.
func (d *Desk) Packed(key string) string {
	path, _ := d.packs.made.Get(key)
	return path
}

// WACZ returns a whole collection.
func (d *Desk) WACZ(ctx context.Context, in Ref) (*File, error) {
	key, err := d.pack(ctx, in.ID, nil)
	return &File{Type: "application/wacz", Path: d.Packed(key), Name: filepath.Base(d.Packed(key))}, err
}

// PackForReplay returns a page, and the key of a WACZ that has it.
func (d *Desk) PackForReplay(ctx context.Context, in Ref) (p *Page, key string, err error) {
	if p, err = d.page(ctx, in.ID); err != nil {
		return nil, "", err
	}
	j, err := d.Job(ctx, Ref{p.Collection})
	if err != nil {
		return nil, "", err
	}
	var only *Page
	if j.Progress.Bytes > wholeReplayBytes || j.Progress.Done > wholeReplayPages {
		only = p
	}
	key, err = d.pack(ctx, j.ID, only)
	return p, key, err
}
