package queue

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
)

// maxWakeupWait bounds the wait for a task whose sender died before it sent the wake-up message.
const maxWakeupWait = time.Second

// A wakeupHook turns asynq's polling into waiting. asynq sleeps a fixed time when it finds the queue empty, which starves
// a small window if long and burns CPU if short. As a hook in asynq's client, this delays the reply "empty" until the
// sender publishes a wake-up message. It also sees the failures that asynq would retry for ever.
type wakeupHook struct {
	redis    *Redis
	queues   []string // in the order that asynq tries them
	notified chan struct{}
	stopping <-chan struct{}
	stop     context.CancelCauseFunc
	broken   atomic.Bool
}

func newWakeupHook(r *Redis, queues []string, stopping <-chan struct{}, stop context.CancelCauseFunc) *wakeupHook {
	return &wakeupHook{redis: r, queues: queues, notified: make(chan struct{}, 1), stopping: stopping, stop: stop}
}

// listen passes on the sender's wake-up messages until ctx ends.
func (h *wakeupHook) listen(ctx context.Context) {
	var channels []string
	for _, name := range h.queues {
		channels = append(channels, wakeupChannel(name))
	}
	subscription := h.redis.client.Subscribe(ctx, channels...)
	defer subscription.Close()
	defer context.AfterFunc(ctx, func() { _ = subscription.Close() })()
	for {
		// The first message confirms the subscription, and so covers the messages from before it.
		if _, err := subscription.Receive(context.WithoutCancel(ctx)); err != nil {
			h.stop(h.redis.lost("waiting for tasks", err))
			return
		}
		select {
		case h.notified <- struct{}{}:
		default:
		}
	}
}

func (h *wakeupHook) wait() {
	select {
	case <-h.notified:
	case <-h.stopping:
	case <-time.After(maxWakeupWait):
	}
}

func (h *wakeupHook) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		if h.broken.Load() {
			return ErrLost // or shutting down would wait out one timeout after another
		}
		err := next(ctx, cmd)
		_, fromServer := errors.AsType[redis.Error](err)
		switch name, isDequeue := dequeuedFrom(cmd); {
		case err == nil, redis.HasErrorPrefix(err, "NOSCRIPT"):
		case isDequeue && errors.Is(err, redis.Nil):
			if name == h.queues[len(h.queues)-1] {
				h.wait()
			}
		case isDequeue || !fromServer:
			h.broken.Store(true)
			h.stop(h.redis.lost("taking tasks", err))
		}
		return err
	}
}

func (h *wakeupHook) DialHook(next redis.DialHook) redis.DialHook { return next }

func (h *wakeupHook) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return next
}

// dequeuedFrom knows asynq's dequeue script by its first key, a queue's list of pending tasks.
func dequeuedFrom(cmd redis.Cmder) (name string, isDequeue bool) {
	const firstKey = 3 // after the command, the script and the number of keys
	if !strings.HasPrefix(cmd.Name(), "eval") || len(cmd.Args()) <= firstKey {
		return "", false
	}
	key, _ := cmd.Args()[firstKey].(string)
	return strings.CutSuffix(strings.TrimPrefix(key, "asynq:{"), "}:pending")
}
