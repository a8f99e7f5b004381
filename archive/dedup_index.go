package archive

import (
	"context"
	"crypto/sha1"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/copal-archive/copal/archive/internal/cdx"
	"github.com/copal-archive/copal/archive/internal/index"
	"github.com/copal-archive/copal/archive/internal/warc"
)

// otherArchive is one of which only CDX indexes are at hand. Its payloads cannot be read, so a run keeps
// copies of those that it has left out, for as long as its pages may read them back.
type otherArchive struct {
	copies  *Collection // in the temporary directory; its database has the indexes too
	copyOf  *lru.Cache[place, Entry]
	hasSHA1 bool
}

type place struct {
	file   string
	offset int64
}

// splitSources tells indexes from collections.
func splitSources(paths []string) (collections, indexes []string) {
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			indexes = append(indexes, path)
		} else {
			collections = append(collections, path)
		}
	}
	return collections, indexes
}

func openOtherArchive(ctx context.Context, dir string, indexes []string) (_ *otherArchive, err error) {
	const keptCopies = 200_000
	o := new(otherArchive)
	o.copyOf, _ = lru.New[place, Entry](keptCopies) // fails only for a size below 1
	if o.copies, err = Open(dir, Options{LazyIndex: true}); err != nil {
		return nil, err
	}
	err = index.InTransaction(ctx, o.copies.index.DB, func(tx *sql.Tx) error {
		const schema = "CREATE TABLE listed (url, digest, stated, time, source, PRIMARY KEY (url, digest)) WITHOUT ROWID"
		_, err := tx.ExecContext(ctx, schema)
		for i := 0; i < len(indexes) && err == nil; i++ {
			err = o.load(ctx, tx, indexes[i])
		}
		return err
	})
	if err != nil {
		return nil, errors.Join(err, o.copies.Close())
	}
	return o, nil
}

func (o *otherArchive) load(ctx context.Context, tx *sql.Tx, path string) error {
	insert, err := tx.PrepareContext(ctx, "INSERT OR IGNORE INTO listed VALUES (?, ?, ?, ?, ?)")
	if err != nil {
		return err
	}
	defer insert.Close()
	return cdx.ReadFile(path, func(line cdx.Line) error {
		if !line.IsOriginal() {
			return ctx.Err()
		}
		o.hasSHA1 = o.hasSHA1 || strings.HasPrefix(line.Digest, "sha1:")
		_, err := insert.ExecContext(context.Background(),
			line.URL, warc.NormalDigest(line.Digest), line.Digest, line.Time.UnixMilli(), filepath.Base(path))
		return err
	})
}

// deduplicate makes record a revisit if an index lists its payload under its URL. Under
// another URL it may have another framing, which an index does not tell, and pywb would misread.
func (o *otherArchive) deduplicate(x Exchange, record *warc.Builder, resp *warc.Response) (err error) {
	digest, oldDigest := record.Header.Get("WARC-Payload-Digest"), ""
	if o.hasSHA1 {
		if oldDigest, err = sha1OfPayload(x.Response); err != nil {
			return err
		}
	}
	var stated, source string
	var millis int64
	err = o.copies.index.DB.QueryRowContext(context.Background(), "SELECT stated, time, source FROM listed WHERE url = ? AND digest IN (?, ?)",
		warc.CleanURL(x.URL), digest, oldDigest).Scan(&stated, &millis, &source)
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	} else if err != nil {
		return err
	}
	if strings.HasPrefix(stated, "sha1:") { // replay tools find the original by the digest as its index spells it
		record.Header = record.Header.With("WARC-Payload-Digest", stated)
	}
	record.Add(warc.ElsewhereField, source)
	return record.MakeRevisit(warc.Reference{URL: x.URL, Date: time.UnixMilli(millis).UTC()}, resp.HeaderSize)
}

func sha1OfPayload(response *io.SectionReader) (string, error) {
	resp, err := warc.ReadResponse(io.NewSectionReader(response, 0, response.Size()), http.MethodGet)
	if err != nil {
		return "", err
	}
	sum := sha1.New()
	resp.ReadBody(sum)
	return fmt.Sprintf("sha1:%x", sum.Sum(nil)), resp.BodyErr
}

func (o *otherArchive) keepCopy(x Exchange, revisit Entry) error {
	kept, err := o.copies.WriteExchange(x)
	o.copyOf.Add(place{revisit.File, revisit.Offset}, kept)
	return err
}

// open returns nil if e is no revisit of which there is a copy.
func (o *otherArchive) open(e Entry) (io.ReadCloser, error) {
	if o == nil {
		return nil, nil
	}
	if kept, ok := o.copyOf.Get(place{e.File, e.Offset}); ok {
		return o.copies.Open(kept)
	}
	return nil, nil
}

func (o *otherArchive) close() error {
	if o == nil {
		return nil
	}
	return o.copies.Close()
}
