// Package outline says what a short page is made of, in terms that hold for every language.
package outline

import (
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/html"
)

// MaxMarkup is how many bytes are read. A wall or a shell is smaller, even with its pictures inline.
const MaxMarkup = 512 << 10

// An Outline is what a page's markup holds besides its words.
type Outline struct {
	IDs      []string
	Headings []string // the text of its h1 elements
	Labels   []string // text that surrounds its message: of links, buttons, menus, footers and captions

	Links    int
	Pictures int
	Embeds   int // frames, players and plug-ins
	Fields   int // that a reader fills in or presses
	Canvases int
	Hides    bool // an element's style or class says that it is not shown

	Scripts int    // in files of their own
	Code    string // of the others

	HasMount  bool   // it has an element for a script to fill, or a sign of progress
	MountText string // what stands there

	Refresh *Refresh // nil if it has none
}

// A Refresh has the browser load a page after a delay.
type Refresh struct {
	Delay  time.Duration
	Target string // empty if it is the same page
}

var (
	mountName    = regexp.MustCompile(`(?i)^(_*(root|app|next|nuxt|gatsby)|.*-(root|app)|(pre)?load(er|ing).*|spinner|splash.*)$`)
	hiding       = regexp.MustCompile(`display:\s*none|\b(hidden|hide|d-none)\b`)
	refreshValue = regexp.MustCompile(`(?i)^\s*(\d{1,6})[\d.]*\s*(?:[;,]\s*(?:url\s*=\s*)?['"]?([^'"]*))?`)
)

// Read parses markup in UTF-8. What cannot be parsed has the outline nil.
func Read(markup io.Reader) *Outline {
	root, err := html.Parse(io.LimitReader(markup, MaxMarkup))
	if err != nil {
		return nil
	}
	o := new(Outline)
	for node := range root.Descendants() {
		if node.Type == html.ElementNode {
			o.addElement(node)
			o.addMount(node)
		}
	}
	return o
}

func (o *Outline) addElement(node *html.Node) {
	if id := attribute(node, "id"); id != "" {
		o.IDs = append(o.IDs, id)
	}
	o.Hides = o.Hides || hiding.MatchString(attribute(node, "style")) || hiding.MatchString(attribute(node, "class"))
	switch node.Data {
	case "h1":
		o.Headings = append(o.Headings, textOf(node))
	case "a", "area":
		o.Links++
		o.addLabels(node)
	case "nav", "footer", "figcaption":
		o.addLabels(node)
	case "button", "select", "textarea":
		o.Fields++
		o.addLabels(node)
	case "input":
		if !strings.EqualFold(attribute(node, "type"), "hidden") {
			o.Fields++
		}
	case "img", "svg":
		o.Pictures++
	case "frame", "iframe", "object", "embed", "applet", "video", "audio", "ruffle-object", "ruffle-embed", "ruffle-player":
		o.Embeds++
	case "canvas":
		o.Canvases++
	case "script":
		o.addScript(node)
	case "meta":
		o.addRefresh(node)
	}
}

// addLabels takes each piece of text once, however such elements are nested.
func (o *Outline) addLabels(node *html.Node) {
	for child := range node.Descendants() {
		if child.Type == html.TextNode && isShown(child) && child.Data != "" {
			o.Labels = append(o.Labels, child.Data)
			child.Data = ""
		}
	}
}

func (o *Outline) addScript(node *html.Node) {
	switch {
	case attribute(node, "src") != "":
		o.Scripts++
	case node.FirstChild != nil && !strings.Contains(attribute(node, "type"), "json"):
		o.Code += node.FirstChild.Data + "\n"
	}
}

func (o *Outline) addRefresh(node *html.Node) {
	if o.Refresh == nil && strings.EqualFold(strings.TrimSpace(attribute(node, "http-equiv")), "refresh") {
		o.Refresh = ParseRefresh(attribute(node, "content"))
	}
}

// ParseRefresh reads the value of a Refresh header or of its meta element. It returns nil if that is invalid.
func ParseRefresh(value string) *Refresh {
	parts := refreshValue.FindStringSubmatch(value)
	if parts == nil {
		return nil
	}
	seconds, _ := strconv.Atoi(parts[1]) // it is a few digits
	return &Refresh{Delay: time.Duration(seconds) * time.Second, Target: strings.TrimSpace(parts[2])}
}

func (o *Outline) addMount(node *html.Node) {
	if o.HasMount {
		return
	}
	showsProgress := node.Data == "progress" || attribute(node, "role") == "progressbar" || attribute(node, "aria-busy") == "true"
	names := append(strings.Fields(attribute(node, "class")), attribute(node, "id"), node.Data)
	if showsProgress || slices.ContainsFunc(names, mountName.MatchString) {
		o.HasMount, o.MountText = true, textOf(node)
	}
}

// Runs reports whether the page may do something by itself.
func (o *Outline) Runs() bool { return o.Scripts > 0 || o.Code != "" || o.Refresh != nil }

func attribute(node *html.Node, name string) string {
	for _, a := range node.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}

func isShown(text *html.Node) bool {
	return !slices.Contains([]string{"script", "style", "noscript", "title"}, text.Parent.Data)
}

func textOf(node *html.Node) string {
	var text strings.Builder
	for child := range node.Descendants() {
		if child.Type == html.TextNode && isShown(child) {
			text.WriteString(child.Data)
		}
	}
	return strings.TrimSpace(text.String())
}
