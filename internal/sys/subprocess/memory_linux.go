package subprocess

import (
	"fmt"
	"os"
	"strconv"
	"syscall"
)

// Memory returns the bytes of private memory that the program and its descendants hold.
func (p *Process) Memory() int64 {
	entries, _ := os.ReadDir("/proc") // without /proc, nothing is known
	var pages int64
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		if id, err := syscall.Getpgid(pid); err != nil || id != p.group.id {
			continue
		}
		statm, _ := os.ReadFile("/proc/" + entry.Name() + "/statm")
		var size, resident, shared int64
		if _, err := fmt.Sscan(string(statm), &size, &resident, &shared); err == nil {
			pages += resident - shared
		}
	}
	return pages * int64(os.Getpagesize())
}
