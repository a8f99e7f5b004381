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
	aBrowser need = 1 << iota
	aStore
	aSmallDisk
	impatience
)

type fault struct {
	name   string
	needs  need
	strike func(*ordeal)
}

var faults = []fault{
	{"kill coordinator", 0, func(o *ordeal) {
		o.signal(syscall.SIGKILL, o.coordinator.Process.Pid)
		o.coordinator.wait(-1)
		o.coordinator = o.launch(o.args...)
	}},
	{"kill worker", 0, (*ordeal).killWorker},
	{"freeze worker", 0, func(o *ordeal) {
		o.freeze(time.Duration(3+o.random.IntN(12))*time.Second, o.anyWorker().Process.Pid)
	}},
	{"kill Chrome", aBrowser, func(o *ordeal) { o.signal(syscall.SIGKILL, o.chromes("")...) }},
	{"kill renderer", aBrowser, func(o *ordeal) { o.signal(syscall.SIGKILL, o.chromes("--type=renderer")...) }},
	{"freeze Chrome", aBrowser, func(o *ordeal) { o.freeze(time.Duration(3+o.random.IntN(12))*time.Second, o.chromes("")...) }},
	{"restart Redis", 0, func(o *ordeal) { o.redis.Restart() }},
	{"cut Redis", 0, func(o *ordeal) { o.cut(o.anyWorker().toRedis) }},
	{"cut store", aStore, func(o *ordeal) { o.cut(o.anyWorker().toStore) }},
	{"fill disk", aSmallDisk, (*ordeal).fillDisk},
	{"origin resets", 0, spoil(func(conn net.Conn, _ []byte) { _ = conn.(*net.TCPConn).SetLinger(0) })},
	{"origin stalls", impatience, spoil(func(conn net.Conn, body []byte) {
		sendStart(conn, len(body), body[:20])
		_, _ = conn.Read(make([]byte, 1))
	})},
	{"origin drips", impatience, spoil(func(conn net.Conn, body []byte) {
		sendStart(conn, len(body), nil)
		for _, err := conn.Write(nil); err == nil && len(body) > 0; body = body[1:] {
			<-time.After(300 * time.Millisecond)
			_, err = conn.Write(body[:1])
		}
	})},
	{"origin lies", 0, spoil(func(conn net.Conn, body []byte) { sendStart(conn, 2*len(body), body[:len(body)/2]) })},
}

func (o *ordeal) anyWorker() *hand { return o.workers[o.random.IntN(len(o.workers))] }

func (o *ordeal) signal(signal syscall.Signal, ids ...int) {
	for _, id := range ids {
		_ = syscall.Kill(id, signal) // it may have ended with another
	}
}

// chromes returns a worker's Chrome processes that have this in their command line.
func (o *ordeal) chromes(argument string) (ids []int) {
	first := o.random.IntN(len(o.workers))
	fixture.Await(o.t, "a Chrome process", func() bool {
		first++
		for _, p := range fixture.Descendants(o.workers[first%len(o.workers)].Process.Pid) {
			if line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", p.ID)); p.Name != "sh" && strings.Contains(string(line), argument) {
				ids = append(ids, p.ID)
			}
		}
		return len(ids) > 0
	})
	return ids
}

func (o *ordeal) freeze(span time.Duration, ids ...int) {
	frozen := slices.DeleteFunc(fixture.Descendants(os.Getpid()), func(p fixture.Process) bool { return !slices.Contains(ids, p.ID) })
	o.signal(syscall.SIGSTOP, ids...)
	o.release()
	<-time.After(span)
	for _, p := range fixture.Survivors(frozen) {
		o.signal(syscall.SIGCONT, p.ID)
	}
}

func (o *ordeal) cut(network *fixture.Relay) {
	network.Cut(true)
	o.release()
	<-time.After(time.Duration(3+o.random.IntN(16)) * time.Second)
	network.Cut(false)
}

// killWorker also sees to it that the worker's pages are soon running again.
func (o *ordeal) killWorker() {
	victim := o.anyWorker()
	o.signal(syscall.SIGKILL, victim.Process.Pid)
	victim.wait(-1)
	o.workers = slices.DeleteFunc(o.workers, func(h *hand) bool { return h == victim })
	o.hire(slices.Contains(o.args, "browser"))
	killed := time.Now()
	o.t.Cleanup(func() {
		var first time.Duration
		for _, times := range o.asked {
			if again := times[len(times)-1].Sub(killed); len(times) > 1 && again > 0 && (first == 0 || again < first) {
				first = again
			}
		}
		if o.t.Logf("the dead worker's pages ran again after %v", first); first > 20*time.Second && o.faults == 1 {
			o.t.Error("that is too late")
		}
	})
}

var smallDisk sync.Mutex

// takeSmallDisk has the crawl on a disk that only one ordeal at a time writes to, and leaves it a little room.
func (o *ordeal) takeSmallDisk() {
	smallDisk.Lock()
	dir, err := os.MkdirTemp("/dev/shm", "")
	o.t.Cleanup(func() { _ = os.RemoveAll(dir); smallDisk.Unlock() })
	free, freeErr := disk.Free(dir)
	if err != nil || freeErr != nil {
		o.t.Fatal(err, freeErr)
	}
	o.dir, o.args = dir+"/out", append(o.args, "--min-free", fmt.Sprint(free-room))
}

const room = 24 << 20

func (o *ordeal) fillDisk() {
	said := func(text string) int { return strings.Count(o.coordinator.stderr.String(), text) }
	pauses := said("the crawl is paused")
	if err := os.WriteFile(o.dir+".ballast", make([]byte, room), 0o600); err != nil {
		o.t.Fatal(err)
	}
	fixture.Await(o.t, "the pause", func() bool { return said("the crawl is paused") > pauses && said("--min-free") > 0 })
	o.release()
	<-time.After(2 * time.Second) // for the pages in flight
	asked := o.site.Hits("/p")
	if <-time.After(time.Second); o.site.Hits("/p") != asked && o.faults == 1 {
		o.t.Error("pages were started during the pause")
	}
	if err := os.Remove(o.dir + ".ballast"); err != nil {
		o.t.Fatal(err)
	}
}

// A spoiler answers the next few requests badly: pages and pictures, but nothing of the same page twice.
type spoiler struct {
	left   atomic.Int32
	answer func(conn net.Conn, body []byte)
}

func spoil(answer func(conn net.Conn, body []byte)) func(*ordeal) {
	return func(o *ordeal) {
		s := &spoiler{answer: answer}
		s.left.Store(6)
		o.spoiler.Store(s)
	}
}

func sendStart(conn net.Conn, length int, body []byte) {
	fmt.Fprintf(conn, "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: %d\r\n\r\n%s", length, body)
}

func (o *ordeal) answer(w http.ResponseWriter, r *http.Request, body []byte) {
	if s := o.spoiler.Load(); s != nil && s.left.Add(-1) >= 0 {
		if _, before := o.spoiled.Swap(number(r), true); !before {
			conn, _, _ := http.NewResponseController(w).Hijack()
			defer conn.Close()
			s.answer(conn, body)
			return
		}
	}
	_, _ = w.Write(body)
}
