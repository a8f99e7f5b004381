package coordinator

import (
	"context"

	"github.com/copal-archive/copal/internal/cluster"
)

// A dispatcher hands tasks to whoever runs them. There are two: localDispatcher in this process, and redisDispatcher over asynq.
type dispatcher interface {
	send(context.Context, []task) error
	results() <-chan taskResult
	acknowledge(context.Context, []taskResult) error // once they are stored

	checkWorkers(context.Context) error
	setFlush(bool) // asks workers to upload their files at once
}

// A taskResult is the reply to a task or, if it has none, the manifest of a worker's file.
type taskResult struct {
	cluster.Result

	// Only the localDispatcher sets these.
	notStarted bool   // the page must wait for another turn on its host
	slowedHost string // the host that asked, in this result, for a slower pace
}

// receiveReady appends the results that need no waiting for.
func receiveReady(from <-chan taskResult, results []taskResult) []taskResult {
	for range len(from) {
		results = append(results, <-from)
	}
	return results
}
