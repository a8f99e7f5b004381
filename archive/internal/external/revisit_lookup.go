package external

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"time"

	"github.com/copal-archive/copal/archive/internal/index"
	"github.com/copal-archive/copal/archive/internal/warc"
	"github.com/copal-archive/copal/internal/net/http1"
	"github.com/copal-archive/copal/internal/storage/store"
)

// capturesOfKey selects the records that may have a payload.
const capturesOfKey = "WHERE key = ? AND method != 'HEAD' AND status != 304 "

// originalOf finds the record with the payload of the revisit e, whose WARC header is h.
func (x *Index) originalOf(e index.Entry, h http1.Header) (index.Entry, error) {
	ref := warc.ReferenceOf(h)
	ref.URL, _ = asRequested(ref.URL)
	digest := lenientDigest(ref.Digest)
	if ref.NotModified && slices.Contains(emptyDigests, digest) { // that of the 304
		digest = ""
	}
	var err error
	if ref.Digest, err = x.canonicalDigest(digest); err != nil {
		return index.Entry{}, err
	}
	found, err := warc.Resolve(ref, warc.Lookups[index.Entry]{
		ByDate:   x.capturedAt,
		ByDigest: func(ref warc.Reference) (*index.Entry, error) { return x.withPayload(ref.URL, ref.Digest) },
		ByURL:    func(ref warc.Reference) (*index.Entry, error) { return x.latestBefore(ref, e.Time) },
	})
	if err != nil {
		return index.Entry{}, err
	}
	return *found, nil
}

// capturedAt returns the capture that ref names by its URL and date, or nil.
func (x *Index) capturedAt(ref warc.Reference) (*index.Entry, error) {
	second := ref.Date.Truncate(time.Second).UnixMilli() // which is all that some tools give
	found, err := x.all.Entries(capturesOfKey+"AND type != 'revisit' AND time BETWEEN ? AND ?", index.KeyOf(ref.URL), second, second+999)
	if len(found) == 0 {
		return nil, err
	}
	// A redirect to "www." or to HTTPS shares both the key and the second.
	score := func(c index.Entry) int {
		return 4*boolToInt(c.Digest == ref.Digest) + 2*boolToInt(c.URL == ref.URL) + boolToInt(c.Time.Equal(ref.Date))
	}
	best := slices.MaxFunc(found, func(a, b index.Entry) int { return score(a) - score(b) })
	if best.URL != ref.URL && best.Digest != ref.Digest {
		return nil, nil
	}
	return &best, nil
}

// latestBefore returns the capture that a 304 at this time confirms, or nil. If that is a revisit too, it returns its original.
func (x *Index) latestBefore(ref warc.Reference, when time.Time) (*index.Entry, error) {
	if !ref.NotModified {
		return nil, nil
	}
	const latest = capturesOfKey + `AND url = ? AND method IN ('GET', '') AND status != 206
		AND (type != 'revisit' AND time <= ?3 OR time < ?3)
		AND NOT (type = 'revisit' AND digest IN ('', ?)) ORDER BY time DESC LIMIT 1`
	found, err := x.all.Entries(latest, index.KeyOf(ref.URL), ref.URL, when.UnixMilli(), emptySHA1)
	if len(found) == 0 {
		return nil, err
	}
	e := found[len(found)-1]
	if e.Type != warc.TypeRevisit {
		return &e, nil
	}
	payload, err := x.canonicalDigest(e.Digest)
	if err != nil {
		return nil, err
	}
	return x.withPayload(e.URL, payload)
}

const (
	emptySHA1   = "sha1:da39a3ee5e6b4b0d3255bfef95601890afd80709"
	emptySHA256 = "sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"
)

var emptyDigests = []string{emptySHA1, emptySHA256}

func boolToInt(b bool) int {
	if b {
		return 1
	}
	return 0
}

// canonicalDigest returns the SHA-256 of the payload with this digest or, if none is known, the digest.
func (x *Index) canonicalDigest(digest string) (string, error) {
	err := x.index.DB.QueryRowContext(context.Background(), "SELECT digest FROM aliases WHERE alias = ?", digest).Scan(&digest)
	if errors.Is(err, sql.ErrNoRows) {
		err = nil
	}
	return digest, index.WrapError(err)
}

// withPayload returns a record whose payload has this digest, of url if there is one, or nil.
func (x *Index) withPayload(url, digest string) (*index.Entry, error) {
	// A digest in an algorithm that no index has is looked for among so many captures of the URL.
	const maxHashed = 20
	found, err := x.all.Entries("WHERE key = ? AND url = ? AND type != 'revisit' AND method != 'HEAD' "+
		"ORDER BY digest = ? DESC, time DESC LIMIT ?", index.KeyOf(url), url, digest, maxHashed)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(found, func(e index.Entry) bool { return e.Digest == digest }); i >= 0 {
		return &found[i], nil
	}
	for _, holder := range x.all {
		clause := "WHERE " + index.SQLIsOriginal + " AND digest = ?"
		if holder == x.index {
			clause = "WHERE type != 'revisit' AND digest = ?"
		}
		other, err := holder.First(context.Background(), clause, digest)
		if err != nil {
			return nil, err
		}
		if other != nil {
			return &other.Entry, nil
		}
	}
	return x.firstWithDigest(found, digest)
}

// firstWithDigest reads the candidates to find one with this payload digest, unless the index has digests of its algorithm.
func (x *Index) firstWithDigest(candidates []index.Entry, digest string) (*index.Entry, error) {
	stated, _ := warc.ParseDigest(digest)
	if stated == nil || stated.Algorithm == "sha256" {
		return nil, nil
	}
	for _, e := range candidates {
		b, resp, err := x.openResponse(e)
		if errors.Is(err, store.ErrUnavailable) {
			return nil, err
		}
		if err != nil { // a damaged record is not the original
			continue
		}
		v := stated.Verifier()
		resp.ReadBody(v)
		if err := b.Close(); err != nil {
			return nil, err
		}
		if errors.Is(resp.BodyErr, store.ErrUnavailable) {
			return nil, resp.BodyErr
		}
		if v.Matches() {
			return &e, nil
		}
	}
	return nil, nil
}
