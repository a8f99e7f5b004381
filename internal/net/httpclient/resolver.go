package httpclient

import (
	"context"
	"net"
	"net/netip"
	"sync"
	"time"
)

const cacheLifetime = time.Minute

// A resolver caches addresses, since Go's own asks again for every connection.
type resolver struct {
	resolve func(ctx context.Context, host string) ([]netip.Addr, error)

	mu      sync.Mutex
	cache   map[string][]netip.Addr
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
		return []netip.Addr{canonicalAddr(addr)}, nil
	}
	r.mu.Lock()
	if now := time.Now(); now.After(r.expires) {
		r.cache, r.expires = map[string][]netip.Addr{}, now.Add(cacheLifetime)
	}
	addrs := r.cache[host]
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
		addrs = append(addrs, canonicalAddr(addr))
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.cache[host] = addrs
	return addrs, nil
}

func canonicalAddr(addr netip.Addr) netip.Addr { return addr.Unmap().WithZone("") }
