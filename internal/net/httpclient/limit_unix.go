//go:build unix

package httpclient

import "syscall"

func descriptorLimit() uint64 {
	limit := syscall.Rlimit{Cur: 256} // the least that systems give
	_ = syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit)
	return limit.Cur
}
