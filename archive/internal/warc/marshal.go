package warc

import (
	"bufio"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/nlnwa/gowarc/v3"
)

// Deflating has a fixed cost that small records do not repay, and a table that grows with its level.
const (
	minDeflated      = 1 << 10
	minPrecompressed = 4 << 10 // below which even a precompressed record gains, by its headers
	minThorough      = 16 << 10
)

var (
	thorough     = compressorPool(gzip.DefaultCompression)
	quick        = compressorPool(gzip.BestSpeed)
	uncompressed = compressorPool(gzip.NoCompression)
)

// A compressor buffers what gzip is given and what it writes, both of which come a few bytes at a time.
type compressor struct {
	in   *bufio.Writer
	gzip *gzip.Writer
	out  *bufio.Writer
}

func compressorPool(level int) *sync.Pool {
	return &sync.Pool{New: func() any {
		z, _ := gzip.NewWriterLevel(nil, level) // the level is valid
		return &compressor{bufio.NewWriterSize(z, 32<<10), z, bufio.NewWriterSize(nil, 128<<10)}
	}}
}

// Write writes r as one gzip member.
func (r *Builder) Write(w io.Writer) error {
	pool := thorough
	if size := r.Block.Size(); size < minDeflated || r.Precompressed && size >= minPrecompressed {
		pool = uncompressed
	} else if size < minThorough {
		pool = quick
	}
	c, _ := pool.Get().(*compressor)
	defer pool.Put(c)
	defer c.out.Reset(nil)
	c.out.Reset(w)
	c.gzip.Reset(c.out)
	c.in.Reset(c.gzip)

	if err := marshal(c.in, r); err != nil {
		return err
	}
	if err := c.in.Flush(); err != nil {
		return err
	}
	if err := c.gzip.Close(); err != nil {
		return err
	}
	return c.out.Flush()
}

// marshal writes r with gowarc's marshaler. gowarc's record builder gives the same bytes, but is not used for two reasons:
// it allocates 16 KiB and hashes the block again for each record (see BenchmarkMarshalPage), and each
// new builder calls uuid.EnableRandPool, which is a data race with any goroutine that makes a UUID.
func marshal(w io.Writer, r *Builder) error {
	_, _, err := gowarc.NewMarshaler().Marshal(w, gowarcRecord{source: r}, 0)
	return err
}

// A gowarcRecord has the methods that gowarc's marshaler calls, and streams its block from where it is.
type gowarcRecord struct {
	gowarc.WarcRecord // nil
	source            *Builder
}

func (g gowarcRecord) Version() *gowarc.WarcVersion { return gowarc.V1_1 }

func (g gowarcRecord) WarcHeader() *gowarc.WarcFields {
	fields := make(gowarc.WarcFields, 0, len(g.source.Header))
	for i, field := range g.source.Header {
		fields.Add(field.Name, field.Value)
		fields[i].Name = field.Name // or it would be "Warc-Protocol"
	}
	return &fields
}

func (g gowarcRecord) Block() gowarc.Block { return gowarcBlock{content: g.source.Block} }

type gowarcBlock struct {
	gowarc.Block // nil
	content      *io.SectionReader
}

func (b gowarcBlock) RawBytes() (io.Reader, error) { return fromStart(b.content), nil }

var precompressedTypes = []string{
	"image/jpeg", "image/png", "image/gif", "image/webp", "image/avif", "image/jxl", "video/", "audio/",
	"font/woff", "application/font-woff", "application/zip", "application/gzip", "application/x-gzip",
	"application/x-xz", "application/x-bzip2", "application/x-7z", "application/zstd", "application/vnd.openxmlformats",
}

// IsPrecompressed reports whether content of this type is compressed already.
func IsPrecompressed(mediaType string) bool {
	return slices.ContainsFunc(precompressedTypes, func(prefix string) bool { return strings.HasPrefix(mediaType, prefix) })
}
