package httpclient

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
	"sync"

	"github.com/copal-archive/copal/internal/net/weburl"
)

// A Guard decides which addresses may be dialled.
type Guard struct {
	allowPrivate bool
	resolver     *resolver
	exempt       sync.Map // of netip.AddrPort
	own          sync.Map // of netip.AddrPort
}

func newGuard(allowPrivate bool, r *resolver) *Guard {
	return &Guard{allowPrivate: allowPrivate, resolver: r}
}

// A RefusedError means that the guard would not let an address be dialled.
type RefusedError struct {
	Address netip.AddrPort
	Own     bool
}

func (e *RefusedError) Error() string {
	if e.Own {
		return fmt.Sprintf("%s is one of Copal's own listeners", e.Address)
	}
	return fmt.Sprintf("%s is a private address (--allow-private permits it)", e.Address)
}

// Address returns the lowest address that u's host resolves to, or "".
func (g *Guard) Address(ctx context.Context, u *weburl.URL) string {
	addresses := g.Addresses(ctx, u)
	if len(addresses) == 0 {
		return ""
	}
	return slices.MinFunc(addresses, netip.Addr.Compare).String()
}

// Addresses returns all that u's host resolves to.
func (g *Guard) Addresses(ctx context.Context, u *weburl.URL) []netip.Addr {
	addresses, _ := g.resolver.lookup(ctx, u.Host) // fetching it will say what is wrong
	return addresses
}

// Exempt permits the addresses and the port that u resolves to now.
// A name that does not resolve will fail, with its reason, when it is fetched.
func (g *Guard) Exempt(ctx context.Context, u *weburl.URL) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	addrs, _ := g.resolver.lookup(ctx, u.Host)
	for _, addr := range addrs {
		g.exempt.Store(netip.AddrPortFrom(addr, uint16(u.Port)), true)
	}
}

// BlockOwnListener refuses a listener of Copal's own, whatever else is allowed, until unblock is called.
// One that listens on all interfaces is refused at every loopback address.
func (g *Guard) BlockOwnListener(listener netip.AddrPort) (unblock func()) {
	listener = netip.AddrPortFrom(canonicalAddr(listener.Addr()), listener.Port())
	token := new(byte) // the port may be blocked again before this one is unblocked
	g.own.Store(listener, token)
	return func() { g.own.CompareAndDelete(listener, token) }
}

// permitted resolves u, and returns those of its addresses that may be dialled: one at least.
func (g *Guard) permitted(ctx context.Context, u *weburl.URL) ([]netip.AddrPort, error) {
	addrs, err := g.resolver.lookup(ctx, u.Host)
	var permitted []netip.AddrPort
	for _, addr := range addrs {
		address := netip.AddrPortFrom(addr, uint16(u.Port))
		if err = g.check(address); err == nil {
			permitted = append(permitted, address)
		}
	}
	if len(permitted) == 0 {
		return nil, err
	}
	return permitted, nil
}

func (g *Guard) check(address netip.AddrPort) error {
	if g.isOwn(address) {
		return &RefusedError{Address: address, Own: true}
	}
	if _, exempt := g.exempt.Load(address); exempt || g.allowPrivate || isPublic(address.Addr()) {
		return nil
	}
	return &RefusedError{Address: address}
}

func (g *Guard) isOwn(address netip.AddrPort) bool {
	addr := address.Addr()
	reached := []netip.Addr{addr}
	if addr.IsLoopback() || addr.IsUnspecified() {
		reached = append(reached, netip.IPv4Unspecified(), netip.IPv6Unspecified())
	}
	if addr.IsUnspecified() { // to dial it is to dial this machine
		reached = append(reached, netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback())
	}
	return slices.ContainsFunc(reached, func(addr netip.Addr) bool {
		_, own := g.own.Load(netip.AddrPortFrom(addr, address.Port()))
		return own
	})
}

var (
	// reserved are the ranges, beyond those that netip knows, that lead to no public site.
	reserved = []netip.Prefix{
		netip.MustParsePrefix("0.0.0.0/8"),
		netip.MustParsePrefix("100.64.0.0/10"),
		netip.MustParsePrefix("192.0.0.0/24"),
		netip.MustParsePrefix("198.18.0.0/15"),
		netip.MustParsePrefix("240.0.0.0/4"),
		netip.MustParsePrefix("::/96"),
		netip.MustParsePrefix("64:ff9b:1::/48"),
		netip.MustParsePrefix("fec0::/10"),
	}
	nat64     = netip.MustParsePrefix("64:ff9b::/96")
	sixToFour = netip.MustParsePrefix("2002::/16")
)

func isPublic(addr netip.Addr) bool {
	switch octets := addr.As16(); { // these two carry an IPv4 address inside
	case nat64.Contains(addr):
		return isPublic(netip.AddrFrom4([4]byte(octets[12:])))
	case sixToFour.Contains(addr):
		return isPublic(netip.AddrFrom4([4]byte(octets[2:6])))
	}
	return addr.IsGlobalUnicast() && !addr.IsPrivate() &&
		!slices.ContainsFunc(reserved, func(p netip.Prefix) bool { return p.Contains(addr) })
}
