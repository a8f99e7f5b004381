package recorder

import (
	"cmp"
	"strings"

	"github.com/copal-archive/copal/internal/format/blocklist"
	"github.com/copal-archive/copal/internal/net/http1"
	"github.com/copal-archive/copal/internal/net/httpclient"
)

// A Kind is what a resource is to its page.
type Kind string

// The kinds of resource.
const (
	Document Kind = "document"
	Style    Kind = "stylesheet"
	Script   Kind = "script"
	Image    Kind = "image"
	Font     Kind = "font"
	Media    Kind = "media"
	File     Kind = "file" // a download, or anything else that is not shown in the page
	Data     Kind = "data" // a script's own request
	Beacon   Kind = "beacon"
	Socket   Kind = "websocket"
)

var kindByDestination = map[string]Kind{
	"document": Document, "frame": Document, "iframe": Document, "object": Document, "embed": Document,
	"script": Script, "worker": Script, "sharedworker": Script, "serviceworker": Script,
	"style": Style, "image": Image, "font": Font, "audio": Media, "video": Media, "track": Media,
	"report": Beacon, "empty": Data,
}

var kindByExtension = map[string]Kind{
	".js": Script, ".mjs": Script, ".woff2": Font, ".woff": Font, ".ttf": Font, ".otf": Font, ".vtt": Media,
}

// kindOf tells what Chrome wants r for. Chrome says so outright only to secure origins.
func kindOf(r *httpclient.Request) Kind {
	accept := r.Header.Get("Accept")
	switch {
	case r.Upgrades():
		return Socket
	case r.Header.Get("Ping-To") != "", !r.Repeatable() && r.Header.Get("Sec-Fetch-Mode") == "no-cors":
		return Beacon
	case r.Header.Get("Sec-Fetch-Dest") != "":
		if kind, ok := kindByDestination[r.Header.Get("Sec-Fetch-Dest")]; ok {
			return kind
		}
	case r.Header.Get("Upgrade-Insecure-Requests") != "":
		return Document
	case strings.HasPrefix(accept, "image/"):
		return Image
	case strings.HasPrefix(accept, "text/css"):
		return Style
	case strings.HasPrefix(r.Header.Get("Accept-Encoding"), "identity;"):
		return Media
	case kindByExtension[r.URL.Ext()] != "":
		return kindByExtension[r.URL.Ext()]
	}
	return Data
}

// correctedBy corrects a kind by the response that came.
func (k Kind) correctedBy(response *http1.Response) Kind {
	mediaType := response.Header.MediaType()
	switch {
	case k != Document && k != Data && k != File:
		return k
	case strings.HasPrefix(mediaType, "video/"), strings.HasPrefix(mediaType, "audio/"):
		return Media
	case k == Document && IsAttachment(response):
		return File
	}
	return k
}

var blockListTypes = map[Kind]string{Document: "subdocument", Data: "xmlhttprequest", Beacon: "ping", File: "other"}

// listedAsBlocked spares the page itself, also when Chrome asks for it again. The caller holds recording.mu.
func (x *Exchange) listedAsBlocked() (blocklist.Match, bool) {
	rec, u := x.recording, x.Request.URL
	if rec.options.BlockList == nil || x.ownRequest != nil && x.ownRequest.Again {
		return blocklist.Match{}, false
	}
	if earlier := rec.gets[u.String()]; earlier != nil && earlier.ownRequest != nil && earlier.ownRequest.Main {
		return blocklist.Match{}, false
	}
	listedType := cmp.Or(blockListTypes[x.kind], string(x.kind))
	return rec.options.BlockList.Blocks(blocklist.Request{URL: u, Page: cmp.Or(rec.page.URL, u), Type: listedType})
}

// IsAttachment reports whether a browser would save the response, not show it.
func IsAttachment(response *http1.Response) bool {
	disposition, _, _ := strings.Cut(response.Header.Get("Content-Disposition"), ";")
	return strings.EqualFold(strings.TrimSpace(disposition), "attachment")
}
