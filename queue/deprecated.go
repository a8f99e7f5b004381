package queue

import "context"

// Board is the old name of [Registry].
//
// Deprecated: Use [Registry].
type Board = Registry

// Shift is the old name of [WorkerConfig].
//
// Deprecated: Use [WorkerConfig].
type Shift = WorkerConfig

// Board returns the registry with this name.
//
// Deprecated: Use [Redis.Registry].
func (r *Redis) Board(name string) Registry { return r.Registry(name) }

// Tell sends a result to the named queue.
//
// Deprecated: Use [Redis.SendResult].
func (r *Redis) Tell(ctx context.Context, name, taskID string, payload []byte) error {
	return r.SendResult(ctx, name, taskID, payload)
}

// Ask is [Redis.Call] with nil in place of an error.
//
// Deprecated: Use [Redis.Call].
func (r *Redis) Ask(ctx context.Context, name string, question []byte) []byte {
	response, _ := r.Call(ctx, name, question)
	return response
}

// Answer responds to the workers' calls.
//
// Deprecated: Use [Queue.ServeCalls].
func (q *Queue) Answer(ctx context.Context, answer func(question []byte) []byte) {
	q.ServeCalls(ctx, answer)
}

// IsWaiting is [Queue.IsPending] with false in place of an error.
//
// Deprecated: Use [Queue.IsPending].
func (q *Queue) IsWaiting(task Task) bool {
	pending, _ := q.IsPending(task)
	return pending
}

// Withdraw is [Queue.Cancel] with false in place of an error.
//
// Deprecated: Use [Queue.Cancel].
func (q *Queue) Withdraw(task Task) bool {
	cancelled, _ := q.Cancel(task)
	return cancelled
}
