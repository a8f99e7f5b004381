package store

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/copal-archive/copal/internal/sys/atomicfile"
)

// A directory is never made here: where it is missing, the disk is not shared.
type directory string

func (d directory) path(name string) string { return filepath.Join(string(d), filepath.Base(name)) }

func (d directory) Put(ctx context.Context, name string, content *io.SectionReader) error {
	return atomicfile.Replace(d.path(name), func(file *os.File) error {
		sent, kept := sha256.New(), sha256.New()
		if _, err := io.Copy(io.MultiWriter(file, sent), content); err != nil {
			return err
		}
		if err := errors.Join(file.Sync(), ctx.Err()); err != nil {
			return err
		}
		if _, err := io.Copy(kept, io.NewSectionReader(file, 0, content.Size()+1)); err != nil {
			return err
		}
		if string(sent.Sum(nil)) != string(kept.Sum(nil)) {
			return fmt.Errorf("%s reads back otherwise than it was written", file.Name())
		}
		return nil
	})
}

func (d directory) Open(name string) (File, error) { return os.Open(d.path(name)) }

func (d directory) Size(_ context.Context, name string) (int64, error) {
	info, err := os.Stat(d.path(name))
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}

func (d directory) List(context.Context) (map[string]int64, error) {
	entries, err := os.ReadDir(string(d))
	sizes := map[string]int64{}
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil { // or it was another writer's, and has been renamed
			sizes[entry.Name()] = info.Size()
		}
	}
	return sizes, err
}
