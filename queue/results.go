package queue

import (
	"context"
	"errors"
	"iter"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	// Reading as a group makes Redis say so if it has forgotten the stream, where a plain read would wait for ever.
	readerGroup = "sender"
	readBatch   = 256
	readBlock   = 2 * time.Second
)

// Results yields results as they arrive, in batches, until ctx ends or it has yielded an error.
func (q *Queue) Results(ctx context.Context) iter.Seq2[[]Result, error] {
	return func(yield func([]Result, error) bool) {
		// Only closing its client interrupts a blocked read.
		client := q.redis.newClient()
		defer client.Close()
		defer context.AfterFunc(ctx, func() { _ = client.Close() })()
		for {
			results, err := q.read(ctx, client)
			if ctx.Err() != nil {
				return
			}
			if (len(results) > 0 || err != nil) && (!yield(results, err) || err != nil) {
				return
			}
		}
	}
}

func (q *Queue) read(ctx context.Context, client *redis.Client) ([]Result, error) {
	ctx, cancel := context.WithTimeout(ctx, readBlock+commandTimeout)
	defer cancel()
	streams, err := client.XReadGroup(ctx, &redis.XReadGroupArgs{
		Group: readerGroup, Consumer: readerGroup, Streams: []string{resultsKey(q.name), ">"}, Count: readBatch, Block: readBlock,
	}).Result()
	if errors.Is(err, redis.Nil) {
		return nil, nil
	} else if err != nil {
		return nil, q.redis.lost("waiting for results", err)
	}
	return decodeResults(streams[0].Messages)
}

// Unacknowledged returns, without waiting, every result that has not been passed
// to Ack, whether or not Results yielded it. A sender that stops collects them last.
func (q *Queue) Unacknowledged(ctx context.Context) ([]Result, error) {
	messages, err := q.redis.client.XRange(ctx, resultsKey(q.name), "-", "+").Result()
	if err != nil {
		return nil, q.redis.lost("collecting the last results", err)
	}
	return decodeResults(messages)
}

// Ack lets Redis forget results. Call it once they are stored.
func (q *Queue) Ack(ctx context.Context, results ...Result) error {
	if len(results) == 0 {
		return nil
	}
	entries := make([]string, len(results))
	for i, result := range results {
		entries[i] = result.entry
	}
	pipe := q.redis.client.Pipeline()
	pipe.XAck(ctx, resultsKey(q.name), readerGroup, entries...)
	pipe.XDel(ctx, resultsKey(q.name), entries...)
	if _, err := pipe.Exec(ctx); err != nil {
		return q.redis.lost("acknowledging results", err)
	}
	return nil
}

// SendResult sends a result to the named queue, if that is still there. It need not belong to a task.
func (r *Redis) SendResult(ctx context.Context, name, taskID string, payload []byte) error {
	err := r.client.XAdd(ctx, &redis.XAddArgs{
		Stream: resultsKey(name), NoMkStream: true, Values: []any{versionField, version, idField, taskID, payloadField, payload},
	}).Err()
	if err != nil && !errors.Is(err, redis.Nil) {
		return r.lost("sending a result", err)
	}
	return nil
}

func decodeResults(messages []redis.XMessage) ([]Result, error) {
	results := make([]Result, len(messages))
	for i, message := range messages {
		field := func(name string) string {
			value, _ := message.Values[name].(string)
			return value
		}
		if err := checkVersion(field(versionField)); err != nil {
			return nil, err
		}
		results[i] = Result{TaskID: field(idField), Payload: []byte(field(payloadField)), entry: message.ID}
	}
	return results, nil
}
