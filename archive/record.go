package archive

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/google/uuid"

	"github.com/copal-archive/copal/internal/net/http1"
)

// dateLayout stops at milliseconds, as the timestamps of a WACZ's index do.
const dateLayout = "2006-01-02T15:04:05.000Z"

// A record is a WARC record that is yet to be written.
type record struct {
	header http1.Header
	block  *io.SectionReader
	dense  bool // the block is compressed already
}

func newRecord(recordType, url string, date time.Time) *record {
	if date.IsZero() {
		date = time.Now()
	}
	r := &record{header: make(http1.Header, 0, 14)}
	r.add("WARC-Type", recordType)
	r.add("WARC-Record-ID", "<urn:uuid:"+uuid.NewString()+">")
	r.add("WARC-Date", date.UTC().Format(dateLayout))
	r.add("WARC-Target-URI", cleanURL(url))
	return r
}

// newInfo makes the record that a file starts with.
func newInfo(file string, info map[string]string) *record {
	fields := map[string]string{"software": "Copal", "format": "WARC File Format 1.1"}
	maps.Copy(fields, info)
	var block bytes.Buffer
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if value := oneLine(fields[name]); value != "" {
			fmt.Fprintf(&block, "%s: %s\r\n", oneLine(name), value)
		}
	}
	r := newRecord(typeInfo, "", time.Time{})
	r.add("WARC-Filename", file)
	r.setBlock("application/warc-fields", sectionOf(block.Bytes()), digestOf(block.Bytes()))
	return r
}

// add adds a field, unless its value is empty.
func (r *record) add(name, value string) {
	if value = oneLine(value); value != "" {
		r.header = append(r.header, http1.Field{Name: name, Value: value})
	}
}

func (r *record) id() string { return r.header.Get("WARC-Record-ID") }

func (r *record) setBlock(contentType string, block *io.SectionReader, digest string) {
	r.block = block
	r.add("WARC-Block-Digest", digest)
	r.add("Content-Type", contentType)
	r.add("Content-Length", strconv.FormatInt(block.Size(), 10))
}

func oneLine(s string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if r < unicode.MaxASCII && unicode.IsControl(r) {
			return ' '
		}
		return r
	}, s))
}

// cleanURL escapes what can stand neither in a WARC header nor in an index line.
func cleanURL(url string) string {
	var clean strings.Builder
	for i, r := range url {
		if r <= ' ' || r == unicode.ReplacementChar && !strings.HasPrefix(url[i:], "\uFFFD") {
			fmt.Fprintf(&clean, "%%%02X", url[i])
		} else {
			clean.WriteRune(r)
		}
	}
	return clean.String()
}

func sectionOf(b []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(b), 0, int64(len(b)))
}

// fromStart returns a reader of s that leaves s's own position alone.
func fromStart(s *io.SectionReader) *io.SectionReader { return io.NewSectionReader(s, 0, s.Size()) }

func digestOf(b []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(b)) }

func formatDigest(h hash.Hash) string { return "sha256:" + hex.EncodeToString(h.Sum(nil)) }

// A digester digests a block as it is read.
type digester struct {
	block *io.SectionReader
	hash  hash.Hash
	left  int64
}

func newDigester(block *io.SectionReader) *digester {
	return &digester{fromStart(block), sha256.New(), block.Size()}
}

func (d *digester) Read(p []byte) (int, error) {
	n, err := d.block.Read(p)
	d.hash.Write(p[:n])
	d.left -= int64(n)
	return n, err
}

// finish reads what is left, and returns the digest.
func (d *digester) finish() (string, error) {
	if _, err := io.Copy(io.Discard, d); err != nil {
		return "", err
	}
	if d.left > 0 {
		return "", fmt.Errorf("the content lacks %d of its %d bytes", d.left, d.block.Size())
	}
	return formatDigest(d.hash), nil
}
