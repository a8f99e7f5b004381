package queue

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hibiken/asynq"
	"github.com/redis/go-redis/v9"
	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, log *slog.Logger) (*Redis, *Queue) {
	t.Helper()
	r, err := Connect(t.Context(), "", log)
	must(t, err)
	t.Cleanup(func() { must(t, r.Close()) })
	q, err := r.Open(t.Context(), "test")
	must(t, err)
	return r, q
}

// work starts a worker, and returns a function that waits for its error.
func work(ctx context.Context, t testing.TB, r *Redis, concurrency int, handle Handler) func() error {
	ended := make(chan error, 1)
	go func() { ended <- r.Work(ctx, "test", concurrency, handle) }()
	wait := sync.OnceValue(func() error { return <-ended })
	t.Cleanup(func() { _ = wait() })
	return wait
}

func echo(_ context.Context, task Task) ([]byte, error) { return task.Payload, nil }

// pingPong sends each task only when the one before it has come back.
func pingPong(t testing.TB, q *Queue, rounds int) {
	t.Helper()
	payload, round := []byte{0, 0xff, '\n'}, 0
	must(t, q.Send(t.Context(), Task{ID: "0", Payload: payload}))
	for results, err := range q.Results(t.Context()) {
		must(t, err)
		if len(results) != 1 || results[0].TaskID != strconv.Itoa(round) || !bytes.Equal(results[0].Payload, payload) {
			t.Fatalf("round %d gave %v", round, results)
		}
		must(t, q.Ack(t.Context(), results...))
		round++
		if round == rounds {
			return
		}
		must(t, q.Send(t.Context(), Task{ID: strconv.Itoa(round), Payload: payload}))
	}
}

func TestAWindowOfOneNeitherStarvesNorSpins(t *testing.T) {
	const rounds = 100
	var logged bytes.Buffer
	r, q := open(t, slog.New(slog.NewTextHandler(&logged, nil)))
	ctx, stop := context.WithCancel(t.Context())
	wait := work(ctx, t, r, 4, echo)
	start := time.Now()
	pingPong(t, q, rounds)
	if took := time.Since(start); took > rounds*maxWakeupWait/10 {
		t.Errorf("%d rounds took %v", rounds, took)
	}

	must(t, r.client.ConfigResetStat(ctx).Err())
	time.Sleep(100 * time.Millisecond)
	commands, err := strconv.Atoi(r.client.InfoMap(ctx, "stats").Item("Stats", "total_commands_processed"))
	if err != nil || commands > 60 {
		t.Errorf("an idle worker made %d commands (%v)", commands, err)
	}

	stop()
	if err := wait(); !errors.Is(err, context.Canceled) || logged.Len() > 0 {
		t.Errorf("ended with %v, and logged %q", err, &logged)
	}
	must(t, q.Remove(t.Context()))
	if keys := r.client.Keys(t.Context(), "*{test}*").Val(); len(keys) > 0 {
		t.Errorf("left behind: %v", keys)
	}
}

func TestStoppingCancelsHandlersAndKeepsFinishedWork(t *testing.T) {
	r, q := open(t, nil)
	ctx, stop := context.WithCancel(t.Context())
	var started sync.WaitGroup
	started.Add(2)
	wait := work(ctx, t, r, 2, func(ctx context.Context, task Task) ([]byte, error) {
		if _, bounded := ctx.Deadline(); bounded {
			t.Error("the handler has a deadline")
		}
		started.Done()
		<-ctx.Done()
		if task.ID == "finished" {
			return nil, nil
		}
		return nil, ctx.Err()
	})
	must(t, q.Send(ctx, Task{ID: "finished"}, Task{ID: "cut"}, Task{ID: "waiting"}))
	started.Wait()
	stop()
	_ = wait()
	results, err := q.Unacknowledged(t.Context())
	if err != nil || len(results) != 1 || results[0].TaskID != "finished" {
		t.Errorf("got %v, %v", results, err)
	}
}

