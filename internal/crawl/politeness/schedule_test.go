package politeness

import (
	"testing"
	"time"
)

func TestSchedule(t *testing.T) {
	s := New(Options{PerHost: 2, Slots: 8, Delay: 10 * time.Second})
	defer s.Close()
	second := func(n int64) time.Time { return time.Unix(n, 0) }
	want := func(at int64, hosts string) {
		t.Helper()
		var got string
		for name, ok := s.Next(second(at)); ok; name, ok = s.Next(second(at)) {
			s.Start(name, second(at))
			s.AddQueued(name, -1) // as the frontier does when it leases
			got += name
		}
		if got != hosts {
			t.Fatalf("at %d s started %q, want %q", at, got, hosts)
		}
	}
	s.AddQueued("a", 3)
	s.AddQueued("b", 1)
	want(0, "ab")
	want(9, "")
	want(10, "a")
	want(20, "") // two are running
	s.End("a", second(25))
	s.End("b", second(26))
	s.AddQueued("b", 1) // its delay holds, though it had nothing queued
	want(34, "")
	want(36, "ba")
	for _, name := range []string{"a", "a", "b"} {
		s.End(name, second(40))
	}
	want(50, "")
	if len(s.hosts) > 0 || s.queued+s.running+s.unserved != 0 {
		t.Errorf("left over: %+v", s)
	}
}

func TestALateAnswerDoesNotStandInForAProbe(t *testing.T) {
	s, now := New(Options{PerHost: 2, Slots: 8}), time.Now()
	defer s.Close()
	s.AddQueued("a", 3)
	s.Start("a", now)
	s.Start("a", now)
	s.End("a", now)
	s.NoteFailure("a", true, true)
	s.End("a", now)
	s.NoteAnswer("a", now)
	if !s.WantsProbe("a") {
		t.Fatal("a page would have its last try on a host that may be down")
	}
	s.Start("a", now)
	s.End("a", now)
	s.NoteAnswer("a", now)
	if s.WantsProbe("a") {
		t.Error("the probe's answer is not taken")
	}
}
