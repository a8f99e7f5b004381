package hostlimit

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func mustAcquire(t *testing.T, l *Limiter, key string, limit int) (release func()) {
	t.Helper()
	release, err := l.Acquire(t.Context(), key, limit)
	if err != nil {
		t.Fatal(err)
	}
	return release
}

func TestEachKeyHasItsOwnLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var l Limiter
		releases := []func(){mustAcquire(t, &l, "a", 2), mustAcquire(t, &l, "a", 2), mustAcquire(t, &l, "b", 2)}
		tooLate := errors.New("too late")
		ctx, cancel := context.WithTimeoutCause(t.Context(), time.Minute, tooLate)
		defer cancel()
		if _, err := l.Acquire(ctx, "a", 2); !errors.Is(err, tooLate) {
			t.Errorf("a third slot of two: got %v, want %v", err, tooLate)
		}
		for _, release := range releases {
			release()
		}
		if len(l.keys) != 0 {
			t.Errorf("%d idle keys are kept", len(l.keys))
		}
	})
}

func TestPauseSeparatesTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := Limiter{Pause: time.Second}
		start := time.Now()
		for range 3 {
			release := mustAcquire(t, &l, "a", 1)
			release()
		}
		if elapsed := time.Since(start); elapsed != 2*time.Second {
			t.Errorf("three turns took %v, want two pauses", elapsed)
		}
		time.Sleep(time.Second)
		synctest.Wait()
		if len(l.keys) != 0 {
			t.Errorf("%d idle keys are kept after the pause", len(l.keys))
		}
	})
}
