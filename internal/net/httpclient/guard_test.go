package httpclient

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// A fakeNetwork has no sockets: its names are a map, and its dials are only noted.
type fakeNetwork struct {
	*Client
	names   map[string]string // to addresses, parted by spaces
	dialled []string
}

func newFakeNetwork(t *testing.T, cfg Config) *fakeNetwork {
	n := &fakeNetwork{names: map[string]string{}}
	cfg.Resolve = func(_ context.Context, host string) (addrs []netip.Addr, _ error) {
		for addr := range strings.FieldsSeq(n.names[host]) {
			addrs = append(addrs, netip.MustParseAddr(addr))
		}
		return addrs, nil
	}
	cfg.Dial = func(_ context.Context, _, address string) (net.Conn, error) {
		n.dialled = append(n.dialled, address)
		return nil, errors.New("only noted")
	}
	n.Client = New(cfg)
	t.Cleanup(n.Close)
	return n
}

// want checks what comes of url: the addresses dialled, or "private" or "own" for a refusal.
func (n *fakeNetwork) want(t *testing.T, url, want string) {
	t.Helper()
	n.dialled = nil
	_, err := n.Fetch(t.Context(), get(url))
	got := strings.Join(n.dialled, " ")
	if refused, ok := errors.AsType[*RefusedError](err); ok {
		reason := "private"
		if refused.Own {
			reason = "own"
		}
		got += reason
	}
	if got != want {
		t.Errorf("%s: got %q (%v), want %q", url, got, err, want)
	}
}

func TestPrivateAddressesAreRefused(t *testing.T) {
	n, allowing := newFakeNetwork(t, Config{}), newFakeNetwork(t, Config{AllowPrivate: true})
	for addr := range strings.FieldsSeq(`
		127.0.0.1 127.9.9.9 0.0.0.0 0.1.2.3 10.0.0.1 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 198.18.0.1 224.0.0.1 255.255.255.255
		:: ::1 fe80::1 fe80::1%eth0 fc00::1 fec0::1 ff02::1
		::ffff:127.0.0.1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::10.0.0.1 2002:a00:1::`) {
		host := "h" + strings.NewReplacer(":", "c", ".", "d", "%", "z").Replace(addr) + ".test"
		n.names[host], allowing.names[host] = addr, addr
		n.want(t, "http://"+host, "private")
		n.want(t, "https://"+host, "private")
		allowing.want(t, "http://"+host, netip.AddrPortFrom(canonicalAddr(netip.MustParseAddr(addr)), 80).String())
	}
	for _, literal := range []string{"127.0.0.1", "2130706433", "0x7f.1", "[::1]", "[::ffff:7f00:1]"} {
		n.want(t, "http://"+literal, "private")
	}
}

func TestOnlyPublicAddressesAreDialled(t *testing.T) {
	for answer, want := range map[string]string{
		"172.32.0.1":              "172.32.0.1:80",
		"::ffff:203.0.113.7":      "203.0.113.7:80",
		"2001:db8::1":             "[2001:db8::1]:80",
		"64:ff9b::203.0.113.7":    "[64:ff9b::cb00:7107]:80",
		"10.0.0.1 203.0.113.7 ::": "203.0.113.7:80",
		"":                        "",
	} {
		n := newFakeNetwork(t, Config{})
		n.names["site.test"] = answer
		n.want(t, "http://site.test", want)
	}
}

func TestRebindingGainsNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := newFakeNetwork(t, Config{})
		n.names["site.test"] = publicIP
		n.Exempt(t.Context(), get("http://site.test").URL)
		n.names["site.test"] = "127.0.0.1"
		n.want(t, "http://site.test", publicIP+":80")
		time.Sleep(2 * cacheLifetime)
		n.want(t, "http://site.test", "private")
	})
}

func TestExemptCoversOneAddressAndPort(t *testing.T) {
	n := newFakeNetwork(t, Config{})
	n.names["intranet.test"] = "10.0.0.1"
	n.Exempt(t.Context(), get("http://intranet.test:81").URL)
	n.want(t, "http://intranet.test:81", "10.0.0.1:81")
	n.want(t, "http://intranet.test:82", "private")
	n.want(t, "http://10.0.0.2:81", "private")
}

func TestOwnListenerIsRefusedWhateverIsAllowed(t *testing.T) {
	for listener, hosts := range map[string]string{
		"127.0.0.1:81":          "127.0.0.1 0.0.0.0 [::] [::ffff:127.0.0.1]",
		"[::ffff:127.0.0.1]:81": "127.0.0.1",
		"[::1]:81":              "[::1] [::]",
		"[::]:81":               "127.0.0.1 127.0.0.2 [::1] 0.0.0.0",
	} {
		n := newFakeNetwork(t, Config{AllowPrivate: true})
		n.Exempt(t.Context(), get("http://127.0.0.1:81").URL)
		unblock := n.BlockOwnListener(netip.MustParseAddrPort(listener))
		for host := range strings.FieldsSeq(hosts) {
			n.want(t, "http://"+host+":81", "own")
		}
		n.want(t, "http://127.0.0.1:82", "127.0.0.1:82")
		unblock()
		n.want(t, "http://127.0.0.1:81", "127.0.0.1:81")
	}
}

func TestLateUnblockLeavesANewerBlock(t *testing.T) {
	n, listener := newFakeNetwork(t, Config{AllowPrivate: true}), netip.MustParseAddrPort("127.0.0.1:81")
	liftOld := n.BlockOwnListener(listener)
	defer n.BlockOwnListener(listener)()
	liftOld()
	n.want(t, "http://127.0.0.1:81", "own")
}

func TestGuardHoldsBehindAProxy(t *testing.T) {
	n := newFakeNetwork(t, Config{Proxy: must(ParseProxy("http://10.0.0.9:3128"))})
	n.names["intranet.test"] = "10.0.0.1"
	n.want(t, "http://intranet.test", "private")
	n.want(t, "http://known-to-the-proxy.test", "10.0.0.9:3128")
}
