package archive

import (
	"bytes"
	"errors"
	"fmt"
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

// The content types of records that hold HTTP messages.
const (
	requestType  = "application/http; msgtype=request"
	responseType = "application/http; msgtype=response"
)

// The record types that Copal writes.
const (
	typeInfo     = "warcinfo"
	typeRequest  = "request"
	typeResponse = "response"
	typeRevisit  = "revisit"
	typeResource = "resource"
)

// pagePrefix starts the URL of a page record.
const pagePrefix = "urn:pageinfo:"

// patchField, in a warcinfo record, marks the file as a patch.
const patchField = "copal-patch"

func timestamp(t time.Time) string {
	return strings.Replace(t.UTC().Format("20060102150405.000"), ".", "", 1)
}

// writeRecords writes records to w, and returns the compressed length of the last.
func writeRecords(w io.Writer, records []*record) (last int64, err error) {
	for _, r := range records {
		counter := &countingWriter{w: w}
		if err := r.writeTo(counter); err != nil {
			return 0, err
		}
		last = counter.n
	}
	return last, nil
}

var errSharedMember = errors.New("the record shares its gzip member, so no index can point to it")
