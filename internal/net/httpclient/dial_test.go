package httpclient

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
)

func TestSilentHostCostsOneTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var dials atomic.Int32
		c := New(Config{Dial: func(ctx context.Context, _, _ string) (net.Conn, error) {
			dials.Add(1)
			<-ctx.Done()
			return nil, ctx.Err()
		}})
		defer c.Close()
		var fetching sync.WaitGroup
		for range 5 {
			fetching.Go(func() {
				if _, err := c.Fetch(t.Context(), get("https://"+publicIP)); !errors.Is(err, ErrConnectTimeout) {
					t.Errorf("got %v", err)
				}
			})
		}
		fetching.Wait()
		if dials.Load() != 1 {
			t.Errorf("dialled %d times", dials.Load())
		}
	})
}

func TestNextAddressIsTriedWhileOneIsSilent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		near, far := net.Pipe()
		defer far.Close()
		d := dialer{dial: func(ctx context.Context, _, address string) (net.Conn, error) {
			switch address {
			case "203.0.113.1:80":
				<-ctx.Done()
				return nil, ctx.Err()
			case "203.0.113.2:80":
				return nil, syscall.ECONNREFUSED
			}
			return near, nil
		}}
		at := netip.MustParseAddrPort
		conn, ip, err := d.race(t.Context(), []netip.AddrPort{at("203.0.113.1:80"), at("203.0.113.2:80"), at("203.0.113.3:80")})
		if conn != near || ip != "203.0.113.3" || err != nil {
			t.Errorf("got %v, %q, %v", conn, ip, err)
		}
	})
}

func TestErrorsAreClassified(t *testing.T) {
	for _, c := range []struct {
		err               error
		words             string
		gone, wrongScheme bool
	}{
		{&net.DNSError{Name: "a.test", IsNotFound: true}, "there is no host named a.test", true, false},
		{&net.DNSError{Name: "a.test", Err: "timeout"}, "could not look up a.test: timeout", false, false},
		{syscall.ECONNREFUSED, "the server refused the connection", true, true},
		{syscall.Errno(10061), "the server refused the connection", true, true}, // on Windows
		{syscall.ENETUNREACH, "the server cannot be reached", false, false},
	} {
		err := &net.OpError{Op: "dial", Err: c.err}
		if Explain(err) != c.words || IsHostDown(err) != c.gone || IsWrongScheme(err) != c.wrongScheme {
			t.Errorf("%v: got %q, gone: %v, wrong scheme: %v", err, Explain(err), IsHostDown(err), IsWrongScheme(err))
		}
	}
}
