package queue

import (
	"context"
	"fmt"
	"net"
	"os/exec"
	"path/filepath"
	"runtime"
	"time"

	"github.com/copal-archive/copal/internal/sys/subprocess"
	"github.com/copal-archive/copal/internal/sys/tempdir"
)

const (
	maxSocketPath = 103 // on macOS and the BSDs; Linux takes four bytes more
	startTimeout  = 20 * time.Second
	startPoll     = 2 * time.Millisecond
)

type privateServer struct {
	dir     *tempdir.Dir
	socket  string
	process *subprocess.Process
}

func startPrivate(ctx context.Context) (*privateServer, error) {
	program, err := FindServer()
	if err != nil {
		return nil, err
	}
	dir, err := tempdir.New()
	if err != nil {
		return nil, err
	}
	s := &privateServer{dir: dir}
	if err := s.start(ctx, program); err != nil {
		_ = s.stop() // the failure to start is the error that matters
		return nil, fmt.Errorf("starting %s: %w", program, err)
	}
	return s, nil
}

// FindServer returns the path of the program that a private Redis runs.
func FindServer() (string, error) {
	for _, name := range []string{"redis-server", "valkey-server"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("found neither redis-server nor valkey-server on PATH: %s, or name a running server with --redis URL",
		installAdvice(runtime.GOOS))
}

func installAdvice(system string) string {
	switch system {
	case "darwin":
		return "install one with `brew install redis`"
	case "freebsd":
		return "install one with `pkg install redis`"
	case "windows":
		return "run Copal in WSL after `sudo apt-get install redis-server`"
	}
	for _, installer := range []struct{ program, command string }{
		{"dnf", "dnf install valkey"}, {"apk", "apk add redis"}, {"pacman", "pacman -S valkey"}, {"zypper", "zypper install redis"},
	} {
		if _, err := exec.LookPath(installer.program); err == nil {
			return "install one with `sudo " + installer.command + "`"
		}
	}
	return "install one with `sudo apt-get install redis-server`"
}

func (s *privateServer) start(ctx context.Context, program string) (err error) {
	if s.socket, err = filepath.Abs(filepath.Join(s.dir.Path, "redis")); err != nil {
		return err
	}
	if len(s.socket) > maxSocketPath {
		return fmt.Errorf("the path %s is too long for a unix socket: set TMPDIR to a shorter one, such as /tmp", s.socket)
	}
	cmd := exec.Command(program, "--port", "0", "--unixsocket", s.socket, "--unixsocketperm", "700",
		"--save", "", "--appendonly", "no", "--loglevel", "warning")
	cmd.Dir = s.dir.Path // elsewhere it would load a dump.rdb that it found
	if s.process, err = subprocess.Start(cmd); err != nil {
		return err
	}
	return s.awaitSocket(ctx)
}

func (s *privateServer) awaitSocket(ctx context.Context) error {
	ctx, cancel := context.WithTimeoutCause(ctx, startTimeout, fmt.Errorf("it did not listen within %v", startTimeout))
	defer cancel()
	var dialer net.Dialer
	for {
		if conn, err := dialer.DialContext(ctx, "unix", s.socket); err == nil {
			return conn.Close()
		}
		select {
		case <-time.After(startPoll):
		case <-s.process.Exited():
			return fmt.Errorf("it ended at once, saying: %s", s.process.Output())
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func (s *privateServer) stop() error {
	if s.process != nil {
		s.process.Kill()
	}
	return s.dir.Remove()
}
