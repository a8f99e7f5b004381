package wacz

import (
	"context"
	"io"
	"os"
	"path/filepath"

	"github.com/copal-archive/copal/archive/internal/index"
	"github.com/copal-archive/copal/archive/internal/warc"
)

const originalsFile = "originals.warc.gz"

// gatherOriginals copies, from the collections that this one is deduplicated against, the records
// that its revisits refer to. They make a file that is then exported like any other.
func (e *exporter) gatherOriginals(ctx context.Context) (gathered []index.StoredFile, err error) {
	if len(e.Index.Sources) == 0 {
		return nil, nil
	}
	file, err := os.Create(filepath.Join(e.TempDir, originalsFile))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	out := &warc.CountingWriter{W: file}
	info := map[string]string{"description": "Records of other collections, on which revisits rest"}
	if err := warc.NewInfo(originalsFile, info).Write(out); err != nil {
		return nil, err
	}
	e.Index.Locator.ExtraFiles[originalsFile] = file.Name()
	// What a 304 confirms may itself be a revisit.
	const notModified = "WHERE " + index.SQLIsNotModified + " GROUP BY url, digest"
	const revisits = "WHERE type = 'revisit' GROUP BY digest, coding, " + index.SQLIsChunked
	for _, clause := range []string{notModified, revisits} {
		for r, err := range e.Index.Rows(ctx, clause) {
			if err != nil {
				return nil, err
			}
			wanted := index.DedupKey{Digest: r.Digest, Coding: r.Coding, Framing: r.Framing()}
			if alike, _ := e.Index.Find(wanted); alike == nil { // the first release took any
				wanted = r.DedupKey()
			}
			if clause == notModified {
				wanted = index.DedupKey{URL: r.URL, Digest: r.Digest}
			}
			if err := e.copyOriginal(out, wanted); err != nil {
				return nil, err
			}
		}
		gathered = []index.StoredFile{{Name: originalsFile, Size: out.N}}
		if err := e.Index.IndexNewRecords(ctx, gathered, e.OnDamage); err != nil {
			return nil, err
		}
	}
	return gathered, nil
}

// copyOriginal skips a record that is missing: its revisit is reported later.
func (e *exporter) copyOriginal(out io.Writer, wanted index.DedupKey) error {
	found, err := e.Index.Find(wanted)
	if found == nil {
		return err
	}
	if held, err := e.Index.Locator.Holds(found.Entry); held || err != nil {
		return err
	}
	source, _, err := e.Index.OpenFile(found.Entry)
	if err != nil {
		return err
	}
	defer source.Close()
	_, err = io.CopyN(out, io.NewSectionReader(source, found.Offset, found.Length), found.Length)
	return err
}
