package httpclient

import (
	"context"
	"net"
	"net/netip"
	"sync"
	"time"
)

const answerLifetime = time.Minute

// A resolver remembers answers for a while, since Go's own asks again for every connection.
type resolver struct {
	resolve func(ctx context.Context, host string) ([]netip.Addr, error)

	mu      sync.Mutex
	answers map[string][]netip.Addr
	expires time.Time
}

func newResolver(resolve func(context.Context, string) ([]netip.Addr, error)) *resolver {
	if resolve == nil {
		resolve = func(ctx context.Context, host string) ([]netip.Addr, error) {
			return net.DefaultResolver.LookupNetIP(ctx, "ip", host)
		}
	}
	return &resolver{resolve: resolve}
}

// lookup returns at least one address, none of them IPv4 in IPv6 form or with a zone.
func (r *resolver) lookup(ctx context.Context, host string) ([]netip.Addr, error) {
	if addr, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{plain(addr)}, nil
	}
	r.mu.Lock()
	if now := time.Now(); now.After(r.expires) {
		r.answers, r.expires = map[string][]netip.Addr{}, now.Add(answerLifetime)
	}
	addrs := r.answers[host]
	r.mu.Unlock()
	if addrs != nil {
		return addrs, nil
	}

	found, err := r.resolve(ctx, host)
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, &net.DNSError{Name: host, Err: "no addresses", IsNotFound: true}
	}
	for _, addr := range found {
		addrs = append(addrs, plain(addr))
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.answers[host] = addrs
	return addrs, nil
}

func plain(addr netip.Addr) netip.Addr { return addr.Unmap().WithZone("") }
