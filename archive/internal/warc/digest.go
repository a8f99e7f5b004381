package warc

import (
	"bytes"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"strings"
)

var algorithms = map[string]func() hash.Hash{"md5": md5.New, "sha1": sha1.New, "sha256": sha256.New, "sha512": sha512.New}

type digestEncoding struct {
	encode func([]byte) string
	decode func(string) ([]byte, error)
}

var (
	bareBase32 = base32.StdEncoding.WithPadding(base32.NoPadding)

	digestEncodings = []digestEncoding{
		{hex.EncodeToString, hex.DecodeString},
		{bareBase32.EncodeToString, func(s string) ([]byte, error) { return bareBase32.DecodeString(strings.ToUpper(s)) }},
		{base64.RawStdEncoding.EncodeToString, base64.RawStdEncoding.DecodeString},
		{base64.RawURLEncoding.EncodeToString, base64.RawURLEncoding.DecodeString},
	}
)

// A StatedDigest is a digest as some tool wrote it.
type StatedDigest struct {
	text      string
	Algorithm string
	sum       []byte
	encode    func([]byte) string
}

func ParseDigest(text string) (*StatedDigest, error) {
	label, value, _ := strings.Cut(text, ":")
	algorithm := strings.ReplaceAll(strings.ToLower(label), "-", "")
	newHash := algorithms[algorithm]
	if newHash == nil {
		return nil, fmt.Errorf("%.100q names no algorithm that Copal knows", text)
	}
	for _, encoding := range digestEncodings {
		if sum, err := encoding.decode(strings.TrimRight(value, "=")); err == nil && len(sum) == newHash().Size() {
			return &StatedDigest{text, algorithm, sum, encoding.encode}, nil
		}
	}
	return nil, fmt.Errorf("%.100q is no %s digest in hex, base 32 or base 64", text, algorithm)
}

// NormalDigest returns a digest in the form that Copal writes, or "" if it is none.
func NormalDigest(text string) string {
	d, err := ParseDigest(text)
	if err != nil {
		return ""
	}
	return d.Algorithm + ":" + hex.EncodeToString(d.sum)
}

// DigestsDiffer reports whether two normal digests are known to be of different content.
func DigestsDiffer(a, b string) bool {
	return a != "" && len(a) == len(b) && a != b
}

// A Verifier compares what is written to it with a digest. A nil one takes anything.
type Verifier struct {
	stated *StatedDigest
	hash   hash.Hash
}

func (d *StatedDigest) Verifier() *Verifier {
	if d == nil {
		return nil
	}
	return &Verifier{d, algorithms[d.Algorithm]()}
}

func (v *Verifier) Write(p []byte) (int, error) {
	if v == nil {
		return len(p), nil
	}
	return v.hash.Write(p)
}

func (v *Verifier) Matches() bool { return v == nil || bytes.Equal(v.hash.Sum(nil), v.stated.sum) }

// Mismatch gives both digests, in the stated one's notation.
func (v *Verifier) Mismatch() string {
	return fmt.Sprintf("stated %s, computed %s:%s", v.stated.text, v.stated.Algorithm, v.stated.encode(v.hash.Sum(nil)))
}

func DigestOf(b []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(b)) }

func FormatDigest(h hash.Hash) string { return "sha256:" + hex.EncodeToString(h.Sum(nil)) }

// A Digester digests a block as it is read.
type Digester struct {
	block *io.SectionReader
	hash  hash.Hash
	left  int64
}

func NewDigester(block *io.SectionReader) *Digester {
	return &Digester{fromStart(block), sha256.New(), block.Size()}
}

func (d *Digester) Read(p []byte) (int, error) {
	n, err := d.block.Read(p)
	d.hash.Write(p[:n])
	d.left -= int64(n)
	return n, err
}

// Finish reads what is left, and returns the digest.
func (d *Digester) Finish() (string, error) {
	if _, err := io.Copy(io.Discard, d); err != nil {
		return "", err
	}
	if d.left > 0 {
		return "", fmt.Errorf("the content lacks %d of its %d bytes", d.left, d.block.Size())
	}
	return FormatDigest(d.hash), nil
}
