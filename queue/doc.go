// Package queue carries tasks to workers over asynq, and their results back on a Redis stream.
//
// Redis is only a message queue. The sender keeps the record of what is to be done,
// holds a small window of tasks here, and sends a task again, under a new id,
// if it seems to be lost. So the queue never retries a task and never times
// one out, and a call that cannot tell what became of its message fails with
// [ErrLost] rather than guess.
//
// [Connect] reaches a Redis server or starts a private one. The sender then
// calls [Redis.Open], and each worker [Redis.Work], with the same name. Workers
// that serve many senders call [Redis.Serve], and find them in a [Registry].
package queue
