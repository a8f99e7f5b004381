package queue

import (
	"context"
	"fmt"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"github.com/hibiken/asynq"
)

// A Handler turns a task into the payload of its result. Its context is
// cancelled when the worker stops, and never by a timeout. An error means that
// the worker cannot go on; a task that merely failed says so in its result.
type Handler func(ctx context.Context, task Task) ([]byte, error)

// Work runs the tasks of the named queue, at most concurrency at a time, until
// ctx ends, a handler fails or Redis is lost. It waits for the handlers and
// returns that cause. A task that was cut short gets no result.
func (r *Redis) Work(ctx context.Context, name string, concurrency int, handle Handler) error {
	return r.work(ctx, []string{name}, concurrency, nil, handle)
}

// A WorkerConfig says which tasks a worker takes from the queues that senders share.
type WorkerConfig struct {
	Lanes       []string // names of shared queues; one is served only while those before it are empty
	Concurrency int
	Drain       <-chan struct{} // once closed, the tasks that have begun are the last
}

// Serve is Work for shared queues. It returns nil once it is drained.
func (r *Redis) Serve(ctx context.Context, cfg WorkerConfig, handle Handler) error {
	var queues []string
	for _, name := range cfg.Lanes {
		queues = append(queues, sharedQueueName(name))
	}
	return r.work(ctx, queues, cfg.Concurrency, cfg.Drain, handle)
}

func (r *Redis) work(ctx context.Context, queues []string, concurrency int, drain <-chan struct{}, handle Handler) error {
	if concurrency < 1 {
		return fmt.Errorf("a worker needs a concurrency of at least 1, not %d", concurrency)
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	w := &worker{redis: r, handle: handle, slots: make(chan struct{}, concurrency), stop: stop}

	wakeup := newWakeupHook(r, queues, ctx.Done(), stop)
	client := r.newClient()
	defer client.Close() // only after Shutdown: asynq panics if its subscription is closed under it
	client.AddHook(wakeup)

	priorities := map[string]int{}
	for i, name := range queues {
		priorities[name] = len(queues) - i
	}
	server := asynq.NewServerFromRedisClient(client, asynq.Config{
		Concurrency:       concurrency,
		Queues:            priorities,
		StrictPriority:    true,
		ShutdownTimeout:   forever,          // the handlers have deadlines of their own
		TaskCheckInterval: time.Microsecond, // the hook does the waiting
		Logger:            asynqLog{log: r.log.With("from", "asynq"), stopping: ctx.Done()},
		LogLevel:          asynq.WarnLevel,
	})
	err := server.Start(asynq.HandlerFunc(func(taskCtx context.Context, task *asynq.Task) error {
		// Not asynq's context, which ends with a 30 s lease, and does not end at shutdown.
		id, _ := asynq.GetTaskID(taskCtx)
		w.run(ctx, id, task)
		return nil // or asynq would keep the task in its archive
	}))
	if err != nil {
		return fmt.Errorf("starting the worker: %w", err)
	}
	var listening sync.WaitGroup
	listening.Go(func() { wakeup.listen(ctx) })

	select {
	case <-ctx.Done():
	case <-drain:
	}
	server.Shutdown()
	for range concurrency {
		w.slots <- struct{}{}
	}
	cause := context.Cause(ctx)
	stop(nil)
	listening.Wait()
	return cause
}

type worker struct {
	redis  *Redis
	handle Handler
	slots  chan struct{} // asynq frees a slot of its own when it gives up on a handler that still runs
	stop   context.CancelCauseFunc
}

func (w *worker) run(ctx context.Context, id string, task *asynq.Task) {
	select {
	case w.slots <- struct{}{}:
		defer func() { <-w.slots }()
	case <-ctx.Done():
	}
	if ctx.Err() != nil {
		return
	}
	if err := w.handleTask(ctx, id, task); err != nil {
		w.stop(err)
	}
}

func (w *worker) handleTask(ctx context.Context, id string, task *asynq.Task) (err error) {
	defer func() { // asynq would swallow a panic, and the sender wait for ever
		if cause := recover(); cause != nil {
			err = fmt.Errorf("task %s met a bug, please report it: %v\n%s", id, cause, debug.Stack())
		}
	}()
	if err := checkVersion(task.Headers()[versionField]); err != nil {
		return err
	}
	from := task.Headers()[fromField]
	id = strings.TrimPrefix(id, from+"/")
	payload, err := w.handle(ctx, Task{ID: id, From: from, Payload: task.Payload()})
	if err != nil {
		return err
	}
	// Work that is done is reported even while stopping.
	return w.redis.SendResult(context.WithoutCancel(ctx), from, id, payload)
}
