package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/singleflight"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/server/endpoint"
	"github.com/copal-archive/copal/internal/server/search"
)

const maxCachedFiles = 32

// A WACZCache holds the WACZ files that were exported lately. A file's key changes when its collection does.
type WACZCache struct {
	dir   string
	index *search.Index
	log   *slog.Logger

	ctx       context.Context // of exports, which several requests may wait for; ends at Close
	stop      context.CancelFunc
	paths     *lru.Cache[string, string] // by key
	exporting singleflight.Group
}

// OpenWACZCache empties dir, and returns a cache in it. The caller must Close it.
func OpenWACZCache(ctx context.Context, dir string, index *search.Index, log *slog.Logger) (*WACZCache, error) {
	if err := os.RemoveAll(dir); err != nil {
		return nil, err
	}
	paths, err := lru.NewWithEvict(maxCachedFiles, func(_, file string) { _ = os.RemoveAll(filepath.Dir(file)) })
	if err != nil {
		return nil, err
	}
	c := &WACZCache{dir: dir, index: index, log: log, paths: paths}
	c.ctx, c.stop = context.WithCancel(context.WithoutCancel(ctx))
	return c, nil
}

// Close cancels the exports that are running.
func (c *WACZCache) Close() { c.stop() }

// Download returns a complete collection as a WACZ.
func (c *WACZCache) Download(ctx context.Context, in endpoint.Ref) (*endpoint.File, error) {
	key, err := c.ensure(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	file := c.pathOf(key)
	return &endpoint.File{Type: "application/wacz", Path: file, Name: filepath.Base(file)}, nil
}

// Forget deletes the files of a job.
func (c *WACZCache) Forget(id string) {
	for _, key := range c.paths.Keys() {
		if strings.HasPrefix(key, id+"-") {
			c.paths.Remove(key)
		}
	}
}

// pathOf returns "" if the file is not in the cache.
func (c *WACZCache) pathOf(key string) string {
	file, _ := c.paths.Get(key)
	return file
}

// ensure returns the key of a WACZ of a collection. It exports the file if needed.
func (c *WACZCache) ensure(ctx context.Context, id string) (key string, err error) {
	collection, err := c.index.Collection(ctx, endpoint.Ref{ID: id})
	if err != nil {
		return "", err
	}
	if collection.IsNamed {
		return "", endpoint.NotFound("job")
	}
	if collection.Captures == 0 {
		return "", endpoint.Errorf(http.StatusConflict, "The collection has no pages yet. Try again when it has.")
	}
	position, err := c.index.Position(ctx, id)
	if err != nil {
		return "", err
	}
	key = fmt.Sprint(id, "-", position)
	_, err, _ = c.exporting.Do(key, func() (any, error) {
		if c.pathOf(key) != "" {
			return nil, nil
		}
		file := filepath.Join(c.dir, key, fileName(collection))
		if err := c.export(id, file); err != nil {
			return nil, err
		}
		c.paths.Add(key, file)
		return nil, nil
	})
	return key, err
}

func (c *WACZCache) export(id, file string) error {
	err := os.MkdirAll(filepath.Dir(file), 0o700)
	if err != nil {
		return err
	}
	err = archive.Export(c.ctx, c.index.CollectionDir(id), file)
	if errors.Is(err, archive.ErrDamaged) {
		c.log.Warn("a WACZ lacks some records", "job", id, "error", err)
		return nil
	}
	return err
}

var unsafeInName = regexp.MustCompile(`https?://|[^A-Za-z0-9.]+`)

func fileName(collection *search.Collection) string {
	const maxLength = 60
	name := strings.Trim(unsafeInName.ReplaceAllString(collection.Name, "-"), "-.")
	return cmp.Or(name[:min(len(name), maxLength)], collection.ID) + ".wacz"
}
