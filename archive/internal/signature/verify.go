package signature

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"math/big"
	"time"

	"github.com/digitorus/pkcs7"
	"github.com/digitorus/timestamp"
)

// maxStampDelay is how far the stamped time may be from the stated one.
const maxStampDelay = 10 * time.Minute

// Verify checks that d signs hash, and says who has signed. A domain's certificate must lead to one of roots or, if
// that is nil, of the system's. No list says which keys and time servers to trust, so those are named for the reader to judge.
func (d *SignedData) Verify(hash string, roots *x509.CertPool) (signer string, err error) {
	if d.Hash != hash {
		return "", errors.New("it signs another hash than that of the list of files")
	}
	if d.DomainCert != "" {
		return d.verifyDomain(roots)
	}
	key, err := x509.ParsePKIXPublicKey(d.PublicKey)
	if err != nil {
		return "", fmt.Errorf("its public key cannot be read: %w", err)
	}
	return fmt.Sprintf("the key with the SHA-256 %x", sha256.Sum256(d.PublicKey)), d.verifyWith(key)
}

// verifyWith takes both encodings, since the specification names none and its tools differ.
func (d *SignedData) verifyWith(public any) error {
	key, isECDSA := public.(*ecdsa.PublicKey)
	if !isECDSA {
		return errors.New("its key is not ECDSA")
	}
	digest, size := sha256.Sum256([]byte(d.Hash)), numberSize(key)
	number := func(b []byte) *big.Int { return new(big.Int).SetBytes(b) }
	if ecdsa.VerifyASN1(key, digest[:], d.Signature) ||
		len(d.Signature) == 2*size && ecdsa.Verify(key, digest[:], number(d.Signature[:size]), number(d.Signature[size:])) {
		return nil
	}
	return errors.New("it was not made with its key, or not of this hash")
}

func (d *SignedData) verifyDomain(roots *x509.CertPool) (signer string, err error) {
	chain, err := parseChain(d.DomainCert)
	if err != nil {
		return "", err
	}
	if err := d.verifyWith(chain[0].PublicKey); err != nil {
		return "", err
	}
	if chain[0].Subject.CommonName != d.Domain && chain[0].VerifyHostname(d.Domain) != nil {
		return "", fmt.Errorf("its certificate is not for %.100s", d.Domain)
	}
	stamped, stamper, err := d.verifyTime()
	if err != nil {
		return "", err
	}
	options := x509.VerifyOptions{Roots: roots, Intermediates: x509.NewCertPool(), CurrentTime: stamped}
	for _, certificate := range chain[1:] {
		options.Intermediates.AddCert(certificate)
	}
	if _, err := chain[0].Verify(options); err != nil {
		return "", fmt.Errorf("the certificate of %.100s is not to be trusted: %w", d.Domain, err)
	}
	const text = "%s at %s, by the time server whose certificate has the SHA-256 %x"
	return fmt.Sprintf(text, d.Domain, stamped.Format(time.RFC3339), sha256.Sum256(stamper.Raw)), nil
}

// verifyTime checks the RFC 3161 stamp, which is of the signature's text.
func (d *SignedData) verifyTime() (at time.Time, by *x509.Certificate, err error) {
	chain, err := parseChain(d.TimestampCert)
	if err != nil {
		return at, nil, err
	}
	stamp, err := timestamp.ParseResponse(d.TimeSignature)
	if err != nil {
		return at, nil, fmt.Errorf("its time stamp cannot be read: %w", err)
	}
	token, err := pkcs7.Parse(stamp.RawToken)
	if err == nil {
		token.Certificates = chain[:1]
		err = token.Verify()
	}
	if err != nil {
		return at, nil, fmt.Errorf("its time stamp was not made with its certificate: %w", err)
	}
	digest := sha256.Sum256([]byte(base64.StdEncoding.EncodeToString(d.Signature)))
	if !bytes.Equal(stamp.HashedMessage, digest[:]) {
		return at, nil, errors.New("its time stamp is of another signature")
	}
	if created, err := time.Parse(time.RFC3339, d.Created); err != nil || stamp.Time.Sub(created).Abs() > maxStampDelay {
		return at, nil, fmt.Errorf("it says %.40s, but was stamped at %s", d.Created, stamp.Time.Format(time.RFC3339))
	}
	return stamp.Time.UTC(), chain[0], nil
}

func parseChain(text string) (chain []*x509.Certificate, err error) {
	for block, rest := pem.Decode([]byte(text)); block != nil; block, rest = pem.Decode(rest) {
		certificate, err := x509.ParseCertificate(block.Bytes)
		if err != nil {
			return nil, fmt.Errorf("one of its certificates cannot be read: %w", err)
		}
		chain = append(chain, certificate)
	}
	if len(chain) == 0 {
		return nil, errors.New("a certificate is missing")
	}
	return chain, nil
}
