package main

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"github.com/copal-archive/copal/internal/fixture"
)

// An outage is how the site answers every request for a while.
type outage struct {
	until  time.Time
	answer func(http.ResponseWriter)
}

func originDown(answer func(http.ResponseWriter)) func(*faultRun) {
	return func(f *faultRun) {
		span := time.Duration(3+f.random.IntN(8)) * time.Second
		f.outage.Store(&outage{time.Now().Add(span), answer})
		f.release()
		<-time.After(span)
	}
}

func reset(w http.ResponseWriter) {
	conn, _, _ := http.NewResponseController(w).Hijack()
	_ = conn.(*net.TCPConn).SetLinger(0)
	_ = conn.Close()
}

// starveWorker leaves a worker hardly any descriptor besides those that it has open.
func (f *faultRun) starveWorker() {
	id := f.anyWorker().Process.Pid
	open, _ := os.ReadDir(fmt.Sprintf("/proc/%d/fd", id))
	var usual unix.Rlimit
	if err := unix.Prlimit(id, unix.RLIMIT_NOFILE, nil, &usual); err != nil {
		f.t.Fatal(err)
	}
	low := unix.Rlimit{Cur: uint64(max(8, len(open)-f.random.IntN(8))), Max: usual.Max}
	if err := unix.Prlimit(id, unix.RLIMIT_NOFILE, &low, nil); err != nil {
		f.t.Fatal(err)
	}
	f.release()
	<-time.After(time.Duration(2+f.random.IntN(5)) * time.Second)
	_ = unix.Prlimit(id, unix.RLIMIT_NOFILE, &usual, nil) // checkResult says if it has died
}

// damageAndResume is for a crawl that has ended.
func (f *faultRun) damageAndResume() {
	files, _ := filepath.Glob(filepath.Join(f.dir, "archive", "*.warc.gz"))
	victim := files[f.random.IntN(len(files))]
	content, err := os.ReadFile(victim)
	if err != nil {
		f.t.Fatal(err)
	}
	at := len(content)/4 + f.random.IntN(len(content)/2)
	switch f.random.IntN(3) {
	case 0:
		err = os.Remove(victim)
	case 1:
		err = os.Truncate(victim, int64(at))
	default:
		clear(content[at:min(len(content), at+4096)])
		err = os.WriteFile(victim, content, 0o600)
	}
	if err != nil {
		f.t.Fatal(err)
	}
	f.run(exitIncomplete, "check", f.dir).says(filepath.Base(victim))
	f.launch(f.args...).wait(exitIncomplete).says(filepath.Base(victim), fmt.Sprintf("%d pages: %[1]d complete.", f.pages))
	f.wantAllWhole(fixture.Open(f.t, f.dir))
}
