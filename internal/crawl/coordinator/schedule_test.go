package coordinator

import (
	"testing"
	"time"
)

func TestSchedule(t *testing.T) {
	s := newSchedule(Config{PerHost: 2, Concurrency: 8, Delay: 10 * time.Second})
	second := func(n int64) time.Time { return time.Unix(n, 0) }
	want := func(at int64, hosts string) {
		t.Helper()
		var got string
		for name, ok := s.next(second(at)); ok; name, ok = s.next(second(at)) {
			s.start(name, second(at))
			s.queue(name, -1) // as the frontier does when it leases
			got += name
		}
		if got != hosts {
			t.Fatalf("at %d s started %q, want %q", at, got, hosts)
		}
	}
	s.queue("a", 3)
	s.queue("b", 1)
	want(0, "ab")
	want(9, "")
	want(10, "a")
	want(20, "") // two are running
	s.end("a", second(25))
	s.end("b", second(26))
	s.queue("b", 1) // its delay holds, though it had nothing queued
	want(34, "")
	want(36, "ba")
	for _, name := range []string{"a", "a", "b"} {
		s.end(name, second(40))
	}
	want(50, "")
	if len(s.hosts) > 0 || s.queued+s.running+s.unserved != 0 {
		t.Errorf("left over: %+v", s)
	}
}
