package browser

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto"
	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	cdpruntime "github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"

	"github.com/copal-archive/copal/internal/sys/subprocess"
	"github.com/copal-archive/copal/internal/sys/tempdir"
)

const (
	startTimeout  = time.Minute
	checkInterval = 2 * time.Second
	frozenTimeout = 8 * time.Second
)

// An instance is one running Chrome.
type instance struct {
	root    *session
	process *subprocess.Process
	version string // such as "156.0.8078.73"
	visible bool
	alive   context.Context
	kill    context.CancelCauseFunc
	stopped chan struct{}

	tabs sync.Map // of *Tab by cdp.BrowserContextID

	open, served int // tabs; guarded by Pool.mu
}

func launch(ctx context.Context, options Options) (*instance, error) {
	dir, err := tempdir.New()
	if err != nil {
		return nil, err
	}
	process, pipe, err := startChrome(options, dir.Path)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("starting %s: %w", options.Chrome, err), dir.Remove())
	}
	in := &instance{process: process, visible: options.Visible, stopped: make(chan struct{})}
	in.alive, in.kill = context.WithCancelCause(context.Background())
	in.root = connect(pipe, in.onEvent)

	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	// Each new page and worker is held until a tab has prepared it.
	send(in.root, target.SetAutoAttach, autoAttach("page", "service_worker", "shared_worker"))
	version, err := send(in.root, cdpbrowser.GetVersion, cdp.Empty{})(ctx)
	_, in.version, _ = strings.Cut(version.Product, "/")
	if err != nil {
		in.kill(err)
	}
	go func() {
		defer close(in.stopped)
		in.kill(in.monitor(options.MaxMemory))
		process.Kill()
		in.root.devtools.close()
		_ = dir.Remove() // or the next run sweeps it
	}()
	if err != nil {
		<-in.stopped
		return nil, startError(ctx, options.Chrome, process.Output())
	}
	return in, nil
}

func startError(ctx context.Context, path, output string) error {
	if errors.Is(ctx.Err(), context.Canceled) {
		return ctx.Err()
	}
	advice := "name another with --chrome"
	if strings.Contains(output, "sandbox") {
		advice = systemAdvice().sandbox
	}
	return fmt.Errorf("%s did not start as Chrome does (%s); it printed: %q", path, advice, output)
}

func startChrome(options Options, dir string) (*subprocess.Process, *chromedp.PipeConn, error) {
	theirCommands, commands, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	defer theirCommands.Close()
	replies, theirReplies, err := os.Pipe()
	if err != nil {
		return nil, nil, errors.Join(err, commands.Close())
	}
	defer theirReplies.Close()
	pipe := chromedp.NewPipeConn(replies, commands)

	cmd := exec.Command(options.Chrome, flags(dir, options)...)
	cmd.Env = append(os.Environ(), "TMPDIR="+dir, "XDG_CONFIG_HOME="+dir)
	passPipes(cmd, theirCommands, theirReplies)
	process, err := subprocess.Start(cmd)
	if err != nil {
		return nil, nil, errors.Join(err, pipe.Close())
	}
	return process, pipe, nil
}

func autoAttach(types ...string) target.SetAutoAttachParams {
	params := target.SetAutoAttachParams{AutoAttach: true, WaitForDebuggerOnStart: true, Flatten: new(true)}
	for _, name := range types {
		params.Filter = append(params.Filter, target.FilterEntry{Type: name})
	}
	return params
}

// monitor returns, with the reason, when the instance is to be ended.
func (in *instance) monitor(maxMemory int64) error {
	ticker := time.NewTicker(checkInterval)
	defer ticker.Stop()
	for {
		select {
		case <-in.alive.Done():
			return nil
		case <-in.root.devtools.lost:
			return ErrCrashed
		case <-ticker.C:
		}
		ctx, cancel := context.WithTimeout(in.alive, frozenTimeout)
		err := send(in.root, cdpbrowser.GetVersion, cdp.Empty{}).wait(ctx)
		cancel()
		if err != nil {
			return fmt.Errorf("%w: no response for %v", ErrCrashed, frozenTimeout)
		}
		if used := in.process.Memory(); used > maxMemory {
			return fmt.Errorf("%w: it held %d MB", ErrCrashed, used/1e6)
		}
	}
}

func (in *instance) stop() {
	in.kill(fmt.Errorf("%w: the pool is closed", ErrCrashed))
	<-in.stopped
}

func (in *instance) onEvent(root *session, event *cdproto.Message) {
	if event.Method != cdproto.EventTargetAttachedToTarget {
		return
	}
	attached := decode[target.EventAttachedToTarget](event)
	if tab, ok := in.tabs.Load(attached.TargetInfo.BrowserContextID); ok {
		tab.(*Tab).attachTarget(attached)
		return
	}
	unowned := root.devtools.attach(attached.SessionID, func(*session, *cdproto.Message) {})
	send(unowned, cdpruntime.RunIfWaitingForDebugger, cdp.Empty{})
}
