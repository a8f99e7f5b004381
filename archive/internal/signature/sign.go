// Package signature makes and verifies the signedData of a WACZ, by Webrecorder's "WACZ Signing and Verification" 0.1.0.
package signature

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"os"
	"time"
)

// SignedData is an anonymous signature if it has a PublicKey, and else that of a domain.
type SignedData struct {
	Hash      string `json:"hash"`
	Created   string `json:"created"`
	Software  string `json:"software"`
	Version   string `json:"version"`
	Signature []byte `json:"signature"`
	PublicKey []byte `json:"publicKey,omitempty"`

	Domain        string `json:"domain,omitempty"`
	DomainCert    string `json:"domainCert,omitempty"`
	TimeSignature []byte `json:"timeSignature,omitempty"`
	TimestampCert string `json:"timestampCert,omitempty"`
}

// ReadKey reads an ECDSA private key in PEM, as OpenSSL writes it.
func ReadKey(path string) (*ecdsa.PrivateKey, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	for block, rest := pem.Decode(bytes.TrimPrefix(text, []byte("\ufeff"))); block != nil; block, rest = pem.Decode(rest) {
		if key, err := x509.ParseECPrivateKey(block.Bytes); err == nil {
			return key, nil
		}
		if key, _ := x509.ParsePKCS8PrivateKey(block.Bytes); key != nil {
			if key, isECDSA := key.(*ecdsa.PrivateKey); isECDSA {
				return key, nil
			}
		}
	}
	return nil, fmt.Errorf("%s holds no ECDSA private key in PEM without a password: "+
		"make one with `openssl ecparam -name secp384r1 -genkey -noout -out key.pem`", path)
}

// Sign makes an anonymous signature of a hash's text. It is r and s side by side, as the Web Crypto of ReplayWeb.page wants it.
func Sign(key *ecdsa.PrivateKey, hash string, created time.Time) (*SignedData, error) {
	digest := sha256.Sum256([]byte(hash))
	r, s, err := ecdsa.Sign(rand.Reader, key, digest[:])
	if err != nil {
		return nil, err
	}
	size := numberSize(&key.PublicKey)
	signature := append(r.FillBytes(make([]byte, size)), s.FillBytes(make([]byte, size))...)
	public, err := x509.MarshalPKIXPublicKey(&key.PublicKey)
	return &SignedData{
		Hash: hash, Created: created.Format(time.RFC3339), Software: "Copal", Version: "0.1.0", Signature: signature, PublicKey: public,
	}, err
}

func numberSize(key *ecdsa.PublicKey) int { return (key.Params().BitSize + 7) / 8 }
