package cluster

import (
	"maps"
	"slices"

	"github.com/copal-archive/copal/queue"
)

// maxMisses is how many checks in a row may find a task or a file in no heartbeat. It takes one interval to appear there.
const maxMisses = 4

// Leases lists what a crawl's workers hold: tasks, and files that they have yet to upload.
// It outlasts a connection to Redis, and is for one goroutine at a time.
type Leases struct {
	tasks    map[string]*remoteTask // by id
	files    map[string]int         // each with its misses
	uploaded map[string]bool        // a page's reply may come after its file's manifest
}

type remoteTask struct {
	queue.Task // without its payload
	misses     int
}

// NewLeases returns an empty list.
func NewLeases() *Leases {
	return &Leases{tasks: map[string]*remoteTask{}, files: map[string]int{}, uploaded: map[string]bool{}}
}

// AddTask notes a task that is to be sent on a shared queue.
func (l *Leases) AddTask(id, queueName string) {
	l.tasks[id] = &remoteTask{Task: queue.Task{ID: id, Lane: queueName}}
}

// RemoveTask forgets a task that has ended or has been reclaimed.
func (l *Leases) RemoveTask(id string) { delete(l.tasks, id) }

// TaskCount counts the tasks that are with workers, or wait for one.
func (l *Leases) TaskCount() int { return len(l.tasks) }

// AwaitFile notes that a page depends on a worker's file. It returns false if the file is already uploaded.
func (l *Leases) AwaitFile(name string) bool {
	if l.uploaded[name] {
		return false
	}
	l.files[name] = 0
	return true
}

// MarkUploaded ends the wait for a file whose manifest has come.
func (l *Leases) MarkUploaded(name string) {
	l.uploaded[name] = true
	delete(l.files, name)
}

// RemoveFile forgets a file that has been reclaimed.
func (l *Leases) RemoveFile(name string) { delete(l.files, name) }

// Files returns the files that are awaited.
func (l *Leases) Files() []string { return slices.Collect(maps.Keys(l.files)) }

// FileCount counts them.
func (l *Leases) FileCount() int { return len(l.files) }

func (l *Leases) lostFiles(held map[string]bool) (lost []string) {
	for name := range l.files {
		if held[name] {
			l.files[name] = 0
			continue
		}
		l.files[name]++
		if l.files[name] >= maxMisses {
			lost = append(lost, name)
		}
	}
	return lost
}

func (d *Dispatcher) lostTasks(held map[string]bool, cancelPending bool) (lost []string, err error) {
	for id, task := range d.leases.tasks {
		if held[taskKey(d.crawl, id)] {
			task.misses = 0
			continue
		}
		isLost, err := d.countMiss(task, cancelPending)
		if err != nil {
			return nil, err
		}
		if isLost {
			lost = append(lost, id)
		}
	}
	return lost, nil
}

// countMiss decides about a task that is in no heartbeat. One that still waits in its queue is not lost.
func (d *Dispatcher) countMiss(task *remoteTask, cancelPending bool) (lost bool, err error) {
	if cancelPending {
		cancelled, err := d.queue.Cancel(task.Task)
		if err != nil || cancelled {
			return cancelled, err
		}
	}
	task.misses++
	if task.misses == 1 { // most tasks end before a second check, and so cost no question to Redis
		return false, nil
	}
	pending, err := d.queue.IsPending(task.Task)
	if err != nil {
		return false, err
	}
	if pending {
		task.misses = 0
	}
	return task.misses >= maxMisses, nil
}
