package archive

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
	notModifiedProfile = "http://netpreserve.org/warc/1.1/revisit/server-not-modified"
)

// Copal's record of a 304 says in these fields what the payload is.
const (
	payloadTypeField = "WARC-Identified-Payload-Type"
	codingField      = "Copal-Payload-Coding"
	noCoding         = "identity"
)

// errNoOriginal means that the record that a revisit refers to was not found.
var errNoOriginal = errors.New("the original of this revisit is not in the archive")

// A Reference is what a revisit says about its original. Any part of it may be missing.
type warc__Reference struct {
	ID, URL     string
	Date        time.Time
	Digest      string // of the payload, as it was written
	SamePayload bool   // the profile is identical-payload-digest
	NotModified bool   // the profile is server-not-modified
}

// ReferenceOf reads the WARC header of a revisit.
func warc__ReferenceOf(h http1.Header) warc__Reference {
	date, _ := time.Parse(time.RFC3339, h.Get("WARC-Refers-To-Date")) // the field is optional
	return warc__Reference{
		ID:          h.Get("WARC-Refers-To"),
		URL:         cmp.Or(strings.Trim(h.Get("WARC-Refers-To-Target-URI"), "<>"), strings.Trim(h.Get("WARC-Target-URI"), "<>")),
		Date:        date,
		Digest:      h.Get("WARC-Payload-Digest"),
		SamePayload: strings.Contains(h.Get("WARC-Profile"), "identical-payload-digest"),
		NotModified: strings.Contains(h.Get("WARC-Profile"), "server-not-modified"),
	}
}

// NeedsDigest reports whether only a record with the same payload digest can be the original.
func (r warc__Reference) NeedsDigest() bool { return r.SamePayload && r.Digest != "" }

// Lookups are the ways in which an archive can find a record. Each returns nil if it finds none, and may itself be nil.
type warc__Lookups[T any] struct {
	ByID, ByDate, ByDigest, ByURL func(warc__Reference) (*T, error)
}

// Resolve finds the original of a revisit, and tries the most exact lookup first. If there is none, the error is ErrNoOriginal.
func warc__Resolve[T any](ref warc__Reference, lookups warc__Lookups[T]) (*T, error) {
	for _, step := range []struct {
		applies bool
		lookup  func(warc__Reference) (*T, error)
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
	return nil, errNoOriginal
}

// JoinRevisit returns the HTTP response that a revisit stands for: its own headers, with the original's
// framing, coding and body. If revisit is nil, the record has no headers, and the original's are used.
func warc__JoinRevisit(revisit, original *response) io.Reader {
	if revisit == nil {
		return io.MultiReader(bytes.NewReader(original.Raw), original.rest)
	}
	if revisit.coding() != original.coding() {
		revisit.Header = revisit.Header.Without("Content-Encoding")
		if original.coding() != "" {
			revisit.Header = revisit.Header.With("Content-Encoding", original.coding())
		}
		revisit.Raw = revisit.headWith(revisit.Header)
	}
	return io.MultiReader(bytes.NewReader(revisit.framedAs(original)), original.rest)
}

// framedAs returns r's head, fit to stand before the body of original.
func (r *response) framedAs(original *response) []byte {
	if r.framing == original.framing {
		return r.Raw
	}
	h := r.Header.Without("Content-Length", "Transfer-Encoding")
	switch original.framing {
	case http1.UntilClose:
		return r.headWith(h)
	case http1.Chunked:
		return r.headWith(h.With("Transfer-Encoding", "chunked"))
	default:
		return r.headWith(h.With("Content-Length", strconv.FormatInt(int64(original.framing), 10)))
	}
}

// becomeRevisit leaves a response record only its HTTP head, and points it to original.
func (r *record) becomeRevisit(original warc__Reference, headSize int64) error {
	head := io.NewSectionReader(r.block, 0, headSize)
	digest, err := newDigester(head).finish()
	if err != nil {
		return err
	}
	r.header = r.header.With("WARC-Type", typeRevisit).Without("WARC-Block-Digest", "Content-Type", "Content-Length")
	r.add("WARC-Profile", revisitProfile)
	r.add("WARC-Refers-To", original.ID)
	r.add("WARC-Refers-To-Target-URI", original.URL)
	r.add("WARC-Refers-To-Date", original.Date.Format(dateLayout))
	r.setBlock(responseType, head, digest)
	r.dense = false
	return nil
}
