// Package recorder is a page's only way to the network. Every request, Chrome's
// or Copal's own, passes through a Recording, which writes the exchange to the archive.
//
// A body flows from the server into a spool at the server's pace, and Chrome
// reads from the spool at its own. So what Chrome abandons is still recorded
// whole, and no body is held in memory.
package recorder

import (
	"regexp"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/format/blocklist"
	"github.com/copal-archive/copal/internal/net/hostlimit"
	"github.com/copal-archive/copal/internal/net/httpclient"
)

// maxRequests bounds the exchanges of one page.
const maxRequests = 100_000

// ownFetchesPerHost bounds, over all pages, the fetches that Copal adds of its
// own accord. Large files have a limit of their own, so that they hold up nothing else.
const ownFetchesPerHost = 6

// Options holds a Recorder's settings, all of them required but Block, BlockList and NoMedia.
type Options struct {
	ClientHeaders   ClientHeaders
	Credentials     Credentials
	Block           []*regexp.Regexp // URLs not to request
	BlockList       *blocklist.List  // likewise, unless they are pages
	ResponseTimeout time.Duration    // for a response to begin, and for a body to move on
	LiveTime        time.Duration    // how much of an endless sound or video to keep
	MaxSize         int64            // of one body
	MaxMedia        int64            // of one body of sound or video
	NoMedia         bool             // request none
	ShareFor        time.Duration    // how long pages may share a resource
}

// A Recorder holds what the recordings of many pages have in common.
type Recorder struct {
	client     *httpclient.Client
	collection *archive.Collection
	options    Options
	anonymous  ClientHeaders // options.ClientHeaders, without credentials
	shared     *sharedResources
	ownFetches hostlimit.Limiter
	resolved   *lru.Cache[string, time.Time] // when each host's addresses were recorded
}

// New returns a Recorder that fetches with client and writes to collection.
func New(client *httpclient.Client, collection *archive.Collection, options Options) *Recorder {
	anonymous := options.ClientHeaders
	anonymous.Extra = withoutCredentials(anonymous.Extra)
	resolved, _ := lru.New[string, time.Time](dnsHosts) // fails only for a size below 1
	return &Recorder{
		client: client, collection: collection, options: options, resolved: resolved,
		anonymous: anonymous, shared: newSharedResources(options.ShareFor),
	}
}
