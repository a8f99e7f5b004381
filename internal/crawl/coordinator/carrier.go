package coordinator

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/copal-archive/copal/internal/cluster"
	"github.com/copal-archive/copal/queue"
)

// A dispatcher takes tasks to whoever runs them. What comes back arrives on a channel.
type dispatcher interface {
	send(context.Context, []task) error
	acknowledge(context.Context, []taskResult) error // once they are stored
	checkWorkers(context.Context) error
}

// An taskResult is the reply to a task or, if it has none, the receipt for a worker's file.
type taskResult struct {
	taskID string
	reply  *cluster.Reply

	raw          queue.Result // over Redis
	troubledHost string       // directly
}

func receiveAll(arrivals <-chan taskResult, taken []taskResult) []taskResult {
	for range len(arrivals) {
		taken = append(taken, <-arrivals)
	}
	return taken
}

// redisDispatcher is the carrier for all crawls but direct ones.
type redisDispatcher struct {
	*coordinator
	redis *queue.Redis
	queue *queue.Queue
}

func (r redisDispatcher) send(ctx context.Context, tasks []task) error {
	envelopes := make([]queue.Task, len(tasks))
	for i, t := range tasks {
		payload, err := json.Marshal(cluster.Task{Request: t.request, Cookies: t.request.Cookies, RunID: r.workers.run})
		if err != nil {
			return fmt.Errorf("writing the task for %s: %w", t.request.URL, err)
		}
		envelopes[i] = queue.Task{ID: t.id, Lane: t.queueName, Payload: payload}
	}
	return r.queue.Send(ctx, envelopes...)
}

func (r redisDispatcher) acknowledge(ctx context.Context, arrivals []taskResult) error {
	results := make([]queue.Result, len(arrivals))
	for i, a := range arrivals {
		results[i] = a.raw
	}
	return r.queue.Ack(ctx, results...)
}

func (r redisDispatcher) receive(ctx context.Context, arrivals chan<- taskResult) error {
	for results, err := range r.queue.Results(ctx) {
		if err != nil {
			return err
		}
		read, err := readResults(results)
		if err != nil {
			return err
		}
		for _, a := range read {
			select {
			case arrivals <- a:
			case <-ctx.Done():
			}
		}
	}
	return nil
}

func readResults(results []queue.Result) (arrivals []taskResult, err error) {
	for _, result := range results {
		a := taskResult{taskID: result.TaskID, raw: result}
		if result.TaskID != cluster.UploadManifestID {
			if a.reply, err = cluster.ReadReply(result); err != nil {
				return nil, err
			}
		}
		arrivals = append(arrivals, a)
	}
	return arrivals, nil
}

// collect withdraws the tasks that no worker has taken, and returns the results that have not been stored.
func (r redisDispatcher) collect(ctx context.Context) []taskResult {
	if len(r.running) == 0 {
		return nil
	}
	results, err := r.queue.Unacknowledged(ctx)
	if err != nil {
		r.cfg.Log.DebugContext(ctx, "pages in flight will be captured again", "error", err)
		return nil
	}
	for _, e := range r.workers.tasks {
		r.queue.Withdraw(e.Task)
	}
	arrivals, _ := readResults(results) // likewise
	return arrivals
}

func localHandler(capture Capture) queue.Handler {
	return cluster.Handler(func(ctx context.Context, _ queue.Task, t cluster.Task) (cluster.Reply, error) {
		result, err := capture(ctx, t.Request)
		if err != nil {
			return cluster.Reply{}, err
		}
		return cluster.Reply{Result: *result}, nil
	})
}
