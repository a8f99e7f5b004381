// Package disk tells when a disk is about to be full.
package disk

import (
	"fmt"

	"github.com/dustin/go-humanize"
)

// Shortage returns an error if the disk that holds dir has less than least bytes free.
// A disk that does not report its free space is assumed to have enough.
func Shortage(dir string, least int64) error {
	if room, err := Free(dir); err == nil && room < least {
		return fmt.Errorf("the disk of %s has less than %s free: make room, or lower --min-free", dir, humanize.Bytes(uint64(least)))
	}
	return nil
}
