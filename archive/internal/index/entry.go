package index

import (
	"net/http"
	"strings"
	"time"

	"github.com/copal-archive/copal/archive/internal/warc"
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
	NotModified  bool      `json:"not_modified,omitempty"` // it is a 304, and is described and read as the response that it confirms

	File   string `json:"file"` // within DIR/archive, without ".open"; outside collections, its path
	Offset int64  `json:"offset"`
	Length int64  `json:"length"` // compressed
}

// IsBroken reports whether fetching e's URL again might give something better.
func (e Entry) IsBroken() bool {
	endless := e.MIME == "text/event-stream" || strings.HasPrefix(e.MIME, "multipart/x-mixed-replace")
	return e.Truncated != "" && !endless ||
		e.Status >= http.StatusInternalServerError || e.Status == http.StatusTooManyRequests || e.Status == http.StatusPartialContent
}

// A Row is what the index keeps of a record.
type Row struct {
	Entry
	ID     string // WARC-Record-ID
	Coding string // Content-Encoding
	Flags  Flags

	Trailing int64 // the bytes of the records that were written with it, and follow it; not stored
}

// Flags describe a record. They are stored in the column "traits", so their values must not change.
type Flags int

const (
	IsOriginal           Flags = 1 << iota // revisits may refer to it
	IsPage                                 // it is a page record
	IsChunked                              // its headers declare chunks
	IsViewerIncompatible                   // ReplayWeb.page would misread it
	IsFragment                             // it is a 206 with only part of the resource
	IsEmbedded                             // its request shows it to be a frame, or fetched by a script; only outside collections
	IsNotModified                          // it is a 304 of the first release, which stands for an earlier response
	IsConfirmed                            // it is a revisit that was made of a 304
)

// SQL conditions on the flags above. They are literal, since SQLite uses a partial index only for the same expression.
const (
	SQLIsOriginal           = "traits&1"
	SQLIsPage               = "traits&2"
	SQLIsChunked            = "traits&4"
	SQLIsViewerIncompatible = "traits&8"
	SQLIsEmbedded           = "traits&32"
	SQLIsNotModified        = "traits&64"
)

// NewRow describes a record, the same whether it has just been made or is read from a file.
// A resource has neither request nor response.
func NewRow(h http1.Header, req *warc.Request, resp *warc.Response) Row {
	date, _ := time.Parse(time.RFC3339, h.Get("WARC-Date")) // Check reports a bad one
	r := Row{ID: h.Get("WARC-Record-ID"), Entry: Entry{
		URL:       strings.Trim(h.Get("WARC-Target-URI"), "<>"),
		Time:      time.UnixMilli(date.UnixMilli()).UTC(),
		Type:      h.Get("WARC-Type"),
		MIME:      h.MediaType(),
		Digest:    h.Get("WARC-Payload-Digest"),
		Truncated: h.Get("WARC-Truncated"),
		PageID:    h.Get("WARC-Page-ID"),
	}}
	if resp == nil {
		r.SetIf(IsPage, strings.HasPrefix(r.URL, warc.PagePrefix))
		return r
	}
	if r.Type == warc.TypeRevisit { // which says only that it has no body of its own
		r.Truncated = ""
	}
	r.NotModified = h.Get(warc.ConfirmedField) != ""
	r.SetIf(IsConfirmed, r.NotModified)
	r.Method, r.RequestQuery = req.Method, req.Query
	r.Status, r.MIME, r.Coding = resp.Status, resp.Header.MediaType(), resp.Coding()
	if h.Get(warc.CodingField) != "" {
		r.Status, r.MIME, r.Coding = http.StatusOK, h.Get(warc.PayloadTypeField), strings.TrimPrefix(h.Get(warc.CodingField), warc.NoCoding)
		r.NotModified = true
		r.Flags = IsNotModified | IsViewerIncompatible
		return r
	}
	// Replay tools find an original by its URL alone, and may skip redirects.
	findable := r.Method == http.MethodGet && r.Status/100 != 3
	r.SetIf(IsOriginal, r.Type == warc.TypeResponse && r.Truncated == "" && resp.CanDeduplicate() && findable)
	r.SetIf(IsChunked, resp.BodyFraming == http1.Chunked)
	r.SetIf(IsViewerIncompatible, resp.ViewerIncompatible || r.Truncated != "" && (r.Has(IsChunked) || r.Coding != ""))
	r.SetIf(IsFragment, resp.IsFragment())
	return r
}

func (r *Row) SetIf(t Flags, applies bool) {
	if applies {
		r.Flags |= t
	}
}

func (r *Row) Has(t Flags) bool { return r.Flags&t != 0 }

// Reference returns what a revisit needs to refer to r.
func (r *Row) Reference() warc.Reference { return warc.Reference{ID: r.ID, URL: r.URL, Date: r.Time} }
