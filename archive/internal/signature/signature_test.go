package signature

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/base64"
	"encoding/pem"
	"math/big"
	"strings"
	"testing"
	"time"

	"github.com/digitorus/timestamp"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func selfSigned(name string, usage x509.ExtKeyUsage) (*ecdsa.PrivateKey, *x509.Certificate, string) {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), Subject: pkix.Name{CommonName: name}, ExtKeyUsage: []x509.ExtKeyUsage{usage},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
	}
	der := must(x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key))
	return key, must(x509.ParseCertificate(der)), string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))
}

func TestADomainsSignatureHoldsOnlyWhole(t *testing.T) {
	key, certificate, chain := selfSigned("library.test", x509.ExtKeyUsageServerAuth)
	clockKey, clock, clockChain := selfSigned("clock.test", x509.ExtKeyUsageTimeStamping)
	sign := func() []byte {
		digest := sha256.Sum256([]byte("sha256:00"))
		return must(ecdsa.SignASN1(rand.Reader, key, digest[:]))
	}
	good := SignedData{
		Hash: "sha256:00", Created: time.Now().Format(time.RFC3339), Signature: sign(),
		Domain: "library.test", DomainCert: chain, TimestampCert: clockChain,
	}
	stamped := sha256.Sum256([]byte(base64.StdEncoding.EncodeToString(good.Signature)))
	stamp := timestamp.Timestamp{
		HashAlgorithm: crypto.SHA256, HashedMessage: stamped[:], Time: time.Now(), Policy: asn1.ObjectIdentifier{1, 2},
	}
	good.TimeSignature = must(stamp.CreateResponseWithOpts(clock, clockKey, crypto.SHA256))
	roots := x509.NewCertPool()
	roots.AddCert(certificate)
	if signer, err := good.Verify("sha256:00", roots); err != nil || !strings.HasPrefix(signer, "library.test at ") {
		t.Fatalf("got %q, %v", signer, err)
	}
	for want, spoil := range map[string]func(*SignedData){
		"another hash":         func(d *SignedData) { d.Hash = "sha256:01" },
		"not for other.test":   func(d *SignedData) { d.Domain = "other.test" },
		"of another signature": func(d *SignedData) { d.Signature = sign() },
		"with its certificate": func(d *SignedData) { d.TimestampCert = chain },
		"but was stamped at":   func(d *SignedData) { d.Created = "2020-01-01T00:00:00Z" },
		"with its key":         func(d *SignedData) { d.DomainCert = clockChain },
	} {
		spoiled := good
		spoil(&spoiled)
		if _, err := spoiled.Verify("sha256:00", roots); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if _, err := good.Verify("sha256:00", x509.NewCertPool()); err == nil {
		t.Error("a certificate that nobody vouches for is trusted")
	}
}
