package store

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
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
		if err := file.Sync(); err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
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

func (d directory) Open(name string) (File, error) {
	file, err := os.Open(d.path(name))
	if err != nil {
		return nil, d.classify(err)
	}
	return file, nil
}

// classify reports an outage, unless the directory is there and only the file is missing.
func (d directory) classify(err error) error {
	if _, dirErr := os.Stat(string(d)); dirErr == nil && errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return outage(err)
}

// outage keeps only the message of err, so that a missing directory is not taken for a missing file.
func outage(err error) error {
	return unavailableError{errors.New(err.Error())}
}

func (d directory) Size(_ context.Context, name string) (int64, error) {
	info, err := os.Stat(d.path(name))
	if err != nil {
		return 0, d.classify(err)
	}
	return info.Size(), nil
}

func (d directory) List(context.Context) (map[string]int64, error) {
	entries, err := os.ReadDir(string(d))
	if err != nil {
		return nil, outage(err)
	}
	sizes := map[string]int64{}
	for _, entry := range entries {
		info, err := entry.Info()
		if errors.Is(err, fs.ErrNotExist) { // it was another writer's, and has been renamed
			continue
		}
		if err != nil {
			return nil, outage(err)
		}
		sizes[entry.Name()] = info.Size()
	}
	return sizes, nil
}

func (d directory) Remove(_ context.Context, name string) error {
	return os.Remove(filepath.Join(string(d), name))
}
