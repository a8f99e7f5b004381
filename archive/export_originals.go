package archive

import (
	"context"
	"io"
	"os"
	"path/filepath"
)

const originalsFile = "originals.warc.gz"

// gatherOriginals copies, from the collections that this one is deduplicated against, the records
// that its revisits rest on. They make a file that is then exported like any other.
func (e *exporter) gatherOriginals(ctx context.Context) (gathered []storedFile, err error) {
	if len(e.Index.sources) == 0 {
		return nil, nil
	}
	file, err := os.Create(filepath.Join(e.TempDir, originalsFile))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	out := &countingWriter{w: file}
	info := map[string]string{"description": "Records of other collections, on which revisits rest"}
	if err := newInfo(originalsFile, info).writeTo(out); err != nil {
		return nil, err
	}
	e.Index.shelf.extras[originalsFile] = file.Name()
	// What a 304 confirms may itself be a revisit.
	for _, clause := range []string{"WHERE " + index__SQLIsNotModified + " GROUP BY url, digest", "WHERE type = 'revisit' GROUP BY digest, coding"} {
		for r, err := range e.Index.rows(ctx, clause) {
			if err != nil {
				return nil, err
			}
			wanted := r.payload()
			if gathered == nil {
				wanted = precedent{URL: r.URL, Digest: r.Digest}
			}
			if err := e.copyPrecedent(out, wanted); err != nil {
				return nil, err
			}
		}
		gathered = []storedFile{{name: originalsFile, size: out.n}}
		if err := e.Index.catchUp(ctx, gathered, e.OnDamage); err != nil {
			return nil, err
		}
	}
	return gathered, nil
}

// copyPrecedent leaves a record that is nowhere to be reported with its revisit.
func (e *exporter) copyPrecedent(out io.Writer, wanted precedent) error {
	found, err := e.Index.find(wanted)
	if found == nil {
		return err
	}
	if held, err := e.Index.shelf.holds(found.Entry); held || err != nil {
		return err
	}
	source, _, err := e.Index.openFile(found.Entry)
	if err != nil {
		return err
	}
	defer source.Close()
	_, err = io.CopyN(out, io.NewSectionReader(source, found.Offset, found.Length), found.Length)
	return err
}
