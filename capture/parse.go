package capture

import (
	"context"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/copal-archive/copal/internal/format/extract"
	"github.com/copal-archive/copal/internal/net/recorder"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// A parseCache spares a crawl from reading a site's style sheets again for every page.
type parseCache = lru.Cache[parseKey, *extract.Document]

type parseKey struct{ url, digest, encoding string }

func newParseCache() *parseCache {
	cache, _ := lru.New[parseKey, *extract.Document](256) // fails only for a size below 1
	return cache
}

var extractedKinds = map[recorder.Kind]extract.Kind{
	recorder.Document: extract.Frame, recorder.Style: extract.Style, recorder.Image: extract.Image,
}

// parse returns what x's body names: nothing, if it is not of a kind that does.
func (c *completion) parse(ctx context.Context, x *recorder.Exchange) *extract.Document {
	if x == c.mainOf {
		return c.main
	}
	state := x.State()
	l, own := c.leads[x]
	source := extract.Source{URL: x.Request.URL, ContentType: state.Head.Header.Get("Content-Type"), Kind: l.kind, Encoding: l.encoding, Base: l.base}
	source.Controls = state.Kind == recorder.Document && c.job.guard.isLoggedIn(x.Request.URL)
	if source.Kind == "" {
		source.Kind = extractedKinds[state.Kind]
	}
	if !own && state.Kind == recorder.Data {
		if !c.job.stage.emulated.Load() { // what a script fetches, it puts in the page, which is read there
			return new(extract.Document)
		}
		source.Kind = extract.Plugin
		if source.Base, _ = weburl.Parse(x.Request.Header.Get("Referer")); source.Base == nil || source.Base.Target == "/" || source.Base.Path() == framePath {
			source.Base = c.job.main.Request.URL // across origins, the Referer has no path
		}
	}
	if !extract.Reads(source) {
		return new(extract.Document)
	}
	if x == c.job.main {
		source.Shape = c.job.options.Mode == Auto && c.job.replay == nil
		c.main, c.mainOf = c.extract(ctx, x, source), x
		return c.main
	}
	if state.Kind != recorder.Style || state.Entry == nil {
		return c.extract(ctx, x, source)
	}
	key := parseKey{x.Request.URL.String(), state.Entry.Digest, l.encoding}
	document, ok := c.job.parsed.Get(key)
	if !ok {
		if document = c.extract(ctx, x, source); ctx.Err() == nil {
			c.job.parsed.Add(key, document)
		}
	}
	return document
}

func (c *completion) extract(ctx context.Context, x *recorder.Exchange, source extract.Source) *extract.Document {
	body, err := x.Body(ctx)
	if err != nil {
		c.job.fallShort("could not read " + source.URL.String() + " back: " + err.Error())
		return new(extract.Document)
	}
	defer body.Close()
	document, err := extract.From(body, source)
	if err != nil && x.State().Failure == nil {
		c.job.note("Could not read " + source.URL.String() + " to its end: " + err.Error() + ".")
	}
	c.job.guard.read(document)
	return document
}
