package queue

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/hibiken/asynq"
)

// forever stands in for no timeout, which asynq reads as 30 minutes.
const forever = 100 * 365 * 24 * time.Hour

var validName = regexp.MustCompile(`^[\w.-]+$`)

// A Queue is the sender's end of a named queue. It is safe for concurrent use.
type Queue struct {
	redis     *Redis
	name      string
	tasks     *asynq.Client
	inspector *asynq.Inspector
}

// Open makes the named queue, which has one sender at a time, and drops whatever
// an earlier sender left in it. A name is made of letters, digits, "_", "." and "-".
func (r *Redis) Open(ctx context.Context, name string) (*Queue, error) {
	if !validName.MatchString(name) {
		return nil, fmt.Errorf("the queue name %q may hold only letters, digits, _ . and -", name)
	}
	q := &Queue{redis: r, name: name, tasks: asynq.NewClientFromRedisClient(r.client), inspector: asynq.NewInspectorFromRedisClient(r.client)}
	if err := q.Remove(ctx); err != nil {
		return nil, err
	}
	if err := r.client.XGroupCreateMkStream(ctx, resultsKey(name), readerGroup, "0").Err(); err != nil {
		return nil, fmt.Errorf("making the stream of results (Redis 6.2 or later is needed): %w", err)
	}
	return q, nil
}

// Send hands tasks to the workers. Each is run at most once.
func (q *Queue) Send(ctx context.Context, tasks ...Task) error {
	if len(tasks) == 0 {
		return nil
	}
	headers := map[string]string{versionField: version, fromField: q.name}
	toWake := map[string]bool{}
	for _, task := range tasks {
		name, id := q.asynqNames(task)
		toWake[name] = true
		_, err := q.tasks.EnqueueContext(ctx, asynq.NewTaskWithHeaders(taskType, task.Payload, headers),
			asynq.Queue(name), asynq.TaskID(id), asynq.MaxRetry(0), asynq.Timeout(forever))
		if errors.Is(err, asynq.ErrTaskIDConflict) {
			return fmt.Errorf("sending task %s: its id is in use", task.ID)
		} else if err != nil {
			return q.redis.lost("sending a task", err)
		}
	}
	for name := range toWake {
		if err := q.redis.client.Publish(ctx, wakeupChannel(name), "").Err(); err != nil {
			return q.redis.lost("waking the workers", err)
		}
	}
	return nil
}

// asynqNames returns a task's queue and id as asynq knows them.
func (q *Queue) asynqNames(task Task) (name, id string) {
	if task.Lane == "" {
		return q.name, q.name + "/" + task.ID
	}
	return sharedQueueName(task.Lane), q.name + "/" + task.ID
}

// IsPending reports whether a task is in the queue, and no worker has taken it yet.
func (q *Queue) IsPending(task Task) (bool, error) {
	info, err := q.inspector.GetTaskInfo(q.asynqNames(task))
	if errors.Is(err, asynq.ErrTaskNotFound) || errors.Is(err, asynq.ErrQueueNotFound) {
		return false, nil
	}
	if err != nil {
		return false, q.redis.lost("looking for a task", err)
	}
	return info.State == asynq.TaskStatePending, nil
}

// Cancel deletes a pending task. It returns false if a worker has taken the task, or it is not there.
func (q *Queue) Cancel(task Task) (bool, error) {
	deleteErr := q.inspector.DeleteTask(q.asynqNames(task))
	if deleteErr == nil {
		return true, nil
	}
	// asynq exports no error for "a worker has it", so the task's state must tell.
	pending, err := q.IsPending(task)
	if err != nil {
		return false, err
	}
	if pending {
		return false, q.redis.lost("cancelling a task", deleteErr)
	}
	return false, nil
}

// Remove deletes the queue, with its tasks and results, from the server.
func (q *Queue) Remove(ctx context.Context) error {
	// asynq's own DeleteQueue refuses while a killed worker's tasks count as active.
	client, keys := q.redis.client, []string{resultsKey(q.name)}
	found := client.Scan(ctx, 0, "asynq:{"+q.name+"}:*", 1000).Iterator()
	keys = slices.AppendSeq(keys, found.Vals(ctx))
	err := found.Err()
	if err == nil {
		err = client.Unlink(ctx, keys...).Err()
	}
	if err == nil {
		err = client.SRem(ctx, "asynq:queues", q.name).Err()
	}
	if err != nil {
		return q.redis.lost("clearing the queue", err)
	}
	return nil
}
