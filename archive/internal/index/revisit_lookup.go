package index

import "github.com/copal-archive/copal/archive/internal/warc"

// OriginalOf returns the record that a revisit in a collection refers to. If there is none, the error is warc.ErrNoOriginal.
func (x *Index) OriginalOf(revisit *Row) (*Row, error) {
	return resolve(warc.Reference{URL: revisit.URL, Digest: revisit.Digest, NotModified: revisit.Has(IsNotModified)}, revisit.Coding, x.Find)
}

// resolve gives warc.Resolve the lookups of a collection. A 304 refers to a response from its URL, and any other revisit to a payload.
func resolve(ref warc.Reference, coding string, find Finder) (*Row, error) {
	var lookups warc.Lookups[Row]
	if ref.NotModified {
		lookups.ByURL = func(ref warc.Reference) (*Row, error) { return find(DedupKey{URL: ref.URL, Digest: ref.Digest}) }
	} else {
		lookups.ByDigest = func(ref warc.Reference) (*Row, error) { return find(DedupKey{Digest: ref.Digest, Coding: coding}) }
	}
	return warc.Resolve(ref, lookups)
}
