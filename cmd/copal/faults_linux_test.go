package main

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/copal-archive/copal/internal/fixture"
	"github.com/copal-archive/copal/internal/sys/disk"
)

type need int

const (
	needsBrowser need = 1 << iota
	needsStore
	needsSmallDisk
	needsShortTimeout
	needsLocalFiles
)

type fault struct {
	name   string
	needs  need
	inject func(*faultRun)
}

var faults = []fault{
	{"kill coordinator", 0, func(f *faultRun) {
		f.signal(syscall.SIGKILL, f.coordinator.Process.Pid)
		f.coordinator.wait(-1)
		f.coordinator = f.launch(f.args...)
	}},
	{"kill worker", 0, (*faultRun).killWorker},
	{"freeze worker", 0, func(f *faultRun) {
		f.freeze(time.Duration(3+f.random.IntN(12))*time.Second, f.anyWorker().Process.Pid)
	}},
	{"kill Chrome", needsBrowser, func(f *faultRun) { f.signal(syscall.SIGKILL, f.chromes("")...) }},
	{"kill renderer", needsBrowser, func(f *faultRun) { f.signal(syscall.SIGKILL, f.chromes("--type=renderer")...) }},
	{"freeze Chrome", needsBrowser, func(f *faultRun) { f.freeze(time.Duration(3+f.random.IntN(12))*time.Second, f.chromes("")...) }},
	{"restart Redis", 0, func(f *faultRun) { f.redis.Restart() }},
	{"cut Redis", 0, func(f *faultRun) { f.cut(f.anyWorker().toRedis) }},
	{"cut store", needsStore, func(f *faultRun) { f.cut(f.anyWorker().toStore) }},
	{"fill disk", needsSmallDisk, (*faultRun).fillDisk},
	{"origin resets", 0, respondBadly(func(conn net.Conn, _ []byte) { _ = conn.(*net.TCPConn).SetLinger(0) })},
	{"origin stalls", needsShortTimeout, respondBadly(func(conn net.Conn, body []byte) {
		sendStart(conn, len(body), body[:20])
		_, _ = conn.Read(make([]byte, 1))
	})},
	{"origin drips", needsShortTimeout, respondBadly(func(conn net.Conn, body []byte) {
		sendStart(conn, len(body), nil)
		for _, err := conn.Write(nil); err == nil && len(body) > 0; body = body[1:] {
			<-time.After(300 * time.Millisecond)
			_, err = conn.Write(body[:1])
		}
	})},
	{"origin lies", 0, respondBadly(func(conn net.Conn, body []byte) { sendStart(conn, 2*len(body), body[:len(body)/2]) })},
	{"origin is down", 0, originDown(reset)},
	{"origin answers 502", 0, originDown(func(w http.ResponseWriter) { w.WriteHeader(http.StatusBadGateway) })},
	{"low descriptors", 0, (*faultRun).starveWorker},
	{"damage a file", needsLocalFiles, func(f *faultRun) { f.damagesFile = f.store == "" }},
}

func (f *faultRun) anyWorker() *relayedWorker { return f.workers[f.random.IntN(len(f.workers))] }

func (f *faultRun) signal(signal syscall.Signal, ids ...int) {
	for _, id := range ids {
		_ = syscall.Kill(id, signal) // it may have ended with another
	}
}

// chromes returns a worker's Chrome processes that have this in their command line.
func (f *faultRun) chromes(argument string) (ids []int) {
	first := f.random.IntN(len(f.workers))
	fixture.Await(f.t, "a Chrome process", func() bool {
		first++
		for _, p := range fixture.Descendants(f.workers[first%len(f.workers)].Process.Pid) {
			if line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", p.ID)); p.Name != "sh" && strings.Contains(string(line), argument) {
				ids = append(ids, p.ID)
			}
		}
		return len(ids) > 0
	})
	return ids
}

