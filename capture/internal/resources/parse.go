package resources

import (
	"context"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/copal-archive/copal/capture/internal/flash"
	"github.com/copal-archive/copal/internal/format/extract"
	"github.com/copal-archive/copal/internal/net/recorder"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// A ParseCache keeps a crawl from reading a site's style sheets and files again for every page.
type ParseCache = lru.Cache[parseKey, *extract.Document]

type parseKey struct {
	url, digest, encoding string
	isFile                bool // and no style sheet
}

// NewParseCache returns an empty one.
func NewParseCache() *ParseCache {
	cache, _ := lru.New[parseKey, *extract.Document](256) // fails only for a size below 1
	return cache
}

var extractedKinds = map[recorder.Kind]extract.Kind{
	recorder.Document: extract.Frame, recorder.Style: extract.Style, recorder.Image: extract.Image,
}

// Parse returns what x's body names: nothing, if it is not of a kind that does.
func (f *Fetcher) Parse(ctx context.Context, x *recorder.Exchange) *extract.Document {
	if x == f.markupOf {
		return f.markup
	}
	state := x.State()
	why, own := f.reasons[x]
	source := extract.Source{
		URL: x.Request.URL, ContentType: state.Response.Header.Get("Content-Type"), Kind: why.Kind, Encoding: why.encoding, Base: why.base,
	}
	source.Controls = state.Kind == recorder.Document && f.Guard.IsLoggedIn(x.Request.URL)
	if source.Kind == "" {
		source.Kind = extractedKinds[state.Kind]
	}
	if !own && state.Kind == recorder.Data {
		if !f.Shim.Emulated() { // what a script fetches, it puts in the page, which is read there
			return new(extract.Document)
		}
		source.Kind = extract.Plugin
		source.Base, _ = weburl.Parse(x.Request.Header.Get("Referer"))
		if source.Base == nil || source.Base.Target == "/" || source.Base.Path() == flash.FramePath {
			source.Base = f.Main.Request.URL // across origins, the Referer has no path
		}
	}
	if !extract.Reads(source) {
		return new(extract.Document)
	}
	if x == f.Main {
		source.Shape = f.WantsShape
		f.markup, f.markupOf = f.extract(ctx, x, source), x
		return f.markup
	}
	if state.Kind != recorder.Style || state.Entry == nil {
		return f.extract(ctx, x, source)
	}
	key := parseKey{url: x.Request.URL.String(), digest: state.Entry.Digest, encoding: why.encoding}
	document, ok := f.Cache.Get(key)
	if !ok {
		document = f.extract(ctx, x, source)
		if ctx.Err() == nil {
			f.Cache.Add(key, document)
		}
	}
	return document
}

func (f *Fetcher) extract(ctx context.Context, x *recorder.Exchange, source extract.Source) *extract.Document {
	body, err := x.Body(ctx)
	if err != nil {
		f.Log.MarkPartial("could not read " + source.URL.String() + " back: " + err.Error())
		return new(extract.Document)
	}
	defer body.Close()
	document, err := extract.From(body, source)
	if err != nil && x.State().Failure == nil {
		f.Log.Note("Could not read " + source.URL.String() + " to its end: " + err.Error() + ".")
	}
	f.Guard.Read(document)
	return document
}

// Markup returns the page's own, or nil if it has not been read.
func (f *Fetcher) Markup() *extract.Document { return f.markup }
