package archive

import (
	"net/http"
	"strings"
	"time"

	"github.com/copal-archive/copal/internal/net/http1"
)

// An Entry describes a response, revisit or resource record, and says where it is.
type Entry struct {
	URL          string    `json:"url"`
	Time         time.Time `json:"time"` // its WARC-Date, to the millisecond
	Type         string    `json:"type"` // "response", "revisit" or "resource"
	Method       string    `json:"method,omitempty"`
	RequestQuery string    `json:"request_query,omitempty"` // unless a GET, the request's body in the form of a query
	Status       int       `json:"status,omitempty"`
	MIME         string    `json:"mime,omitempty"`
	Digest       string    `json:"digest,omitempty"` // of the payload, as "sha256:" and hex
	Truncated    string    `json:"truncated,omitempty"`
	PageID       string    `json:"page_id,omitempty"`
	NotModified  bool      `json:"not_modified,omitempty"` // it is a 304, and is described and read as the answer that it confirms

	File   string `json:"file"` // within DIR/archive, without ".open"; outside collections, its path
	Offset int64  `json:"offset"`
	Length int64  `json:"length"` // compressed
}

// A row is what the index keeps of a record.
type row struct {
	Entry
	id     string // WARC-Record-ID
	coding string // Content-Encoding
	traits trait
}

// trait describe a record. They are stored in the column "traits", so their values must not change.
type trait int

const (
	isOriginal     trait = 1 << iota // revisits may refer to it
	isPage                           // it is a page record
	isChunked                        // its head declares chunks
	isOdd                            // ReplayWeb.page would misread it
	isFragment                       // it is a 206 with less than the whole
	isEmbedded                       // its request shows it to be a frame, or fetched by a script; only outside collections
	isConfirmation                   // it is a 304 that stands for an earlier answer
)

// SQL conditions on the flags above. They are literal, since SQLite uses a partial index only for the same expression.
const (
	index__SQLIsOriginal           = "traits&1"
	index__SQLIsPage               = "traits&2"
	index__SQLIsChunked            = "traits&4"
	index__SQLIsViewerIncompatible = "traits&8"
	index__SQLIsNotModified        = "traits&64"
)

// newRow describes a record, the same whether it has just been made or is read from a file.
// A resource has neither request nor response.
func newRow(h http1.Header, req *request, resp *response) row {
	date, _ := time.Parse(time.RFC3339, h.Get("WARC-Date")) // Check reports a bad one
	r := row{id: h.Get("WARC-Record-ID"), Entry: Entry{
		URL:       strings.Trim(h.Get("WARC-Target-URI"), "<>"),
		Time:      time.UnixMilli(date.UnixMilli()).UTC(),
		Type:      h.Get("WARC-Type"),
		MIME:      h.MediaType(),
		Digest:    h.Get("WARC-Payload-Digest"),
		Truncated: h.Get("WARC-Truncated"),
		PageID:    h.Get("WARC-Page-ID"),
	}}
	if resp == nil {
		r.mark(isPage, strings.HasPrefix(r.URL, pagePrefix))
		return r
	}
	r.Method, r.RequestQuery = req.method, req.query
	r.Status, r.MIME, r.coding = resp.Status, resp.Header.MediaType(), resp.coding()
	if h.Get(codingField) != "" {
		r.Status, r.MIME, r.coding = http.StatusOK, h.Get(payloadTypeField), strings.TrimPrefix(h.Get(codingField), noCoding)
		r.NotModified = true
		r.traits = isConfirmation | isOdd
		return r
	}
	// Replay tools find an original by its URL alone, and may pass over redirects.
	findable := r.Method == http.MethodGet && r.Status/100 != 3
	r.mark(isOriginal, r.Type == typeResponse && r.Truncated == "" && resp.repeatable() && findable)
	r.mark(isChunked, resp.framing == http1.Chunked)
	r.mark(isOdd, resp.odd || r.Truncated != "" && (r.has(isChunked) || r.coding != ""))
	r.mark(isFragment, resp.fragment())
	return r
}

func (r *row) mark(t trait, applies bool) {
	if applies {
		r.traits |= t
	}
}

func (r *row) has(t trait) bool { return r.traits&t != 0 }

// Reference returns what a revisit needs to refer to r.
func (r *row) Reference() warc__Reference { return warc__Reference{ID: r.id, URL: r.URL, Date: r.Time} }
