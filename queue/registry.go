package queue

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
)

// A Registry lists the live users of a server. An entry lasts only while it is renewed.
type Registry struct {
	redis *Redis
	key   string
}

// Registry returns the one with this name.
func (r *Redis) Registry(name string) Registry { return Registry{r, "copal:{board." + name + "}"} }

// Post adds or renews an entry.
func (g Registry) Post(ctx context.Context, name string, entry []byte, lifetime time.Duration) error {
	pipe := g.redis.client.TxPipeline()
	pipe.Set(ctx, g.key+":"+name, version+"\n"+string(entry), lifetime)
	pipe.SAdd(ctx, g.key, name)
	if _, err := pipe.Exec(ctx); err != nil {
		return g.redis.lost("posting an entry", err)
	}
	return nil
}

// Remove deletes an entry early. If that fails, it expires.
func (g Registry) Remove(ctx context.Context, name string) { g.redis.client.Del(ctx, g.key+":"+name) }

// Get returns an entry of this protocol version, or nil.
func (g Registry) Get(ctx context.Context, name string) ([]byte, error) {
	text, err := g.redis.client.Get(ctx, g.key+":"+name).Result()
	if err != nil && !errors.Is(err, redis.Nil) {
		return nil, g.redis.lost("reading an entry", err)
	}
	if entry, ours := strings.CutPrefix(text, version+"\n"); ours {
		return []byte(entry), nil
	}
	return nil, nil
}

// All returns the entries by name and, for each that is of another protocol version, an [ErrVersion].
func (g Registry) All(ctx context.Context) (entries map[string][]byte, incompatible map[string]error, err error) {
	names, err := g.redis.client.SMembers(ctx, g.key).Result()
	var texts []any
	if err == nil && len(names) > 0 {
		keys := make([]string, len(names))
		for i, name := range names {
			keys[i] = g.key + ":" + name
		}
		texts, err = g.redis.client.MGet(ctx, keys...).Result()
	}
	if err != nil {
		return nil, nil, g.redis.lost("reading the entries", err)
	}
	entries, incompatible = map[string][]byte{}, map[string]error{}
	for i, name := range names {
		text, found := texts[i].(string)
		theirs, entry, _ := strings.Cut(text, "\n")
		if !found {
			g.redis.client.SRem(ctx, g.key, name) // if it has just come back, its next renewal adds it
		} else if err := checkVersion(theirs); err != nil {
			incompatible[name] = err
		} else {
			entries[name] = []byte(entry)
		}
	}
	return entries, incompatible, nil
}
