package archive

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/copal-archive/copal/internal/net/http1"
)

// originalOf finds the record with the payload of the revisit e, whose WARC header is h.
func (r *Reader) originalOf(e Entry, h http1.Header) (Entry, error) {
	url, _ := asRequested(cmp.Or(strings.Trim(h.Get("WARC-Refers-To-Target-URI"), "<>"), e.URL))
	digest := looseDigest(h.Get("WARC-Payload-Digest"))
	notModified := strings.Contains(h.Get("WARC-Profile"), "server-not-modified")
	if notModified && slices.Contains(emptyDigests, digest) { // that of the 304
		digest = ""
	}
	payload, err := r.loose.unalias(digest)
	if err != nil {
		return Entry{}, err
	}
	const captures = "WHERE key = ? AND method != 'HEAD' AND status != 304 "

	if date, err := time.Parse(time.RFC3339, h.Get("WARC-Refers-To-Date")); err == nil {
		second := date.Truncate(time.Second).UnixMilli() // which is all that some tools give
		found, err := r.entries(captures+"AND type != 'revisit' AND time BETWEEN ? AND ?", keyOf(url), second, second+999)
		// A redirect to "www." or to HTTPS shares both the key and the second.
		likeness := func(c Entry) int { return 4*one(c.Digest == payload) + 2*one(c.URL == url) + one(c.Time.Equal(date)) }
		if err != nil {
			return Entry{}, err
		} else if len(found) > 0 {
			best := slices.MaxFunc(found, func(a, b Entry) int { return likeness(a) - likeness(b) })
			if best.URL == url || best.Digest == payload {
				return best, nil
			}
		}
	}
	if digest != "" {
		if found, err := r.withPayload(url, payload); found != nil || err != nil {
			return *cmp.Or(found, &Entry{}), err
		}
	}
	// The latest earlier capture. If it is itself a revisit, the search goes on from there.
	if notModified {
		found, err := r.entries(captures+`AND url = ? AND method IN ('GET', '') AND status != 206 AND (type != 'revisit' AND time <= ?3 OR time < ?3)
			AND NOT (type = 'revisit' AND digest IN ('', ?)) ORDER BY time DESC LIMIT 1`, keyOf(url), url, e.Time.UnixMilli(), emptySHA1)
		if err != nil {
			return Entry{}, err
		} else if len(found) > 0 {
			return r.pastRevisit(found[len(found)-1])
		}
	}
	return Entry{}, errNoOriginal
}

func (r *Reader) pastRevisit(e Entry) (Entry, error) {
	if e.Type != typeRevisit {
		return e, nil
	}
	payload, err := r.loose.unalias(e.Digest)
	if err != nil {
		return Entry{}, err
	}
	found, err := r.withPayload(e.URL, payload)
	if found == nil {
		return Entry{}, cmp.Or(err, errNoOriginal)
	}
	return *found, nil
}

const (
	emptySHA1   = "sha1:da39a3ee5e6b4b0d3255bfef95601890afd80709"
	emptySHA256 = "sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"
)

var emptyDigests = []string{emptySHA1, emptySHA256}

func one(b bool) int {
	if b {
		return 1
	}
	return 0
}

// unalias returns the SHA-256 of the payload with this digest or, if none is known, the digest.
func (x *index) unalias(digest string) (string, error) {
	err := x.db.QueryRowContext(context.Background(), "SELECT digest FROM aliases WHERE alias = ?", digest).Scan(&digest)
	if errors.Is(err, sql.ErrNoRows) {
		err = nil
	}
	return digest, indexError(err)
}

// withPayload returns a record whose payload has this digest, of url if there is one, or nil.
func (r *Reader) withPayload(url, digest string) (*Entry, error) {
	// A digest in an algorithm that no index has is looked for among so many captures of the URL.
	const maxHashed = 20
	found, err := r.entries("WHERE key = ? AND url = ? AND type != 'revisit' AND method != 'HEAD' ORDER BY digest = ? DESC, time DESC LIMIT ?",
		keyOf(url), url, digest, maxHashed)
	if i := slices.IndexFunc(found, func(e Entry) bool { return e.Digest == digest }); i >= 0 {
		return &found[i], nil
	}
	for i := 0; i < len(r.indexes) && err == nil; i++ {
		var other *row
		clause := "WHERE traits&1 AND digest = ?"
		if r.indexes[i] == r.loose {
			clause = "WHERE type != 'revisit' AND digest = ?"
		}
		if other, err = r.indexes[i].first(context.Background(), clause, digest); other != nil {
			return &other.Entry, nil
		}
	}
	stated, _ := parseDigest(digest)
	for i := 0; i < len(found) && err == nil && stated != nil && stated.algorithm != "sha256"; i++ {
		if b, resp, err := r.openResponse(found[i]); err == nil {
			v := stated.verifier()
			resp.readBody(v)
			if b.Close() == nil && v.matches() {
				return &found[i], nil
			}
		}
	}
	return nil, err
}
