package httpclient

import (
	"context"
	"errors"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	mostConnections = 4096 // however many descriptors there are: routers and firewalls have limits too
	roomTimeout     = 5 * time.Second
	shortageTimeout = 10 * time.Second
)

// ErrShortage means that this machine had nothing left to connect with. It says nothing about the server.
var ErrShortage = errors.New("this machine has run out of descriptors or buffers (raise `ulimit -n`, and run the same command)")

// openConnections counts those of all Clients, since the limit on descriptors is the process's.
var openConnections atomic.Int64

// MaxConnections is how many the process keeps open at most. Half its descriptors are left for files and for Chrome.
var MaxConnections = sync.OnceValue(func() int { return int(min(descriptorLimit()/2, mostConnections)) })

type countedConn struct {
	net.Conn
	uncount func()
}

func (c countedConn) Close() error {
	defer c.uncount()
	return c.Conn.Close()
}

// counting returns a dial whose connections count from when they are begun.
func counting(dial dialFunc) dialFunc {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		openConnections.Add(1)
		uncount := sync.OnceFunc(func() { openConnections.Add(-1) })
		conn, err := dial(ctx, network, address)
		if err != nil {
			uncount()
			return nil, err
		}
		return &countedConn{conn, uncount}, nil
	}
}

// awaitRoom makes room for a connection. It does not wait long, since the wait would pass for the server's slowness.
func (d dialer) awaitRoom(ctx context.Context) {
	limit := int64(MaxConnections())
	if openConnections.Load() >= limit/2 {
		d.closeIdle()
	}
	for giveUpAt := time.Now().Add(roomTimeout); openConnections.Load() >= limit && time.Now().Before(giveUpAt); {
		if !d.closeIdle() && !pause(ctx) {
			return
		}
	}
}

// pause lets other connections end, and reports whether ctx still lasts.
func pause(ctx context.Context) bool {
	select {
	case <-time.After(25 * time.Millisecond):
		return true
	case <-ctx.Done():
		return false
	}
}

func isShortage(err error) bool {
	if dns, ok := errors.AsType[*net.DNSError](err); ok { // which keeps only the text of its cause
		return strings.Contains(dns.Err, syscall.EMFILE.Error())
	}
	return isErrno(err, syscall.EMFILE) || isErrno(err, syscall.ENOBUFS) || errors.Is(err, syscall.ENFILE)
}
