package wacz

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/copal-archive/copal/archive/internal/index"
	"github.com/copal-archive/copal/archive/internal/warc"
	"github.com/copal-archive/copal/internal/storage/spool"
)

const (
	// MaxPlainLines bounds a plain index, which a viewer loads whole. It loads a compressed one block by block.
	MaxPlainLines = 5000
	BlockLines    = 1000
	blocksFile    = "index.cdx.gz"
)

func (e *exporter) writeIndex(ctx context.Context, lines int) error {
	if lines > MaxPlainLines {
		return e.writeCompressedIndex(ctx)
	}
	w, err := e.wacz.create(path.Join(IndexDir, "index.cdxj"))
	if err != nil {
		return err
	}
	return e.eachLine(ctx, func(line string) error {
		_, err := io.WriteString(w, line+"\n")
		return err
	})
}

// eachLine leaves the sorting to SQLite, which compares bytes and spills to disk.
func (e *exporter) eachLine(ctx context.Context, do func(line string) error) error {
	var line string
	return index.EachResult(ctx, e.Index.DB, "SELECT line FROM lines ORDER BY line", []any{&line}, func() error { return do(line) })
}

func (e *exporter) writeCompressedIndex(ctx context.Context) error {
	out, err := e.wacz.create(path.Join(IndexDir, blocksFile))
	if err != nil {
		return err
	}
	contents := spool.New(e.TempDir)
	defer contents.Close()
	blocks := &blockWriter{out: out, contents: contents}
	blocks.gzip = gzip.NewWriter(&blocks.block)
	if err := e.eachLine(ctx, blocks.add); err != nil {
		return err
	}
	if err := blocks.flush(); err != nil {
		return err
	}
	w, err := e.wacz.create(path.Join(IndexDir, "index.idx"))
	if err != nil {
		return err
	}
	meta := fmt.Sprintf(`!meta 0 {"format":"cdxj-gzip-1.0","filename":%q}`+"\n", blocksFile)
	_, err = io.Copy(w, io.MultiReader(strings.NewReader(meta), contents.Section()))
	return err
}

// A blockWriter writes index lines as gzip members, and lists those in contents.
type blockWriter struct {
	out      *warc.CountingWriter
	contents io.Writer

	gzip  *gzip.Writer
	block bytes.Buffer
	lines int
	first string // the key and timestamp that the block starts with
}

func (b *blockWriter) add(line string) error {
	b.lines++
	if b.lines == 1 {
		b.first, _, _ = strings.Cut(line, " {")
	}
	if _, err := io.WriteString(b.gzip, line+"\n"); err != nil || b.lines < BlockLines {
		return err
	}
	return b.flush()
}

func (b *blockWriter) flush() error {
	if b.lines == 0 {
		return nil
	}
	if err := b.gzip.Close(); err != nil {
		return err
	}
	_, err := fmt.Fprintf(b.contents, `%s {"offset":%d,"length":%d,"digest":%q}`+"\n",
		b.first, b.out.N, b.block.Len(), warc.DigestOf(b.block.Bytes()))
	if err == nil {
		_, err = b.block.WriteTo(b.out)
	}
	b.lines = 0
	b.gzip.Reset(&b.block)
	return err
}
