package check

import (
	"context"
	"database/sql"
	"errors"
	"strings"

	"github.com/copal-archive/copal/archive/internal/wacz"
	"github.com/copal-archive/copal/archive/internal/warc"
)

// seenRecords remembers the records that have been read, on disk, since there may be millions.
type seenRecords struct {
	tx           *sql.Tx
	insert, find *sql.Stmt
}

// A seenRecord has its digest in normal form, and its time as a timestamp.
type seenRecord struct {
	file           string
	offset, length int64
	complete       bool

	recordType, id, url, time, digest string
	refersTo                          warc.Reference
}

func newSeenRecords(ctx context.Context, tx *sql.Tx) (_ *seenRecords, err error) {
	_, err = tx.ExecContext(ctx, `
		CREATE TABLE seen (file, offset, length, complete, type, id, url, time, digest, refers_to_id, refers_to_url, same_payload);
		CREATE INDEX by_place ON seen (file, offset)`)
	s := &seenRecords{tx: tx}
	if err == nil {
		s.insert, err = tx.PrepareContext(ctx, "INSERT INTO seen VALUES (?,?,?,?,?,?,?,?,?,?,?,?)")
	}
	if err == nil {
		s.find, err = tx.PrepareContext(ctx, "SELECT length, complete, url, time, digest FROM seen WHERE file = ? AND offset = ?")
	}
	return s, err
}

func (s *seenRecords) add(ctx context.Context, r *seenRecord) error {
	_, err := s.insert.ExecContext(ctx, r.file, r.offset, r.length, r.complete, r.recordType, r.id, r.url, r.time, r.digest,
		r.refersTo.ID, r.refersTo.URL, r.refersTo.SamePayload)
	return err
}

// An indexedRecord is what an index says of a record.
type indexedRecord struct {
	file           string
	offset, length int64
	url, time      string
	digest         string
}

// checkIndexed compares what an index says with the record it points to.
func (c *checker) checkIndexed(ctx context.Context, want indexedRecord) error {
	c.IndexLines++
	var got seenRecord
	err := c.seen.find.QueryRowContext(ctx, want.file, want.offset).Scan(&got.length, &got.complete, &got.url, &got.time, &got.digest)
	at := Fault{File: want.file, Offset: want.offset, URL: want.url}
	const trailer = int64(len("\r\n\r\n")) // which indexes of plain files leave out
	switch {
	case errors.Is(err, sql.ErrNoRows):
		c.fault(at, "the index points here, but no record starts here")
	case err != nil:
		return err
	case !got.complete: // reported already
	case wacz.WithoutFragment(got.url) != wacz.WithoutFragment(want.url):
		c.fault(at, "the index points here, but this is the record of %.200s", got.url)
	case !strings.HasPrefix(got.time, want.time):
		c.fault(at, "the index gives the time %s, but the record has %s", want.time, got.time)
	case got.length == 0:
		c.fault(at, "the index points here, but the record shares its gzip member with others")
	case want.length != got.length && (strings.HasSuffix(want.file, ".gz") || want.length != got.length-trailer):
		c.fault(at, "the index gives a length of %d bytes, but the record takes %d", want.length, got.length)
	case warc.DigestsDiffer(warc.NormalDigest(want.digest), got.digest):
		c.fault(at, "the index gives the digest %s, but the record has %s", want.digest, got.digest)
	}
	return nil
}
