package resources

import (
	"net/http"
	"strings"

	"github.com/copal-archive/copal/internal/format/documents"
	"github.com/copal-archive/copal/internal/format/extract"
	"github.com/copal-archive/copal/internal/net/recorder"
)

// readFileLinks keeps the links of a PDF, Office or OpenDocument file for the crawl.
// It fetches none of them: they are no part of the page.
func (f *Fetcher) readFileLinks(x *recorder.Exchange, why Reason) {
	if !f.CapturedAt.IsZero() || why.afterRefresh || !mayBeDocumentFile(x.State()) {
		return
	}
	for _, ref := range f.fileLinks(x).Refs {
		if f.Named != nil && !why.InBrowserOnly {
			f.Named[ref.URL.String()] = true
		}
		f.addLink(ref.URL)
	}
}

// mayBeDocumentFile only rules out what surely is none, since servers send such files under many types.
func mayBeDocumentFile(state recorder.State) bool {
	if state.Response.Status != http.StatusOK {
		return false
	}
	mediaType := state.Response.Header.MediaType()
	switch family, _, _ := strings.Cut(mediaType, "/"); {
	case family == "image", family == "audio", family == "video", mediaType == "text/html" && !recorder.IsAttachment(state.Response):
		return false
	case state.Kind == recorder.Data: // for a viewer in the page
		return mediaType == "application/pdf"
	default:
		return state.Kind == recorder.Document || state.Kind == recorder.File
	}
}

// fileLinks reads a file only once, though every page of a site may link to it.
func (f *Fetcher) fileLinks(x *recorder.Exchange) *extract.Document {
	document, state := new(extract.Document), x.State()
	if state.Entry == nil {
		return document
	}
	key := parseKey{url: x.Request.URL.String(), digest: state.Entry.Digest, isFile: true}
	if cached, ok := f.Cache.Get(key); ok {
		return cached
	}
	body, err := x.Body(f.ctx)
	if err != nil {
		f.Log.Note("Could not read " + key.url + " for its links: " + err.Error() + ".")
		return document
	}
	defer body.Close()
	links, err := documents.Links(body, x.Request.URL)
	if err != nil && state.Failure == nil {
		f.Log.Note("Could not read all the links of " + key.url + ": " + err.Error() + ".")
	}
	for _, link := range links {
		document.Refs = append(document.Refs, extract.Ref{URL: link, Kind: extract.Link})
	}
	if f.ctx.Err() == nil {
		f.Cache.Add(key, document)
	}
	return document
}
