package cluster

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/copal-archive/copal/capture"
	"github.com/copal-archive/copal/internal/net/cookies"
	"github.com/copal-archive/copal/queue"
)

// The names of the registries in Redis.
const (
	CrawlRegistry  = "crawls"  // of CrawlConfigs
	WorkerRegistry = "workers" // of Heartbeats
)

// manifestID takes the place of a task's id in a result that is the manifest of an uploaded file.
const manifestID = "receipt"

// A Priority orders the queues of one mode.
type Priority string

// The priorities, first to last.
const (
	Curator Priority = "curator" // a person is waiting
	Patch   Priority = "patch"   // a page that is captured again, to fill a gap
	Bulk    Priority = "bulk"
)

// QueueName names a queue that all crawls share.
func QueueName(mode capture.Mode, p Priority) string { return string(mode) + "." + string(p) }

// The payloads shadow the Cookies of what they embed with a type that survives JSON.
type (
	// A Task asks for a page.
	Task struct {
		capture.Request
		Cookies cookies.List `json:"cookies,omitempty"`
		RunID   string       `json:"run,omitempty"` // of the CrawlConfig that it belongs to
	}
	// A Reply is a Task's result.
	Reply struct {
		capture.Result
		Cookies    cookies.List `json:"cookies,omitempty"`
		AwaitsFile string       `json:"awaits,omitempty"`   // the file that must reach the store before the page is safe
		Declined   string       `json:"declined,omitempty"` // why the page must go to another worker
	}
)

// Handler wraps a function that captures a page in the decoding of tasks and the encoding of replies.
func Handler(capturePage func(context.Context, queue.Task, Task) (Reply, error)) queue.Handler {
	return func(ctx context.Context, message queue.Task) ([]byte, error) {
		var task Task
		if err := json.Unmarshal(message.Payload, &task); err != nil {
			return nil, fmt.Errorf("reading task %s: %w", message.ID, err)
		}
		task.Request.Cookies = task.Cookies
		reply, err := capturePage(ctx, message, task)
		if err != nil {
			return nil, err
		}
		reply.Cookies = reply.Result.Cookies
		return json.Marshal(reply)
	}
}

// A Result is a message to the coordinator: the Reply to a task, or else the Manifest of an uploaded file.
type Result struct {
	TaskID   string
	Reply    *Reply
	Manifest []byte

	message queue.Result
}

func decodeResults(messages []queue.Result) ([]Result, error) {
	results := make([]Result, len(messages))
	for i, message := range messages {
		if message.TaskID == manifestID {
			results[i] = Result{Manifest: message.Payload, message: message}
			continue
		}
		reply := new(Reply)
		if err := json.Unmarshal(message.Payload, reply); err != nil {
			return nil, fmt.Errorf("reading the result of task %s: %w", message.TaskID, err)
		}
		reply.Result.Cookies = reply.Cookies
		results[i] = Result{TaskID: message.TaskID, Reply: reply, message: message}
	}
	return results, nil
}
