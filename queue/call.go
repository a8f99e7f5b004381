package queue

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	callTimeout  = 2 * time.Second
	callHandlers = 4
)

func callChannel(name string) string { return "copal:{" + name + "}:questions" }

// Call sends a request to the sender of the named queue. It returns a nil response if none comes in time.
func (r *Redis) Call(ctx context.Context, name string, request []byte) ([]byte, error) {
	replyKey := callChannel(name) + ":" + rand.Text()
	listeners, err := r.client.Publish(ctx, callChannel(name), replyKey+"\n"+string(request)).Result()
	if err != nil {
		return nil, r.lost("calling the sender", err)
	}
	if listeners == 0 {
		return nil, nil
	}
	reply, err := r.client.BLPop(ctx, callTimeout, replyKey).Result()
	if err != nil && !errors.Is(err, redis.Nil) {
		return nil, r.lost("waiting for the sender's response", err)
	}
	if len(reply) != 2 || reply[1] == "" {
		return nil, nil
	}
	return []byte(reply[1]), nil
}

// ServeCalls responds to the workers' [Redis.Call], several at a time, until ctx ends.
func (q *Queue) ServeCalls(ctx context.Context, respond func(request []byte) []byte) {
	subscription := q.redis.client.Subscribe(ctx, callChannel(q.name))
	context.AfterFunc(ctx, func() { _ = subscription.Close() })
	requests := subscription.Channel()
	var all sync.WaitGroup
	for range callHandlers {
		all.Go(func() {
			for message := range requests {
				replyKey, request, _ := strings.Cut(message.Payload, "\n")
				pipe := q.redis.client.Pipeline()
				pipe.LPush(ctx, replyKey, respond([]byte(request)))
				pipe.Expire(ctx, replyKey, 2*callTimeout)
				_, _ = pipe.Exec(ctx) // the worker does without
			}
		})
	}
	all.Wait()
}
