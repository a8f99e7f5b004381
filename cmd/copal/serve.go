package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/copal-archive/copal/internal/config"
	"github.com/copal-archive/copal/internal/server"
	"github.com/copal-archive/copal/internal/server/auth"
	"github.com/copal-archive/copal/internal/server/database"
)

type serveCommand struct {
	Data         string   `required:"" placeholder:"DIR" help:"Where jobs, collections and tokens are kept."`
	Listen       string   `default:"127.0.0.1:8470" placeholder:"HOST:PORT" help:"Where to serve the console (default: 127.0.0.1:8470)."`
	ReplayListen string   `placeholder:"HOST:PORT" help:"Where to serve replay (default: the next port)."`
	URL          *url.URL `placeholder:"URL" help:"Where browsers reach the console, if by a name or through a proxy."`
	ReplayURL    *url.URL `placeholder:"URL" help:"Likewise for replay, which needs another host or port."`
	NewToken     bool     `help:"Print a link with a new curator's token."`
	AllowPrivate bool     `help:"Let curators capture private, loopback and link-local addresses."`
	config.Machine
	config.Cluster
}

func (*serveCommand) Help() string {
	return "The first run prints a link that logs you in. Example:\n\n\tcopal serve --data archive"
}

func (c *serveCommand) Run(ctx context.Context, out *output) (err error) {
	if c.Idle() {
		return config.UsageErrorf("--workers must be 1 or more; with --redis, the pages go to the workers anyway")
	}
	consoleListener, consoleURL, err := listenAt(ctx, c.Listen, c.URL, "--listen")
	if err != nil {
		return err
	}
	defer consoleListener.Close()
	replayListener, replayURL, err := listenAt(ctx, cmp.Or(c.ReplayListen, nextPort(c.Listen)), c.ReplayURL, "--replay-listen")
	if err != nil {
		return err
	}
	defer replayListener.Close()
	if *consoleURL == *replayURL || (c.URL == nil) != (c.ReplayURL == nil) {
		return config.UsageErrorf("give both --url and --replay-url, on different hosts or ports: " +
			"archived scripts must not run in the console's origin")
	}
	s, err := server.Open(ctx, server.Config{
		Dir: c.Data, ConsoleURL: consoleURL, ReplayURL: replayURL,
		Machine: c.Machine, Cluster: c.Cluster, AllowPrivate: c.AllowPrivate, Log: out.log,
		Listeners: []netip.AddrPort{consoleListener.Addr().(*net.TCPAddr).AddrPort(), replayListener.Addr().(*net.TCPAddr).AddrPort()},
	})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	if err := c.printLink(ctx, s.Tokens, consoleURL, out); err != nil {
		return err
	}
	servers, serving := errgroup.WithContext(ctx)
	servers.Go(func() error { return serveUntil(serving, consoleListener, s.Console) })
	servers.Go(func() error { return serveUntil(serving, replayListener, s.Replay) })
	return servers.Wait()
}

// printLink prints the console's address: with a new token on the first run, or if one was asked for.
func (c *serveCommand) printLink(ctx context.Context, tokens *auth.Tokens, consoleURL *url.URL, out *output) error {
	link := consoleURL.String()
	existing, err := tokens.List(ctx, database.Paging{})
	if err != nil {
		return err
	}
	if c.NewToken || len(existing.Items) == 0 {
		token, err := tokens.Create(ctx, auth.TokenRequest{Name: "Printed by the server", Role: auth.Curator})
		if err != nil {
			return err
		}
		link += "/login?token=" + token.Secret
		out.say("This link logs you in as a curator. It is shown only once; --new-token prints another.")
	}
	out.result(map[string]string{"url": link})
	out.say("Console: %s (Ctrl-C stops)", link)
	return nil
}

func nextPort(address string) string {
	host, port, _ := net.SplitHostPort(address) // it has been listened on
	if n, _ := strconv.Atoi(port); n > 0 {
		port = strconv.Itoa(n + 1)
	}
	return net.JoinHostPort(host, port)
}

// listenAt returns a listener, and the origin at which browsers reach it.
func listenAt(ctx context.Context, address string, public *url.URL, flag string) (net.Listener, *url.URL, error) {
	if public != nil && (public.Host == "" || len(public.Path) > 1) {
		return nil, nil, config.UsageErrorf("write %q as https://HOST, with no path", public)
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, nil, fmt.Errorf("%w (choose another address with %s)", err, flag)
	}
	if public != nil {
		return listener, &url.URL{Scheme: public.Scheme, Host: public.Host}, nil
	}
	bound := *listener.Addr().(*net.TCPAddr)
	if bound.IP.IsUnspecified() {
		bound.IP = net.IPv4(127, 0, 0, 1)
	}
	return listener, &url.URL{Scheme: "http", Host: bound.String()}, nil
}

func serveUntil(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{
		Handler: handler, ReadHeaderTimeout: time.Minute, ReadTimeout: 5 * time.Minute, IdleTimeout: 5 * time.Minute, MaxHeaderBytes: 64 << 10,
	}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
