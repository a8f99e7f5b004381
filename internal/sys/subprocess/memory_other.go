//go:build !linux

package subprocess

// Memory returns 0: only Linux is asked how much memory a program holds.
func (p *Process) Memory() int64 { return 0 }
