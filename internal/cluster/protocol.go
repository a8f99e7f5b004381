// Package cluster is the workers' side of a crawl on many machines, and what they and its coordinator tell each other.
//
// Nothing here is the record of anything. A coordinator posts its Order, and each worker its Claims, for as
// long as they live. What no living worker claims, the coordinator takes back. docs/cluster.md has the whole story.
package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/copal-archive/copal/capture"
	"github.com/copal-archive/copal/internal/net/cookies"
	"github.com/copal-archive/copal/queue"
)

// The boards, and how their notices are kept up.
const (
	CrawlRegistry  = "crawls"
	WorkerRegistry = "workers"

	HeartbeatInterval = time.Second
	HeartbeatTimeout  = 6 * time.Second
)

// UploadManifestID stands in place of a task's id, in a result that is the receipt for a shipped file.
const UploadManifestID = "receipt"

// A Priority is a lane's place in the order in which workers serve those of one mode.
type Priority string

// The priorities, first to last.
const (
	Curator Priority = "curator" // a person is waiting
	Patch   Priority = "patch"   // a page that is taken again, to mend a gap
	Bulk    Priority = "bulk"
)

// QueueName names a queue that all crawls share.
func QueueName(mode capture.Mode, p Priority) string { return string(mode) + "." + string(p) }

// Heartbeat are what a worker says of itself.
type Heartbeat struct {
	Slots map[capture.Mode]int `json:"slots"`
	Held  []string             `json:"held"` // the tasks that it runs, by TaskClaim, and its unshipped files
}

// TaskKey names a task of a crawl.
func TaskKey(crawl, taskID string) string { return crawl + "/" + taskID }

// The payloads hide the Cookies of what they embed behind a type that survives JSON.
type (
	// A Task asks for a page.
	Task struct {
		capture.Request
		Cookies cookies.List `json:"cookies,omitempty"`
		RunID   string       `json:"run,omitempty"` // of the Order that it belongs to
	}
	// A Reply is what came of it.
	Reply struct {
		capture.Result
		Cookies    cookies.List `json:"cookies,omitempty"`
		AwaitsFile string       `json:"awaits,omitempty"`   // the file that must reach the store before the page is safe
		Declined   string       `json:"declined,omitempty"` // why the page is to go to another worker
		Unstarted  bool         `json:"-"`                  // it is to wait for another turn on its host
	}
)

// Handler makes a queue's handler of a function that takes a page.
func Handler(take func(context.Context, queue.Task, Task) (Reply, error)) queue.Handler {
	return func(ctx context.Context, envelope queue.Task) ([]byte, error) {
		var task Task
		if err := json.Unmarshal(envelope.Payload, &task); err != nil {
			return nil, fmt.Errorf("reading task %s: %w", envelope.ID, err)
		}
		task.Request.Cookies = task.Cookies
		reply, err := take(ctx, envelope, task)
		if err != nil {
			return nil, err
		}
		reply.Cookies = reply.Result.Cookies
		return json.Marshal(reply)
	}
}

// ReadReply reads what a Handler has written.
func ReadReply(result queue.Result) (*Reply, error) {
	var reply Reply
	if err := json.Unmarshal(result.Payload, &reply); err != nil {
		return nil, fmt.Errorf("reading the result of task %s: %w", result.TaskID, err)
	}
	reply.Result.Cookies = reply.Cookies
	return &reply, nil
}
