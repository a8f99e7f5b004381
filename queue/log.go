package queue

import (
	"context"
	"fmt"
	"log/slog"
	"sync"

	"github.com/redis/go-redis/v9"
)

// silenceClient keeps go-redis, whose one logger is global, from printing the errors that it also returns.
var silenceClient = sync.OnceFunc(func() { redis.SetLogger(clientLog{}) })

type clientLog struct{}

func (clientLog) Printf(ctx context.Context, format string, args ...any) {
	slog.DebugContext(ctx, fmt.Sprintf(format, args...), "from", "go-redis")
}

// asynqLog passes on asynq's complaints. Those of a stopping worker only echo the error that Work returns.
type asynqLog struct {
	log      *slog.Logger
	stopping <-chan struct{}
}

func (l asynqLog) Debug(args ...any) { l.log.Debug(fmt.Sprint(args...)) }
func (l asynqLog) Info(args ...any)  { l.Debug(args...) }
func (l asynqLog) Error(args ...any) { l.Warn(args...) }
func (l asynqLog) Fatal(args ...any) { l.log.Error(fmt.Sprint(args...)) }

func (l asynqLog) Warn(args ...any) {
	select {
	case <-l.stopping:
		l.Debug(args...)
	default:
		l.log.Warn(fmt.Sprint(args...))
	}
}