func (f *faultRun) freeze(span time.Duration, ids ...int) {
	frozen := slices.DeleteFunc(fixture.Descendants(os.Getpid()), func(p fixture.Process) bool { return !slices.Contains(ids, p.ID) })
	f.signal(syscall.SIGSTOP, ids...)
	f.release()
	<-time.After(span)
	for _, p := range fixture.Survivors(frozen) {
		f.signal(syscall.SIGCONT, p.ID)
	}
}

func (f *faultRun) cut(network *fixture.Relay) {
	network.Cut(true)
	f.release()
	<-time.After(time.Duration(3+f.random.IntN(16)) * time.Second)
	network.Cut(false)
}

// killWorker also sees to it that the worker's pages are soon running again.
func (f *faultRun) killWorker() {
	victim := f.anyWorker()
	f.signal(syscall.SIGKILL, victim.Process.Pid)
	victim.wait(-1)
	f.workers = slices.DeleteFunc(f.workers, func(w *relayedWorker) bool { return w == victim })
	f.startWorker(slices.Contains(f.args, "browser"))
	killed := time.Now()
	f.t.Cleanup(func() {
		var first time.Duration
		for _, times := range f.requested {
			if again := times[len(times)-1].Sub(killed); len(times) > 1 && again > 0 && (first == 0 || again < first) {
				first = again
			}
		}
		f.t.Logf("the dead worker's pages ran again after %v", first)
		if first > 20*time.Second && f.faults == 1 {
			f.t.Error("that is too late")
		}
	})
}

var smallDisk sync.Mutex

// useSmallDisk has the crawl on a disk that only one faultRun at a time writes to, and leaves it a little room.
func (f *faultRun) useSmallDisk() {
	smallDisk.Lock()
	dir, err := os.MkdirTemp("/dev/shm", "")
	f.t.Cleanup(func() { _ = os.RemoveAll(dir); smallDisk.Unlock() })
	free, freeErr := disk.Free(dir)
	if err != nil || freeErr != nil {
		f.t.Fatal(err, freeErr)
	}
	f.dir, f.args = dir+"/out", append(f.args, "--min-free", fmt.Sprint(free-room))
}

const room = 24 << 20

func (f *faultRun) fillDisk() {
	said := func(text string) int { return strings.Count(f.coordinator.stderr.String(), text) }
	pauses := said("the crawl is paused")
	if err := os.WriteFile(f.dir+".filler", make([]byte, room), 0o600); err != nil {
		f.t.Fatal(err)
	}
	fixture.Await(f.t, "the pause", func() bool { return said("the crawl is paused") > pauses && said("--min-free") > 0 })
	f.release()
	<-time.After(2 * time.Second) // for the pages in flight
	requested := f.site.Hits("/p")
	<-time.After(time.Second)
	if f.site.Hits("/p") != requested && f.faults == 1 {
		f.t.Error("pages were started during the pause")
	}
	if err := os.Remove(f.dir + ".filler"); err != nil {
		f.t.Fatal(err)
	}
}

// A badResponder responds to the next few requests badly: pages and images, but nothing of the same page twice.
type badResponder struct {
	left    atomic.Int32
	respond func(conn net.Conn, body []byte)
}

func respondBadly(respond func(conn net.Conn, body []byte)) func(*faultRun) {
	return func(f *faultRun) {
		s := &badResponder{respond: respond}
		s.left.Store(6)
		f.badResponder.Store(s)
	}
}

func sendStart(conn net.Conn, length int, body []byte) {
	fmt.Fprintf(conn, "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: %d\r\n\r\n%s", length, body)
}

func (f *faultRun) respond(w http.ResponseWriter, r *http.Request, body []byte) {
	if o := f.outage.Load(); o != nil && time.Now().Before(o.until) {
		o.answer(w)
		return
	}
	if s := f.badResponder.Load(); s != nil && s.left.Add(-1) >= 0 {
		if _, before := f.failedOnce.Swap(number(r), true); !before {
			conn, _, _ := http.NewResponseController(w).Hijack()
			defer conn.Close()
			s.respond(conn, body)
			return
		}
	}
	_, _ = w.Write(body)
}
