package httpclient

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"

	utls "github.com/refraction-networking/utls"

	"github.com/copal-archive/copal/internal/net/weburl"
)

// ErrConnectTimeout means that the name, the connection and the handshake took too long together.
var ErrConnectTimeout = fmt.Errorf("could not connect within %v", connectTimeout)

var errHandshake = errors.New("the TLS handshake failed")

// A handshake secures conn, offering the given application protocols.
type handshake func(ctx context.Context, conn net.Conn, host string, protocols []string) (net.Conn, tls.ConnectionState, error)

// connect opens a connection to u's server, secured if u asks for that.
func (d dialer) connect(ctx context.Context, u *weburl.URL, protocols ...string) (_ net.Conn, _ Peer, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, connectTimeout, ErrConnectTimeout)
	defer cancel()
	defer func() { err = causeOf(ctx, err) }()

	for attempt, secure := range []handshake{chromeHandshake, legacyHandshake} {
		conn, ip, dialErr := d.open(ctx, u)
		if dialErr != nil || u.Scheme == "http" {
			return conn, Peer{IP: ip, Protocols: []string{"http/1.1"}}, dialErr
		}
		secured, state, handshakeErr := secure(ctx, conn, u.Host, protocols)
		if handshakeErr == nil {
			return secured, d.describe(state, u.Host, Peer{IP: ip, OldTLS: attempt > 0}), nil
		}
		_ = conn.Close()
		err = fmt.Errorf("%w: %w", errHandshake, handshakeErr)
	}
	return nil, Peer{}, err
}

// chromeHandshake sends Chrome's ClientHello: many sites refuse a browser
// whose handshake is not a browser's.
func chromeHandshake(ctx context.Context, conn net.Conn, host string, protocols []string) (net.Conn, tls.ConnectionState, error) {
	spec, err := utls.UTLSIdToSpec(utls.HelloChrome_Auto)
	if err != nil {
		return nil, tls.ConnectionState{}, err
	}
	for _, extension := range spec.Extensions {
		if alpn, ok := extension.(*utls.ALPNExtension); ok {
			alpn.AlpnProtocols = protocols
		}
	}
	spec.Extensions = slices.DeleteFunc(spec.Extensions, func(extension utls.TLSExtension) bool {
		_, forHTTP2 := extension.(*utls.ApplicationSettingsExtensionNew)
		return forHTTP2 && !slices.Contains(protocols, "h2")
	})
	secured := utls.UClient(conn, &utls.Config{ServerName: host, InsecureSkipVerify: true}, utls.HelloCustom) // describe verifies
	if err = secured.ApplyPreset(&spec); err == nil {
		err = secured.HandshakeContext(ctx)
	}
	s := secured.ConnectionState()
	return secured, tls.ConnectionState{
		Version: s.Version, CipherSuite: s.CipherSuite, NegotiatedProtocol: s.NegotiatedProtocol, PeerCertificates: s.PeerCertificates,
	}, err
}

// legacyHandshake offers every cipher suite that Go has, in a ClientHello short enough for servers that fail on Chrome's.
func legacyHandshake(ctx context.Context, conn net.Conn, host string, _ []string) (net.Conn, tls.ConnectionState, error) {
	config := &tls.Config{
		ServerName:         host,
		InsecureSkipVerify: true, // describe verifies
		MinVersion:         tls.VersionTLS10,
		CurvePreferences:   []tls.CurveID{tls.X25519, tls.CurveP256, tls.CurveP384, tls.CurveP521},
		Renegotiation:      tls.RenegotiateFreelyAsClient,
	}
	for _, suite := range slices.Concat(tls.CipherSuites(), tls.InsecureCipherSuites()) {
		config.CipherSuites = append(config.CipherSuites, suite.ID)
	}
	secured := tls.Client(conn, config)
	err := secured.HandshakeContext(ctx)
	return secured, secured.ConnectionState(), err
}

// describe completes peer with what the handshake showed. A bad certificate is
// recorded, not refused: the page may be offline tomorrow.
func (d dialer) describe(state tls.ConnectionState, host string, peer Peer) Peer {
	version := strings.ToLower(strings.Replace(tls.VersionName(state.Version), " ", "/", 1))
	peer.Protocols = []string{"http/1.1", version}
	if state.NegotiatedProtocol == "h2" {
		peer.Protocols[0] = "h2"
	}
	peer.CipherSuite = tls.CipherSuiteName(state.CipherSuite)
	if len(state.PeerCertificates) == 0 {
		peer.CertError = errors.New("the server showed no certificate")
		return peer
	}
	options := x509.VerifyOptions{DNSName: host, Roots: d.roots, Intermediates: x509.NewCertPool()}
	for _, certificate := range state.PeerCertificates[1:] {
		options.Intermediates.AddCert(certificate)
	}
	_, peer.CertError = state.PeerCertificates[0].Verify(options)
	return peer
}
