package coordinator

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/capture"
	"github.com/copal-archive/copal/queue"
)

func TestACaptureErrorStopsTheCrawlAndLosesNoPage(t *testing.T) {
	diskFull, w, collection := errors.New("disk full"), star("a.test", 3), newCollection(t)
	w.during = func(ctx context.Context, request capture.Request, _ *capture.Result) error {
		if request.URL == root+"2" {
			return diskFull
		} else if !request.Seed {
			<-ctx.Done()
		}
		return ctx.Err()
	}
	cfg := Config{Depth: -1, PerHost: 3, Concurrency: 3}
	got, err := Run(t.Context(), collection, seeds(root), w.capture, cfg)
	if !errors.Is(err, diskFull) || got.Done != 1 || got.Queued != 3 || got.Running != 0 {
		t.Errorf("got %+v, %v", got, err)
	}
	w.during = nil
	w.crawl(t, collection, cfg)
	w.wantOnce(t, append(w.links[root], root)...)
}

// ownTempDir makes a temporary directory in which the only Redis servers are this test's.
func ownTempDir(t *testing.T) {
	dir, err := os.MkdirTemp("", "") // t.TempDir can be too long for a socket
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	t.Setenv("TMPDIR", dir)
}

func redisSocket() string {
	sockets, _ := filepath.Glob(filepath.Join(os.TempDir(), "*", "redis"))
	return strings.Join(sockets, " ")
}

func sendToRedis(ctx context.Context, command string) error {
	conn, err := new(net.Dialer).DialContext(ctx, "unix", redisSocket())
	if err != nil {
		return err
	}
	defer conn.Close()
	_, err = io.WriteString(conn, command+"\r\n")
	return err
}

// disruptRedis gives Redis a command during so many captures of the first link, and stalls them.
func disruptRedis(command string, times int32) func(context.Context, capture.Request, *capture.Result) error {
	var tries atomic.Int32
	return func(ctx context.Context, request capture.Request, _ *capture.Result) error {
		if request.URL != root+"0" || tries.Add(1) > times {
			return nil
		}
		if err := sendToRedis(ctx, command); err != nil {
			return err
		}
		<-ctx.Done()
		return ctx.Err()
	}
}

func TestLosingRedis(t *testing.T) {
	for _, c := range []struct {
		name, command string
		times         int32
		shared        bool
		wantErr       string
	}{
		{name: "private dies", command: "SHUTDOWN", times: 1},
		{name: "private keeps dying", command: "SHUTDOWN", times: maxLosses, wantErr: "giving up"},
		{name: "shared is emptied", command: "FLUSHALL", times: 1, shared: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			w, collection, cfg := star("a.test", 3), newCollection(t), Config{Depth: -1}
			w.during = disruptRedis(c.command, c.times)
			ownTempDir(t)
			if c.shared {
				server, err := queue.Connect(t.Context(), "", nil)
				must(t, err)
				defer server.Close()
				cfg.Redis = "unix://" + redisSocket()
			}
			ctx, cancel := withDeadline(t)
			defer cancel()
			got, err := Run(ctx, collection, seeds(root), w.capture, cfg)
			if c.wantErr == "" {
				must(t, err)
			} else if err == nil || !strings.Contains(err.Error(), c.wantErr) || got.Queued != 3 {
				t.Errorf("got %+v, %v", got, err)
			}
			w.crawl(t, collection, Config{Depth: -1})
			w.wantOnce(t, append(w.links[root], root)...)
		})
	}
}

const (
	childDirVariable = "COPAL_TEST_CHILD_DIR"
	treePages        = 200
	pagesBeforeKill  = 40
)

var treeConfig = Config{Depth: -1, PerHost: 8, Concurrency: 8}

// captureTree writes real page records of a binary tree, in which each link is the only way to its page.
func captureTree(collection *archive.Collection, afterWrite func()) Capture {
	return func(_ context.Context, request capture.Request) (*capture.Result, error) {
		var page int
		if _, err := fmt.Sscanf(request.URL, root+"%d", &page); err != nil {
			return nil, err
		}
		result := &capture.Result{Page: archive.Page{ID: request.ID, URL: request.URL, Time: time.Now(), Outcome: archive.Complete}}
		for child := 2 * page; child <= min(2*page+1, treePages); child++ {
			result.Links = append(result.Links, fmt.Sprint(root, child))
		}
		defer afterWrite()
		return result, collection.WritePage(&result.Page)
	}
}

func crawlUntilKilled(dir string) {
	collection, err := archive.Open(dir, archive.Options{})
	if err == nil {
		var pages atomic.Int32
		_, err = Run(context.Background(), collection, seeds(root+"1"), captureTree(collection, func() {
			if self, err := os.FindProcess(os.Getpid()); err == nil && pages.Add(1) >= pagesBeforeKill {
				_ = self.Kill()
			}
		}), treeConfig)
	}
	fmt.Println("not killed:", err)
	os.Exit(1)
}

func TestResumeAfterKills(t *testing.T) {
	dir := t.TempDir()
	ctx, cancel := withDeadline(t)
	defer cancel()
	for range 3 {
		child := exec.CommandContext(ctx, os.Args[0])
		child.Env = append(os.Environ(), childDirVariable+"="+dir)
		if output, err := child.CombinedOutput(); err == nil || len(output) > 0 {
			t.Fatalf("%v: %s", err, output)
		}
	}
	collection := openCollection(t, dir)
	var pages atomic.Int32
	got, err := Run(ctx, collection, nil, captureTree(collection, func() { pages.Add(1) }), treeConfig)
	if err != nil || got.Done != treePages || int(pages.Load()) > treePages-3*(pagesBeforeKill-treeConfig.Concurrency) {
		t.Errorf("got %+v, %v, with %d pages in the last run", got, err, pages.Load())
	}
}
