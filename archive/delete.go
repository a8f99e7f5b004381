package archive

import (
	"context"
	"os"

	"github.com/copal-archive/copal/archive/internal/index"
)

// Sources returns the directories of the collections that revisits in the one in dir may refer to.
func Sources(dir string) ([]string, error) {
	locator, err := index.OpenLocator(dir)
	if err != nil {
		return nil, err
	}
	return locator.SourceDirs(), nil
}

// Delete removes the collection in dir, with the files that it has in a store. If it fails, it can be called again.
// It does not know of other collections that have this one among their Sources.
func Delete(ctx context.Context, dir string) error {
	if index.HasWriter(dir) {
		return ErrLocked
	}
	locator, err := index.OpenLocator(dir)
	if err != nil {
		return err
	}
	if err := locator.EmptyStore(ctx); err != nil {
		return err
	}
	return os.RemoveAll(dir)
}
