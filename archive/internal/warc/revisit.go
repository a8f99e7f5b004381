package warc

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/copal-archive/copal/internal/net/http1"
)

// Profiles of revisit records.
const (
	revisitProfile     = "http://netpreserve.org/warc/1.1/revisit/identical-payload-digest"
	NotModifiedProfile = "http://netpreserve.org/warc/1.1/revisit/server-not-modified"
)

// Fields of Copal's revisits.
const (
	ConfirmedField = "Copal-Confirmed-By"       // the status that the server really sent, if it only confirmed an earlier response
	ElsewhereField = "Copal-Original-Listed-In" // the index of another archive, which has the original
)

// The first release's record of a 304 says in these fields what the payload is.
const (
	PayloadTypeField = "WARC-Identified-Payload-Type"
	CodingField      = "Copal-Payload-Coding"
	NoCoding         = "identity"
)

// ErrNoOriginal means that the record that a revisit refers to was not found.
var ErrNoOriginal = errors.New("the original of this revisit is not in the archive")

// A Reference is what a revisit says about its original. Any part of it may be missing.
type Reference struct {
	ID, URL     string
	Date        time.Time
	Digest      string // of the payload, as it was written
	SamePayload bool   // the profile is identical-payload-digest
	NotModified bool   // the profile is server-not-modified
}

// ReferenceOf reads the WARC header of a revisit.
func ReferenceOf(h http1.Header) Reference {
	date, _ := time.Parse(time.RFC3339, h.Get("WARC-Refers-To-Date")) // the field is optional
	return Reference{
		ID:          h.Get("WARC-Refers-To"),
		URL:         cmp.Or(strings.Trim(h.Get("WARC-Refers-To-Target-URI"), "<>"), strings.Trim(h.Get("WARC-Target-URI"), "<>")),
		Date:        date,
		Digest:      h.Get("WARC-Payload-Digest"),
		SamePayload: strings.Contains(h.Get("WARC-Profile"), "identical-payload-digest"),
		NotModified: strings.Contains(h.Get("WARC-Profile"), "server-not-modified"),
	}
}

// NeedsDigest reports whether only a record with the same payload digest can be the original.
func (r Reference) NeedsDigest() bool { return r.SamePayload && r.Digest != "" }

// Lookups are the ways in which an archive can find a record. Each returns nil if it finds none, and may itself be nil.
type Lookups[T any] struct {
	ByID, ByDate, ByDigest, ByURL func(Reference) (*T, error)
}

// Resolve finds the original of a revisit, and tries the most exact lookup first. If there is none, the error is ErrNoOriginal.
func Resolve[T any](ref Reference, lookups Lookups[T]) (*T, error) {
	for _, step := range []struct {
		applies bool
		lookup  func(Reference) (*T, error)
	}{
		{ref.ID != "", lookups.ByID},
		{!ref.Date.IsZero(), lookups.ByDate},
		{ref.Digest != "", lookups.ByDigest},
		{!ref.NeedsDigest(), lookups.ByURL},
	} {
		if !step.applies || step.lookup == nil {
			continue
		}
		if found, err := step.lookup(ref); found != nil || err != nil {
			return found, err
		}
	}
	return nil, ErrNoOriginal
}

// JoinRevisit returns the HTTP response that a revisit stands for: its own headers, with the original's
// framing, coding and body. If revisit is nil, the record has no headers, and the original's are used.
func JoinRevisit(revisit, original *Response) io.Reader {
	if revisit == nil {
		return io.MultiReader(bytes.NewReader(original.Raw), original.Rest)
	}
	if revisit.Coding() != original.Coding() {
		revisit.Header = revisit.Header.Without("Content-Encoding")
		if original.Coding() != "" {
			revisit.Header = revisit.Header.With("Content-Encoding", original.Coding())
		}
		revisit.Raw = revisit.FormatHeaders(revisit.Header)
	}
	return io.MultiReader(bytes.NewReader(revisit.framedAs(original)), original.Rest)
}

// framedAs returns r's headers, changed to fit the framing of original's body.
func (r *Response) framedAs(original *Response) []byte {
	if r.BodyFraming == original.BodyFraming {
		return r.Raw
	}
	h := r.Header.Without("Content-Length", "Transfer-Encoding")
	switch original.BodyFraming {
	case http1.UntilClose:
		return r.FormatHeaders(h)
	case http1.Chunked:
		return r.FormatHeaders(h.With("Transfer-Encoding", "chunked"))
	default:
		return r.FormatHeaders(h.With("Content-Length", strconv.FormatInt(int64(original.BodyFraming), 10)))
	}
}

// MakeRevisit leaves a response record only its HTTP headers, and points it to original.
func (r *Builder) MakeRevisit(original Reference, headerSize int64) error {
	head := io.NewSectionReader(r.Block, 0, headerSize)
	digest, err := NewDigester(head).Finish()
	if err != nil {
		return err
	}
	r.Header = r.Header.With("WARC-Type", TypeRevisit).Without("WARC-Block-Digest", "Content-Type", "Content-Length")
	r.Add("WARC-Profile", revisitProfile)
	r.Add("WARC-Truncated", "length") // as WARC 1.1 wants of one that has headers
	r.Add("WARC-Refers-To", original.ID)
	r.Add("WARC-Refers-To-Target-URI", original.URL)
	r.Add("WARC-Refers-To-Date", original.Date.Format(DateLayout))
	r.SetBlock(ResponseType, head, digest)
	r.Precompressed = false
	return nil
}
