package extract

import (
	"errors"
	"slices"
	"strings"

	"golang.org/x/text/encoding"

	"github.com/copal-archive/copal/internal/net/weburl"
)

// A collector builds a Document, within the limits.
type collector struct {
	doc           *Document
	refIndex      map[refKey]int // in doc.Refs
	resolvedBytes int
	characters    characterSet

	values, guesses int // of plug-ins, counted against the limits
}

type refKey struct {
	scheme, host string
	port         int
	target       string
	kind         Kind
}

func newCollector() *collector { return &collector{doc: &Document{}, refIndex: map[refKey]int{}} }

// A resolver turns the references in one part of a document into URLs.
type resolver struct {
	*collector
	base     *weburl.URL
	encoding encoding.Encoding // of queries; nil for UTF-8
}

func (r resolver) add(value string, kind Kind) { r.addRef(value, Ref{Kind: kind}) }

// addRef completes ref with the URL that value stands for, if there is one to fetch.
func (r resolver) addRef(value string, ref Ref) {
	value = strings.Trim(value, asciiSpace)
	switch {
	case value == "", value[0] == '#', hasPrefixFold(value, "data:"):
		return
	case hasPrefixFold(value, "javascript:"):
		r.doc.Scripted = r.doc.Scripted || ref.Kind == Link || ref.Kind == Frame
		return
	case isTemplate(value), !r.chargeURL(value):
		return
	}
	u, err := r.base.ResolveIn(value, r.encoding)
	if err == nil {
		ref.URL = u
		r.keep(ref)
	} else if other, ok := errors.AsType[*weburl.SchemeError](err); ok && contentSchemes[other.Scheme] {
		r.keepUnfetchable(other.URL)
	}
}

// chargeURL counts the cost of resolving value, and reports whether it is within the limit.
// Without that, a long base URL would make a short document expensive.
func (r resolver) chargeURL(value string) bool {
	const overhead = 64
	if len(value) <= maxURLBytes {
		r.resolvedBytes += overhead + len(r.base.Host) + len(r.base.Target) + len(value)
		if r.resolvedBytes <= maxResolvedBytes {
			return true
		}
	}
	r.doc.Cut = true
	return false
}

func (c *collector) keep(ref Ref) {
	key := refKey{ref.URL.Scheme, ref.URL.Host, ref.URL.Port, ref.URL.Target, ref.Kind}
	if i, seen := c.refIndex[key]; seen {
		kept := &c.doc.Refs[i]
		kept.Guess = kept.Guess && ref.Guess
		if !kept.Guess {
			kept.Fallback = nil
		}
		kept.Download, kept.Feed = kept.Download || ref.Download, kept.Feed || ref.Feed
		kept.Alternate = kept.Alternate || ref.Alternate
		kept.NoFollow = kept.NoFollow && ref.NoFollow
		kept.Subset = kept.Subset.union(ref.Subset)
		return
	}
	if len(c.doc.Refs) == maxRefs {
		c.doc.Cut = true
		return
	}
	c.refIndex[key] = len(c.doc.Refs)
	c.doc.Refs = append(c.doc.Refs, ref)
}

func (c *collector) keepUnfetchable(url string) {
	switch {
	case slices.Contains(c.doc.Unfetchable, url):
	case len(c.doc.Unfetchable) == maxUnfetchable:
		c.doc.Cut = true
	default:
		c.doc.Unfetchable = append(c.doc.Unfetchable, url)
	}
}

// contentSchemes lead to something that an archive would want. The many
// others, such as mailto and whatsapp, only start a program.
var contentSchemes = setOf(`ftps sftp gopher gemini ipfs
	rtmp rtmpe rtmps rtmpt rtmpte rtmfp rtsp rtsps rtspt rtspu rtp srt mms mmsh mmst mmsu pnm`)

// isTemplate reports whether value is still to be filled in by a script or a server.
func isTemplate(value string) bool {
	return strings.ContainsAny(value, "{<") && slices.ContainsFunc([]string{"{{", "${", "{%", "<%", "<?"}, func(opener string) bool {
		return strings.Contains(value, opener)
	})
}
