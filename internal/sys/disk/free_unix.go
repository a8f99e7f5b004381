//go:build unix

package disk

import "syscall"

// Free returns how many more bytes may be written to the disk that holds dir.
func Free(dir string) (int64, error) {
	var fs syscall.Statfs_t
	err := syscall.Statfs(dir, &fs)
	return int64(uint64(fs.Bavail) * uint64(fs.Bsize)), err //nolint:unconvert // the types differ by system
}
