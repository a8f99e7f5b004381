// Package atomicfile writes files that a kill or a power cut leaves either complete or unchanged.
package atomicfile

import (
	"bufio"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
)

// Write makes a file that appears at path once it is complete.
func Write(path string, write func(io.Writer) error) error {
	return Replace(path, func(file *os.File) error {
		out := bufio.NewWriterSize(file, 64<<10)
		if err := write(out); err != nil {
			return err
		}
		return out.Flush()
	})
}

// WriteBytes is Write for content in memory.
func WriteBytes(path string, content []byte, mode os.FileMode) error {
	return replace(path, mode, func(file *os.File) error {
		_, err := file.Write(content)
		return err
	})
}

// Replace is Write for a caller that needs the file itself.
func Replace(path string, fill func(*os.File) error) error { return replace(path, 0o666, fill) }

func replace(path string, mode os.FileMode, fill func(*os.File) error) error {
	removeStaleParts(path)
	part, unlock, err := reservePart(path)
	if err != nil {
		return err
	}
	defer unlock()
	file, err := os.OpenFile(part, os.O_RDWR|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if err = fill(file); err == nil {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err == nil {
		err = Rename(part, path)
	}
	if err != nil {
		_ = os.Remove(part)
	}
	return err
}

// Rename renames a file, and syncs the directory so that the new name survives a power cut.
func Rename(from, to string) error {
	if err := os.Rename(from, to); err != nil {
		return err
	}
	return SyncDir(filepath.Dir(to))
}

// SyncDir writes a directory's entries to disk.
func SyncDir(path string) error {
	if runtime.GOOS == "windows" { // which cannot, and need not
		return nil
	}
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
