package queue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	commandTimeout = 5 * time.Second

	maxIdleTime        = 50 * time.Second       // load balancers drop a connection, without a word, after a minute or more
	maxIdleTimeOverTLS = 900 * time.Millisecond // the least timeout that a server can have is a second
)

// Redis is a connection to a server. It is safe for concurrent use.
type Redis struct {
	options redis.Options
	client  *redis.Client
	private *privateServer // nil if the server is someone else's
	log     *slog.Logger
}

// Connect reaches the server at a redis://, rediss:// or unix:// URL. Given an
// empty URL, it starts a private server that keeps nothing on disk and ends with
// Close or with this process. A nil log discards what asynq has to say.
func Connect(ctx context.Context, serverURL string, log *slog.Logger) (*Redis, error) {
	silenceClient()
	r := &Redis{log: cmp.Or(log, slog.New(slog.DiscardHandler))}
	var err error
	if serverURL != "" {
		r.options, err = parseURL(serverURL)
	} else if r.private, err = startPrivate(ctx); err == nil {
		r.options = redis.Options{Network: "unix", Addr: r.private.socket}
	}
	if err != nil {
		return nil, err
	}
	r.client = r.newClient()
	if err := r.client.Ping(ctx).Err(); err != nil {
		err = fmt.Errorf("connecting to Redis at %s (check that it runs, and the URL's address and password): %w", r.options.Addr, err)
		return nil, errors.Join(err, r.Close())
	}
	if err := r.client.Publish(ctx, wakeupChannel("check"), "").Err(); err != nil { // a new user has no right to channels
		return nil, errors.Join(r.lost("trying a channel", err), r.Close())
	}
	return r, nil
}

func parseURL(serverURL string) (redis.Options, error) {
	options, err := redis.ParseURL(serverURL)
	if err == nil {
		options.Password = cmp.Or(options.Password, os.Getenv("COPAL_REDIS_PASSWORD"))
		return *options, nil
	}
	if _, quotesPassword := errors.AsType[*url.Error](err); quotesPassword {
		err = errors.New("not a URL; a password with / or # goes in COPAL_REDIS_PASSWORD")
	}
	return redis.Options{}, fmt.Errorf("reading the Redis URL (write redis://HOST:PORT, rediss://HOST:PORT or unix:///PATH): %w", err)
}

func (r *Redis) newClient() *redis.Client {
	options := r.options
	options.MaxRetries = -1 // repeating a dequeue whose reply went missing would strand its task unnoticed
	options.DialerRetries = 1
	options.PoolSize = 256 // each call to a sender holds a connection
	options.Protocol = 2
	options.DisableIdentity = true
	options.ContextTimeoutEnabled = true
	options.DialTimeout = cmp.Or(options.DialTimeout, commandTimeout)
	options.ReadTimeout = cmp.Or(options.ReadTimeout, commandTimeout)
	options.ConnMaxIdleTime = cmp.Or(options.ConnMaxIdleTime, maxIdleTime)
	if options.TLSConfig != nil { // only without TLS does the client notice that the server has closed an idle connection
		options.ConnMaxIdleTime = min(options.ConnMaxIdleTime, maxIdleTimeOverTLS)
	}
	return redis.NewClient(&options)
}

// lost describes a failed command. A refusal is no loss, since connecting again would not help.
func (r *Redis) lost(doing string, err error) error {
	if strings.Contains(err.Error(), "NOPERM") { // asynq keeps only the text of an error
		return fmt.Errorf("the Redis at %s refuses this user while %s (give it `~* &* +@all` with ACL SETUSER): %w", r.options.Addr, doing, err)
	}
	if r.private != nil {
		return fmt.Errorf("%w while %s (was the private server killed, or out of memory?): %w", ErrLost, doing, err)
	}
	return fmt.Errorf("%w at %s while %s: %w", ErrLost, r.options.Addr, doing, err)
}

// Close ends the connection, and the server if it is private. Calls to Work must have returned.
func (r *Redis) Close() error {
	if r.private == nil {
		return r.client.Close()
	}
	closeErr := r.client.Close()
	stopErr := r.private.stop()
	return errors.Join(closeErr, stopErr)
}
