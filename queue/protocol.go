package queue

import (
	"errors"
	"fmt"
)

// version is in every task and result. It changes whenever they or their payloads change incompatibly.
const version = "2"

const (
	taskType     = "copal:task"
	versionField = "version"
	fromField    = "from"
	idField      = "id"
	payloadField = "payload"
)

var (
	// ErrLost means that Redis went away or forgot the queue. Tasks and results under way may be gone.
	ErrLost = errors.New("lost Redis")
	// ErrVersion means that the other end speaks another version of the protocol.
	ErrVersion = errors.New("incompatible releases of Copal share this queue: run the same release on every machine")
)

// A Task is one piece of work.
type Task struct {
	ID      string // unique in its queue: a second attempt needs a new one
	Payload []byte

	Lane string // the name of the shared queue that it is sent on; "" for its sender's own queue
	From string // its sender's queue, as a worker gets it
}

// sharedQueueName has the version in it, so that no worker takes a task that it cannot read.
func sharedQueueName(name string) string { return "copal.v" + version + "." + name }

// A Result is what a worker made of a Task.
type Result struct {
	TaskID  string
	Payload []byte

	entry string // in the stream
}

func checkVersion(theirs string) error {
	if theirs != version {
		return fmt.Errorf("got protocol version %q, not %q: %w", theirs, version, ErrVersion)
	}
	return nil
}

func resultsKey(name string) string { return "copal:{" + name + "}:results" }

// wakeupChannel is where a sender tells workers that there are new tasks.
func wakeupChannel(name string) string { return "copal:{" + name + "}:bell" }
