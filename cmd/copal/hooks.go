package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"time"
)

const hookTimeout = time.Hour

// hookFlags name the operator's commands. Names reach those only as variables, so none is read by the shell as code.
type hookFlags struct {
	OnFile   string `operator:"" group:"Files" placeholder:"COMMAND" help:"Run this for each finished WARC file, which $COPAL_FILE names."`
	OnFinish string `operator:"" group:"Files" placeholder:"COMMAND" help:"Run this at the end, with $COPAL_COLLECTION and the exit status in $COPAL_STATUS."`
}

// hooks runs the commands one at a time and in order, while the crawl goes on.
type hooks struct {
	hookFlags
	collection string
	out        *output

	mu     sync.Mutex
	last   chan struct{} // closed when the last command that was started has ended
	failed bool
}

func (f hookFlags) start(dir string, out *output) *hooks {
	absolute, _ := filepath.Abs(dir) // opening it says what is wrong
	h := &hooks{hookFlags: f, collection: absolute, out: out, last: make(chan struct{})}
	close(h.last)
	return h
}

func (h *hooks) fileFinished(location string) {
	h.enqueue("--on-file", h.OnFile, "COPAL_FILE="+location)
}

func (h *hooks) enqueue(flag, command, variable string) (ended <-chan struct{}) {
	h.mu.Lock()
	defer h.mu.Unlock()
	before, done := h.last, make(chan struct{})
	h.last = done
	go func() {
		defer close(done)
		<-before
		if err := h.run(command, variable); err != nil {
			h.failed = true
			h.out.say("The command of %s failed, with %s: %v", flag, variable, err)
		}
	}()
	return done
}

func (h *hooks) run(command, variable string) error {
	if command == "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), hookTimeout)
	defer cancel()
	shell := exec.CommandContext(ctx, "sh", "-c", command)
	if runtime.GOOS == "windows" {
		shell = exec.CommandContext(ctx, "cmd", "/C", command)
	}
	shell.Env = append(os.Environ(), "COPAL_COLLECTION="+h.collection, variable)
	shell.Stdout, shell.Stderr, shell.WaitDelay = h.out, h.out, time.Second
	if err := shell.Run(); !errors.Is(err, exec.ErrWaitDelay) { // it may leave something running
		return err
	}
	return nil
}

// finish waits for the files' commands. The last one runs only if the work has come to its end.
func (h *hooks) finish(outcome error) error {
	<-h.enqueue("", "", "")
	if outcome != nil && !errors.Is(outcome, errIncomplete) {
		return outcome
	}
	status := exitOK
	if outcome != nil || h.failed {
		status = exitIncomplete
	}
	<-h.enqueue("--on-finish", h.OnFinish, fmt.Sprint("COPAL_STATUS=", status))
	if h.failed {
		return errIncomplete
	}
	return outcome
}
