//go:build unix

package subprocess

import (
	"fmt"
	"os/exec"
	"sync"
	"syscall"
)

// A group is a process group led by a shell that waits on a pipe from Copal.
// The kernel closes the pipe when Copal ends, even by SIGKILL, and the shell
// then kills the group. Unlike a parent-death signal, this reaches
// grandchildren and works on macOS.
type group struct {
	id  int
	end func()
}

func startInGroup(cmd *exec.Cmd) (*group, error) {
	// A stopped member makes the kernel send SIGHUP to the orphaned group; the shell must survive it.
	reaper := exec.Command("/bin/sh", "-c", "trap '' HUP INT TERM; read _; kill -KILL 0")
	reaper.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if _, err := reaper.StdinPipe(); err != nil {
		return nil, err
	}
	if err := reaper.Start(); err != nil {
		return nil, fmt.Errorf("starting /bin/sh: %w", err)
	}
	g := &group{id: reaper.Process.Pid}
	g.end = sync.OnceFunc(func() {
		_ = syscall.Kill(-g.id, syscall.SIGKILL) // the id is ours until the reaper is reaped
		_ = reaper.Wait()
	})
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.Setpgid, cmd.SysProcAttr.Pgid = true, g.id
	if err := cmd.Start(); err != nil {
		g.end()
		return nil, err
	}
	return g, nil
}
