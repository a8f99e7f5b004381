package verdict

import (
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/classify/botwall"
	"github.com/copal-archive/copal/internal/classify/notice"
	"github.com/copal-archive/copal/internal/classify/outline"
	"github.com/copal-archive/copal/internal/format/extract"
	"github.com/copal-archive/copal/internal/net/recorder"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// Only a page with few links and little text has its markup read a second time.
const (
	fewLinks   = 8
	littleText = 700 // letters
)

// A View is what one document shows its reader, as its markup stands or as the browser has it.
// It tells a wall, a soft error and an empty shell from a page. A nil View is none of these.
type View struct {
	Exchange *recorder.Exchange // which has a response
	Source   *extract.Document  // what its body holds
	Markup   func() io.Reader   // in UTF-8; nil if it is no HTML

	Title, Text string
	FrameText   string // the text with that of its frames, if it is known
	IsRendered  bool
	Loaded      []string // the URLs that the browser has asked for since
	Loads       int      // how often the browser has loaded the document

	isRead  bool
	outline *outline.Outline
	message string
}

// read returns the outline, or nil if the page is too long to need one.
func (v *View) read() *outline.Outline {
	if !v.isRead && v.Markup != nil && notice.IsWithin(v.Text, botwall.MaxText) {
		v.outline = outline.Read(v.Markup())
		if v.outline != nil {
			v.message = v.outline.Message(v.Text)
		}
	}
	v.isRead = true
	return v.outline
}

func (v *View) hasFewLinks() bool {
	links := 0
	for _, ref := range v.Source.Refs {
		if ref.Kind == extract.Link {
			links++
		}
	}
	return links <= fewLinks
}

func (v *View) asWall() botwall.Page {
	response := v.Exchange.State().Response
	page := botwall.Page{
		Address: v.Exchange.Request.URL.String(), Status: response.Status, Header: response.Header, Title: v.Title, Text: v.Text,
		Loads: v.Loads, NoIndex: v.Source.Robots.WithHeader(response.Header.Values("X-Robots-Tag")).NoIndex,
	}
	if v.FrameText != "" {
		page.Text = v.FrameText
	}
	if !notice.IsWithin(page.Text, botwall.MaxText) {
		return page
	}
	page.URLs = slices.Clone(v.Loaded)
	for _, ref := range v.Source.Refs {
		if ref.Kind != extract.Link && ref.Kind != extract.Icon {
			page.URLs = append(page.URLs, ref.URL.String())
		}
	}
	if v.hasFewLinks() && (page.NoIndex || notice.IsWithin(v.Text, littleText)) {
		page.Outline = v.read()
		page.Message = v.message
	}
	return page
}

// Wall returns why the document is a block page and not what was asked for, or "".
func (v *View) Wall() string {
	if v == nil {
		return ""
	}
	return botwall.Detect(v.asWall())
}

// MayBeCheck reports whether the document may be a check that a browser passes by itself.
func (v *View) MayBeCheck() bool {
	return v != nil && v.hasFewLinks() && botwall.MayBeCheck(v.asWall())
}

// IsBare reports whether the document has next to nothing for a reader, and is no application's shell.
func (v *View) IsBare() bool {
	if v == nil || !v.hasFewLinks() {
		return false
	}
	page := v.asWall()
	return page.IsBare() && (!page.Outline.HasMount || page.Outline.Scripts == 0)
}

// IsWaiting reports whether the document only asks its reader to wait, and does not say where it leads.
func (v *View) IsWaiting() bool {
	return v.IsBare() && v.outline.Refresh == nil && notice.IsWait(v.message)
}

// Replaces reports whether the document has come under the same URL as an earlier one that was blank or waiting, and says more.
func (v *View) Replaces(earlier *View) bool {
	isSameURL := v.Exchange != earlier.Exchange && v.Exchange.Request.URL.String() == earlier.Exchange.Request.URL.String()
	return isSameURL && (earlier.Text == "" || earlier.IsWaiting()) && v.Text != "" && !v.IsWaiting()
}

// WillRefresh reports whether the document has asked the browser to load another soon.
func (v *View) WillRefresh() bool {
	page := v.asWall()
	return page.EarlyRefresh() != nil
}

var softErrorReasons = map[notice.Topic]string{
	notice.NotFound:    "it only says that the page was not found",
	notice.Error:       "it only says that something went wrong",
	notice.Maintenance: "it only says that the site is down for maintenance",
	notice.Database:    "it only shows a database error",
}

// errorPath matches the address of a page whose very subject is an error.
var errorPath = regexp.MustCompile(`(?i)/(40[34]|50[023]|errors?|maintenance|not[-_]?found)(/|\.\w+$|$)`)

// SoftError returns the topic of the error that is all the document says, though its status is good, or "".
func (v *View) SoftError(asked *weburl.URL) notice.Topic {
	if v == nil || v.Exchange.State().Response.Status >= http.StatusMultipleChoices {
		return ""
	}
	inTitle := notice.Mentioned(v.Title)
	if inTitle == "" && (!v.hasFewLinks() || !notice.IsWithin(v.Text, littleText)) {
		return ""
	}
	o := v.read()
	if o == nil || o.Embeds+o.Canvases > 0 || o.Fields > 2 { // a search box is allowed for
		return ""
	}
	topic := notice.Read(v.Title, v.message)
	if v.Text == "" && o.Pictures == 0 && !o.Runs() {
		topic = inTitle
	}
	// An application keeps its error messages hidden in its markup, but not in its title or its heading.
	isHeadline := inTitle != "" || notice.Mentioned(strings.Join(o.Headings, "\n")) != ""
	mayBeHidden := !v.IsRendered && o.Runs() && (o.HasMount || o.Hides) && !isHeadline
	if softErrorReasons[topic] == "" || mayBeHidden || errorPath.MatchString(asked.Path()) {
		return ""
	}
	return topic
}

// IsSoftFailure reports whether a page that has been judged only says that its site has failed, which may pass.
func (c *Capture) IsSoftFailure() bool {
	if c.Page.Outcome != archive.Failed {
		return false
	}
	topic := c.View.SoftError(c.URL)
	return topic != "" && topic != notice.NotFound
}
