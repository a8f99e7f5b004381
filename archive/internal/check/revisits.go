package check

import (
	"context"
	"database/sql"
	"errors"
	"strings"

	"github.com/copal-archive/copal/archive/internal/index"
	"github.com/copal-archive/copal/archive/internal/warc"
)

const possibleOriginal = "complete AND type IN ('response', 'resource')"

// checkRevisits reports each revisit whose original is missing, or has another payload.
func (c *checker) checkRevisits(ctx context.Context) error {
	if c.Revisits == 0 {
		return nil
	}
	lookups, err := c.originalLookups(ctx)
	if err != nil {
		return err
	}
	hint := ""
	if len(c.missingSources) > 0 {
		hint = "; it may be in " + strings.Join(c.missingSources, " or ") + ", which cannot be read"
	}
	const query = `SELECT file, offset, url, digest, refers_to_id, refers_to_url, same_payload
		FROM seen WHERE complete AND type = 'revisit' AND refers_to_url != '' ORDER BY rowid`
	var at Fault
	var ref warc.Reference
	columns := []any{&at.File, &at.Offset, &at.URL, &ref.Digest, &ref.ID, &ref.URL, &ref.SamePayload}
	return index.EachResult(ctx, c.seen.tx, query, columns, func() error {
		original, err := warc.Resolve(ref, lookups)
		switch {
		case errors.Is(err, warc.ErrNoOriginal):
			c.fault(at, "the original of this revisit, a response from %.200s, is damaged or not in this archive%s", ref.URL, hint)
		case err != nil:
			return err
		case ref.NeedsDigest() && warc.DigestsDiffer(ref.Digest, original.digest):
			c.fault(at, "the revisit has the payload digest %s, but the record that it refers to has %s", ref.Digest, original.digest)
		}
		return nil
	})
}

// originalLookups finds records among those that were read and, by digest, in the collections deduplicated against.
func (c *checker) originalLookups(ctx context.Context) (warc.Lookups[seenRecord], error) {
	queries := map[string]*sql.Stmt{}
	for _, column := range []string{"id", "digest", "url"} {
		_, err := c.seen.tx.ExecContext(ctx, "CREATE INDEX by_"+column+" ON seen ("+column+") WHERE "+possibleOriginal)
		if err != nil {
			return warc.Lookups[seenRecord]{}, err
		}
		queries[column], err = c.seen.tx.PrepareContext(ctx, "SELECT digest FROM seen WHERE "+possibleOriginal+" AND "+column+" = ? LIMIT 1")
		if err != nil {
			return warc.Lookups[seenRecord]{}, err
		}
	}
	find := func(column, value string) (*seenRecord, error) {
		var found seenRecord
		err := queries[column].QueryRowContext(ctx, value).Scan(&found.digest)
		if errors.Is(err, sql.ErrNoRows) {
			return nil, nil
		}
		return &found, err
	}
	return warc.Lookups[seenRecord]{
		ByID:  func(ref warc.Reference) (*seenRecord, error) { return find("id", ref.ID) },
		ByURL: func(ref warc.Reference) (*seenRecord, error) { return find("url", ref.URL) },
		ByDigest: func(ref warc.Reference) (*seenRecord, error) {
			if found, err := find("digest", ref.Digest); found != nil || err != nil {
				return found, err
			}
			if held, err := c.sourcesHave(ctx, ref.Digest); !held {
				return nil, err
			}
			return &seenRecord{digest: ref.Digest}, nil
		},
	}, nil
}

func (c *checker) sourcesHave(ctx context.Context, digest string) (bool, error) {
	for _, x := range c.sources {
		found, err := x.First(ctx, "WHERE "+index.SQLIsOriginal+" AND digest = ?", digest)
		if err != nil {
			return false, err
		}
		if found == nil {
			continue
		}
		if held, err := x.Locator.Holds(found.Entry); held || err != nil {
			return held, err
		}
	}
	return false, nil
}