func TestAFailingHandlerEndsTheWorker(t *testing.T) {
	for want, handle := range map[string]Handler{
		"disk full": func(context.Context, Task) ([]byte, error) { return nil, errors.New("disk full") },
		"a bug":     func(context.Context, Task) ([]byte, error) { panic("oops") },
	} {
		r, q := open(t, nil)
		must(t, q.Send(t.Context(), Task{ID: "1"}))
		if err := r.Work(t.Context(), "test", 1, handle); !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestOtherVersionsAreRefused(t *testing.T) {
	r, q := open(t, nil)
	_, err := q.tasks.Enqueue(asynq.NewTaskWithHeaders(taskType, nil, map[string]string{versionField: "0"}), asynq.Queue("test"))
	must(t, err)
	if err := r.Work(t.Context(), "test", 1, echo); !errors.Is(err, ErrVersion) {
		t.Errorf("task: %v", err)
	}
	must(t, r.client.XAdd(t.Context(), &redis.XAddArgs{Stream: resultsKey("test"), Values: []any{versionField, "0"}}).Err())
	if _, err := q.Unacknowledged(t.Context()); !errors.Is(err, ErrVersion) {
		t.Errorf("result: %v", err)
	}
}

func TestOpenDropsWhatWasLeft(t *testing.T) {
	r, q := open(t, nil)
	must(t, q.Send(t.Context(), Task{ID: "0", Payload: []byte("stale")}))
	must(t, r.SendResult(t.Context(), "test", "stale", nil))
	q, err := r.Open(t.Context(), "test")
	must(t, err)
	work(t.Context(), t, r, 1, echo)
	pingPong(t, q, 1)
}

func firstError(ctx context.Context, q *Queue) error {
	for _, err := range q.Results(ctx) {
		return err
	}
	return nil
}

func TestADeadServerIsNoticedAtBothEnds(t *testing.T) {
	r, q := open(t, nil)
	wait := work(t.Context(), t, r, 1, echo)
	pingPong(t, q, 1)
	r.private.process.Kill()
	for call, err := range map[string]error{
		"Work": wait(), "Results": firstError(t.Context(), q), "Send": q.Send(t.Context(), Task{ID: "1"}),
	} {
		if !errors.Is(err, ErrLost) {
			t.Errorf("%s: %v", call, err)
		}
	}
}

func TestAnEmptiedServerIsNoticed(t *testing.T) {
	r, q := open(t, nil)
	must(t, r.client.FlushAll(t.Context()).Err())
	if err := firstError(t.Context(), q); !errors.Is(err, ErrLost) {
		t.Errorf("got %v", err)
	}
}

func TestCancelTellsAMissingTaskFromADeadServer(t *testing.T) {
	r, q := open(t, nil)
	task := Task{ID: "1", Lane: "shared"}
	want := func(name string, call func(Task) (bool, error), want bool, wantErr error) {
		t.Helper()
		if got, err := call(task); got != want || !errors.Is(err, wantErr) {
			t.Errorf("%s: got %v, %v, want %v, %v", name, got, err, want, wantErr)
		}
	}
	want("IsPending with no queue", q.IsPending, false, nil)
	must(t, q.Send(t.Context(), task))
	want("IsPending", q.IsPending, true, nil)
	want("Cancel", q.Cancel, true, nil)
	want("a second Cancel", q.Cancel, false, nil)
	r.private.process.Kill()
	want("IsPending with no server", q.IsPending, false, ErrLost)
	want("Cancel with no server", q.Cancel, false, ErrLost)
}

func BenchmarkRoundTrip(b *testing.B) {
	r, q := open(b, nil)
	work(b.Context(), b, r, 4, echo)
	b.ResetTimer()
	pingPong(b, q, b.N)
}

func BenchmarkStartAndStop(b *testing.B) {
	for b.Loop() {
		r, err := Connect(b.Context(), "", nil)
		must(b, err)
		q, err := r.Open(b.Context(), "test")
		must(b, err)
		ctx, stop := context.WithCancel(b.Context())
		wait := work(ctx, b, r, 4, echo)
		pingPong(b, q, 1)
		stop()
		_ = wait()
		must(b, r.Close())
	}
}

func TestSharedQueuesAreServedInOrderAndADrainEndsNoTask(t *testing.T) {
	r, q := open(t, nil)
	must(t, q.Send(t.Context(), Task{ID: "c", Lane: "last"}, Task{ID: "a", Lane: "first"}, Task{ID: "b", Lane: "first"}))
	order, drain := "", make(chan struct{})
	cfg := WorkerConfig{Lanes: []string{"first", "last"}, Concurrency: 1, Drain: drain}
	must(t, r.Serve(t.Context(), cfg, func(ctx context.Context, task Task) ([]byte, error) {
		order += task.ID
		if task.ID == "c" {
			close(drain)
			<-time.After(50 * time.Millisecond)
		}
		return nil, ctx.Err()
	}))
	if results, err := q.Unacknowledged(t.Context()); err != nil || order != "abc" || len(results) != 3 {
		t.Errorf("served %s, with the results %v, %v", order, results, err)
	}
}
