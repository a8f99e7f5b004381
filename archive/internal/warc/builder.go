package warc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/google/uuid"

	"github.com/copal-archive/copal/internal/net/http1"
)

// DateLayout stops at milliseconds, as the timestamps of a WACZ's index do.
const DateLayout = "2006-01-02T15:04:05.000Z"

// A Builder is a WARC record that is yet to be written.
type Builder struct {
	Header        http1.Header
	Block         *io.SectionReader
	Precompressed bool // the block is compressed already
}

func NewBuilder(recordType, url string, date time.Time) *Builder {
	if date.IsZero() {
		date = time.Now()
	}
	r := &Builder{Header: make(http1.Header, 0, 14)}
	r.Add("WARC-Type", recordType)
	r.Add("WARC-Record-ID", "<urn:uuid:"+uuid.NewString()+">")
	r.Add("WARC-Date", date.UTC().Format(DateLayout))
	r.Add("WARC-Target-URI", CleanURL(url))
	return r
}

// NewInfo makes the record that a file starts with.
func NewInfo(file string, info map[string]string) *Builder {
	fields := map[string]string{"software": "Copal", "format": "WARC File Format 1.1"}
	maps.Copy(fields, info)
	var block bytes.Buffer
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if value := OneLine(fields[name]); value != "" {
			fmt.Fprintf(&block, "%s: %s\r\n", OneLine(name), value)
		}
	}
	r := NewBuilder(TypeInfo, "", time.Time{})
	r.Add("WARC-Filename", file)
	r.SetBlock("application/warc-fields", SectionOf(block.Bytes()), DigestOf(block.Bytes()))
	return r
}

// Add adds a field, unless its value is empty.
func (r *Builder) Add(name, value string) {
	if value = OneLine(value); value != "" {
		r.Header = append(r.Header, http1.Field{Name: name, Value: value})
	}
}

// AddMethod says in a response's record what its request, which comes later, will: a reader needs that to tell where the body ends.
func (r *Builder) AddMethod(method string) {
	if method != http.MethodGet {
		r.Add(MethodField, method)
	}
}

// MethodField is left out for a GET.
const MethodField = "Copal-Request-Method"

func (r *Builder) ID() string { return r.Header.Get("WARC-Record-ID") }

func (r *Builder) SetBlock(contentType string, block *io.SectionReader, digest string) {
	r.Block = block
	r.Add("WARC-Block-Digest", digest)
	r.Add("Content-Type", contentType)
	r.Add("Content-Length", strconv.FormatInt(block.Size(), 10))
}

func OneLine(s string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if r < unicode.MaxASCII && unicode.IsControl(r) {
			return ' '
		}
		return r
	}, s))
}

// CleanURL escapes what can stand neither in a WARC header nor in an index line.
func CleanURL(url string) string {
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
	RequestType  = "application/http; msgtype=request"
	ResponseType = "application/http; msgtype=response"
)

// The record types that Copal writes.
const (
	TypeInfo     = "warcinfo"
	TypeRequest  = "request"
	TypeResponse = "response"
	TypeRevisit  = "revisit"
	TypeResource = "resource"
	TypeMetadata = "metadata"
)

// PagePrefix starts the URL of a page record.
const PagePrefix = "urn:pageinfo:"

// PatchField is the warcinfo field that marks a file as a patch.
const PatchField = "copal-patch"

func Timestamp(t time.Time) string {
	return strings.Replace(t.UTC().Format("20060102150405.000"), ".", "", 1)
}

// WriteRecords writes records to w, and returns their compressed lengths.
func WriteRecords(w io.Writer, records []*Builder) (lengths []int64, err error) {
	for _, r := range records {
		counter := &CountingWriter{W: w}
		if err := r.Write(counter); err != nil {
			return nil, err
		}
		lengths = append(lengths, counter.N)
	}
	return lengths, nil
}

var ErrSharedMember = errors.New("the record shares its gzip member, so no index can point to it")
