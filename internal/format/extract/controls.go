package extract

import (
	"regexp"
	"strings"

	"github.com/copal-archive/copal/internal/net/weburl"
)

const (
	maxAnchors    = 20_000
	maxFields     = 1000
	maxLabelBytes = 200
)

// Controls are a page's links and forms, with the attributes that show what they do.
type Controls struct {
	Anchors  []Anchor
	Hidden   []Field // of all forms, and of meta elements
	GetForms []GetForm
}

// A GetForm is a form that is sent by GET, as searches and filters are.
type GetForm struct {
	Choices []string // the names of the fields that a reader sets
	Hidden  []Field
}

// An Anchor is one link element.
type Anchor struct {
	URL      *weburl.URL
	Label    string // its text or, if it has none, its title
	Icon     string // its classes, and those of what is in it
	Method   string // that its attributes ask for, if not GET
	Confirms bool   // it asks "Are you sure?"
}

// A Field is a name and its value.
type Field struct{ Name, Value string }

// A controlReader finds the Controls in one pass over a document.
type controlReader struct {
	anchor    *Anchor // the open one
	title     string  // of the open anchor, or of its image
	inGetForm bool
	inForm    bool
	inButton  bool
}

var (
	methodAttribute = regexp.MustCompile(`^data-([a-z]+-)?method$`)
	postAttribute   = regexp.MustCompile(`^(?:data-)?(?:hx-)?(post|put|patch|delete)$`)
	callsConfirm    = regexp.MustCompile(`(?i)confirm\w*\s*\(`)
	submitsForm     = regexp.MustCompile(`\.(submit|requestSubmit)\s*\(`)
)

// readControl looks at the current start tag.
func (m *markup) readControl() {
	t, found := &m.tag, m.refs.doc.Controls
	if t.name == "input" && strings.EqualFold(t.get("type"), "password") {
		m.refs.doc.Passwords++
	}
	m.readButton()
	if found == nil {
		return
	}
	switch t.name {
	case "a", "area":
		m.openAnchor()
	case "form":
		m.controls.inGetForm = !strings.EqualFold(t.get("method"), "post") && len(found.GetForms) < maxFields
		if m.controls.inGetForm {
			found.GetForms = append(found.GetForms, GetForm{})
		}
	case "meta":
		found.addHidden(t.get("name"), t.get("content"))
	case "input", "select":
		m.readField()
	}
	if a := m.controls.anchor; a != nil && len(a.Icon) < maxLabelBytes {
		a.Icon += " " + t.get("class")
		for _, name := range []string{"aria-label", "title", "alt"} {
			if m.controls.title == "" {
				m.controls.title = t.get(name)
			}
		}
	}
	if t.name == "area" {
		m.closeAnchor()
	}
}

func (m *markup) readField() {
	found, field := m.refs.doc.Controls, Field{m.tag.get("name"), m.tag.get("value")}
	kind := strings.ToLower(m.tag.get("type"))
	if kind == "hidden" {
		found.addHidden(field.Name, field.Value)
	}
	if !m.controls.inGetForm || field.Name == "" || kind == "submit" {
		return
	}
	switch form := &found.GetForms[len(found.GetForms)-1]; {
	case len(form.Hidden)+len(form.Choices) == maxFields:
	case kind == "hidden":
		form.Hidden = append(form.Hidden, field)
	default:
		form.Choices = append(form.Choices, field.Name)
	}
}

func (c *Controls) addHidden(name, value string) {
	if name != "" && value != "" && len(c.Hidden) < maxFields {
		c.Hidden = append(c.Hidden, Field{name, value})
	}
}

func (m *markup) openAnchor() {
	m.closeAnchor()
	href := strings.Trim(m.tag.href(), asciiSpace)
	if href == "" || href[0] == '#' || !m.refs.chargeURL(href) {
		return
	}
	u, err := m.refs.base.ResolveIn(href, m.refs.encoding)
	if err != nil {
		return
	}
	a := &Anchor{URL: u}
	for _, attribute := range m.tag.attributes {
		name, value := attribute.Name, string(attribute.Value)
		switch {
		case methodAttribute.MatchString(name) && value != "" && !strings.EqualFold(value, "get"):
			a.Method = truncate(strings.ToUpper(value), len("DELETE"))
		case postAttribute.MatchString(name) && (strings.Contains(name, "hx-") || strings.ContainsAny(value, "/{")):
			a.Method = strings.ToUpper(postAttribute.FindStringSubmatch(name)[1])
		case name == "onclick" && submitsForm.MatchString(value):
			a.Method = "POST"
		case strings.Contains(name, "confirm"), name == "onclick" && callsConfirm.MatchString(value):
			a.Confirms = true
		case name == "class" && strings.Contains(strings.ToLower(value), "confirm"):
			a.Confirms = true
		}
	}
	m.controls.anchor = a
}

func (m *markup) addAnchorText(text []byte) {
	if a := m.controls.anchor; a != nil && len(a.Label) < maxLabelBytes {
		a.Label += string(text[:min(len(text), maxLabelBytes)])
	}
}

// endControl looks at an end tag.
func (m *markup) endControl(name string) {
	switch name {
	case "a":
		m.closeAnchor()
	case "form":
		m.controls.inGetForm, m.controls.inForm = false, false
	case "button":
		m.controls.inButton = false
	}
}

func (m *markup) closeAnchor() {
	a, found := m.controls.anchor, m.refs.doc.Controls
	if a == nil {
		return
	}
	if strings.TrimSpace(a.Label) == "" {
		a.Label = m.controls.title
	}
	a.Label = truncate(strings.Join(strings.Fields(a.Label), " "), maxLabelBytes)
	// Past the limit, only those that must not be followed are kept.
	if len(found.Anchors) < maxAnchors || a.Method != "" || a.Confirms {
		found.Anchors = append(found.Anchors, *a)
	}
	m.controls.anchor, m.controls.title = nil, ""
}
