package proxy

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"fmt"
	"time"
)

// An Identity is the throw-away certificate that the proxy shows for every host.
// Its key never leaves memory.
type Identity struct {
	KeyHash string // what Chrome is told to trust: the base64 SHA-256 of the public key
	tls     *tls.Config
}

// NewIdentity makes an Identity.
func NewIdentity() (*Identity, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, fmt.Errorf("making the proxy's key: %w", err)
	}
	template := &x509.Certificate{
		Subject:   pkix.Name{CommonName: "Copal recording proxy"},
		DNSNames:  []string{"copal.invalid"},
		NotBefore: time.Now().Add(-time.Hour),
		NotAfter:  time.Now().AddDate(1, 0, 0),
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, fmt.Errorf("making the proxy's certificate: %w", err)
	}
	public, err := x509.MarshalPKIXPublicKey(key.Public())
	if err != nil {
		return nil, fmt.Errorf("encoding the proxy's key: %w", err)
	}
	hash := sha256.Sum256(public)
	return &Identity{
		KeyHash: base64.StdEncoding.EncodeToString(hash[:]),
		tls: &tls.Config{
			Certificates:           []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: key}},
			NextProtos:             []string{"h2", "http/1.1"},
			CurvePreferences:       []tls.CurveID{tls.X25519}, // the cheapest will do on loopback
			SessionTicketsDisabled: true,
		},
	}, nil
}
