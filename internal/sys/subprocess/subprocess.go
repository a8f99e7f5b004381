// Package subprocess runs programs that cannot outlive Copal, however it ends.
package subprocess

import (
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"
)

const outputKept = 4 << 10

// A Process is a running program and all its descendants.
type Process struct {
	program *os.Process
	group   *group
	output  tail
	exited  chan struct{}
}

// Start runs cmd, whose output it keeps for Output. The process does not get
// the terminal's Ctrl-C, so Copal can stop it in good order.
func Start(cmd *exec.Cmd) (*Process, error) {
	p := &Process{exited: make(chan struct{})}
	cmd.Stdout, cmd.Stderr = &p.output, &p.output
	cmd.WaitDelay = time.Second // descendants may hold the output open
	var err error
	if p.group, err = startInGroup(cmd); err != nil {
		return nil, err
	}
	p.program = cmd.Process
	go func() {
		defer close(p.exited)
		_ = cmd.Wait() // Output says more than the status does
		p.group.end()
	}()
	return p, nil
}

// Exited is closed once the program has ended.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// Kill ends the program and its descendants, and waits for that.
func (p *Process) Kill() {
	p.group.end()
	_ = p.program.Kill() // it may have left the group
	<-p.exited
}

// Output returns the last of what the program printed.
func (p *Process) Output() string {
	p.output.mu.Lock()
	defer p.output.mu.Unlock()
	return strings.TrimSpace(string(p.output.kept))
}

type tail struct {
	mu   sync.Mutex
	kept []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = append(t.kept, p...)
	t.kept = t.kept[max(0, len(t.kept)-outputKept):]
	return len(p), nil
}
