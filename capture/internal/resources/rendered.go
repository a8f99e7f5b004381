package resources

import (
	"html"
	"strings"

	"github.com/copal-archive/copal/behaviors"
	"github.com/copal-archive/copal/browser"
	"github.com/copal-archive/copal/internal/format/extract"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// AddRendered takes note of what a document names once its scripts have run, and returns what its markup holds.
func (f *Fetcher) AddRendered(d browser.Document) *extract.Document {
	base, err := weburl.Parse(d.BaseURL)
	if err != nil {
		return nil
	}
	f.HasPlayers = f.HasPlayers || strings.Contains(d.HTML, "<video") || strings.Contains(d.HTML, "<audio")
	loadedFrom, _, _ := strings.Cut(d.URL, "#")
	isMain := loadedFrom == f.Main.Request.URL.String()
	read := func(contentType, text string) *extract.Document {
		source := extract.Source{URL: base, ContentType: contentType, QueryEncoding: d.Encoding, Controls: f.Guard.IsLoggedIn(base)}
		document, _ := extract.From(strings.NewReader(text), source) // a string cannot fail to be read
		if isMain && document.HasPostButtons() {
			source.URL = f.Main.Request.URL // to which a form with no action goes
			document.PostForms, _ = extract.PostForms(strings.NewReader(text), source)
		}
		f.rendered = append(f.rendered, &extract.Document{Refs: document.Refs, Unfetchable: document.Unfetchable})
		f.addCharacters(document.Characters)
		f.Guard.Read(document)
		return document
	}
	read("text/css; charset=utf-8", d.CSS)
	// The markup's own base element, if it is relative, must not be applied twice.
	return read("text/html; charset=utf-8", `<base href="`+html.EscapeString(base.String())+`">`+d.HTML)
}

// AddFound takes note of what the behaviors came across.
func (f *Fetcher) AddFound(report behaviors.Report) {
	for _, snapshot := range report.Glimpses {
		f.AddRendered(snapshot)
	}
	found := new(extract.Document)
	for kind, urls := range map[extract.Kind][]string{extract.Link: report.Links, extract.Refresh: report.Onward} {
		for _, url := range urls {
			if u, err := weburl.Parse(url); err == nil {
				found.Refs = append(found.Refs, extract.Ref{URL: u, Kind: kind})
			}
		}
	}
	f.rendered = append(f.rendered, found)
}
