package archive

import (
	"context"
	"database/sql"
	"errors"
	"strings"
)

// seenRecords remembers the records that Check has read, on disk, since there may be millions.
type seenRecords struct {
	tx           *sql.Tx
	insert, find *sql.Stmt
}

// A seenRecord has its digest in normal form, and its time as a timestamp.
type seenRecord struct {
	file           string
	offset, length int64
	whole          bool

	recordType, id, url, time, digest string
	refersToID, refersToURL           string
	samePayload                       bool // it is a revisit that says so
}

func newSeenRecords(ctx context.Context, tx *sql.Tx) (_ *seenRecords, err error) {
	_, err = tx.ExecContext(ctx, `
		CREATE TABLE seen (file, offset, length, whole, type, id, url, time, digest, refers_to_id, refers_to_url, same_payload);
		CREATE INDEX by_place ON seen (file, offset)`)
	s := &seenRecords{tx: tx}
	if err == nil {
		s.insert, err = tx.PrepareContext(ctx, "INSERT INTO seen VALUES (?,?,?,?,?,?,?,?,?,?,?,?)")
	}
	if err == nil {
		s.find, err = tx.PrepareContext(ctx, "SELECT length, whole, url, time, digest FROM seen WHERE file = ? AND offset = ?")
	}
	return s, err
}

func (s *seenRecords) add(ctx context.Context, r *seenRecord) error {
	_, err := s.insert.ExecContext(ctx, r.file, r.offset, r.length, r.whole, r.recordType, r.id, r.url, r.time, r.digest,
		r.refersToID, r.refersToURL, r.samePayload)
	return err
}

// A claim is what an index says of a record.
type claim struct {
	file           string
	offset, length int64
	url, time      string
	digest         string
}

// checkClaim compares an index's word with the record it points to.
func (c *checker) checkClaim(ctx context.Context, want claim) error {
	c.IndexLines++
	var got seenRecord
	err := c.seen.find.QueryRowContext(ctx, want.file, want.offset).Scan(&got.length, &got.whole, &got.url, &got.time, &got.digest)
	at := Fault{File: want.file, Offset: want.offset, URL: want.url}
	const trailer = int64(len("\r\n\r\n")) // which indexes of plain files leave out
	switch {
	case errors.Is(err, sql.ErrNoRows):
		c.fault(at, "the index points here, but no record starts here")
	case err != nil:
		return err
	case !got.whole: // reported already
	case withoutFragment(got.url) != withoutFragment(want.url):
		c.fault(at, "the index points here, but this is the record of %.200s", got.url)
	case !strings.HasPrefix(got.time, want.time):
		c.fault(at, "the index gives the time %s, but the record has %s", want.time, got.time)
	case got.length == 0:
		c.fault(at, "the index points here, but the record shares its gzip member with others")
	case want.length != got.length && (strings.HasSuffix(want.file, ".gz") || want.length != got.length-trailer):
		c.fault(at, "the index gives a length of %d bytes, but the record takes %d", want.length, got.length)
	case digestsDiffer(normalDigest(want.digest), got.digest):
		c.fault(at, "the index gives the digest %s, but the record has %s", want.digest, got.digest)
	}
	return nil
}

// checkRevisits looks for each revisit's original as replay tools do: by ID, then by digest or URL.
func (c *checker) checkRevisits(ctx context.Context) error {
	if c.Revisits == 0 {
		return nil
	}
	const originals = "whole AND type IN ('response', 'resource')"
	_, err := c.seen.tx.ExecContext(ctx, `
		CREATE INDEX by_id ON seen (id) WHERE `+originals+`;
		CREATE INDEX by_digest ON seen (digest) WHERE `+originals+`;
		CREATE INDEX by_url ON seen (url) WHERE `+originals)
	if err != nil {
		return err
	}
	const query = `SELECT file, offset, url, digest, refers_to_url, same_payload,
			(SELECT digest FROM seen WHERE ` + originals + ` AND id = r.refers_to_id AND id != ''),
			EXISTS (SELECT 1 FROM seen WHERE ` + originals + ` AND digest = r.digest AND digest != ''),
			EXISTS (SELECT 1 FROM seen WHERE ` + originals + ` AND url = r.refers_to_url)
		FROM seen AS r WHERE whole AND type = 'revisit' ORDER BY rowid`
	hint := ""
	if len(c.missingSources) > 0 {
		hint = "; it may be in " + strings.Join(c.missingSources, " or ") + ", which cannot be read"
	}
	var r seenRecord
	var digestByID sql.NullString
	var byDigest, byURL bool
	columns := []any{&r.file, &r.offset, &r.url, &r.digest, &r.refersToURL, &r.samePayload, &digestByID, &byDigest, &byURL}
	return eachResult(ctx, c.seen.tx, query, columns, func() error {
		at := Fault{File: r.file, Offset: r.offset, URL: r.url}
		needsDigest := r.samePayload && r.digest != ""
		if digestByID.Valid && needsDigest && digestsDiffer(r.digest, digestByID.String) {
			c.fault(at, "the revisit has the payload digest %s, but the record that it refers to has %s", r.digest, digestByID.String)
		} else if !digestByID.Valid && !byDigest && (needsDigest || !byURL) {
			if found, err := c.sourcesHave(ctx, r.digest); found || err != nil {
				return err
			}
			c.fault(at, "the original of this revisit, a response from %.200s, is damaged or not in this archive%s", r.refersToURL, hint)
		}
		return nil
	})
}

func (c *checker) sourcesHave(ctx context.Context, digest string) (bool, error) {
	for _, x := range c.sources {
		found, err := x.first(ctx, "WHERE traits&1 AND digest = ?", digest)
		if err != nil {
			return false, err
		}
		if found == nil {
			continue
		}
		if held, err := x.shelf.holds(found.Entry); held || err != nil {
			return held, err
		}
	}
	return false, nil
}
