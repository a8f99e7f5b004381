package extract

import (
	"cmp"
	"io"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/copal-archive/copal/internal/net/weburl"
)

const (
	// MaxPostForms bounds what PostForms returns.
	MaxPostForms = 1000
	// maxCombinations of choices are tried with one button. Where there are more, one choice is changed at a time.
	maxCombinations = 100
	maxRowBytes     = 500
)

// A FieldKind says who gives a form's field its value.
type FieldKind string

// The kinds of field.
const (
	HiddenField   FieldKind = "hidden"
	ListField     FieldKind = "list"     // a select
	CheckField    FieldKind = "check"    // a radio button or a checkbox
	TextField     FieldKind = "text"     // one line, as of a search box
	PersonalField FieldKind = "personal" // a password, an address, a message or a file
	ButtonField   FieldKind = "button"   // the one that is pressed
)

// A FormField is a value that a form sends.
type FormField struct {
	Name    string    `json:"name"`
	Value   string    `json:"value"`
	Kind    FieldKind `json:"kind"`
	Changed bool      `json:"changed"` // it is not what the page came with
}

// A PostForm is a form that is sent by POST, as one of its controls would send it. behaviors/js/forms.js makes them too.
type PostForm struct {
	Action   string      `json:"action"` // an absolute URL
	Encoding string      `json:"encoding"`
	Fields   []FormField `json:"fields"`
	Label    string      `json:"label"`    // of the control
	Row      string      `json:"row"`      // the text of the table's or list's row that the control is in
	Markup   string      `json:"markup"`   // the form's id, name and classes
	Confirms bool        `json:"confirms"` // it asks "Are you sure?"
	Scripted bool        `json:"scripted"` // a script sends it, and no submit button
}

// Has reports whether the form has a field of one of these kinds.
func (f *PostForm) Has(kinds ...FieldKind) bool {
	return slices.ContainsFunc(f.Fields, func(field FormField) bool { return slices.Contains(kinds, field.Kind) })
}

var lineBreak = regexp.MustCompile(`\r\n?|\n`)

// Body returns the fields as a browser encodes them.
func (f *PostForm) Body() string {
	charset, err := htmlindex.Get(f.Encoding)
	if err != nil || strings.HasPrefix(strings.ToLower(f.Encoding), "utf-") {
		charset = encoding.Nop
	}
	fields := make([][2]string, len(f.Fields))
	for i, field := range f.Fields {
		fields[i] = [2]string{field.Name, field.Value}
		if strings.ContainsAny(field.Value, "\r\n") {
			fields[i][1] = lineBreak.ReplaceAllString(field.Value, "\r\n")
		}
	}
	return encodeFields(fields, charset)
}

// PostForms returns the ways in which a reader can send a page's forms by POST without typing: by each button, with each choice.
func PostForms(page io.Reader, src Source) ([]PostForm, error) {
	root, charset, err := parseTree(page, src)
	if err != nil {
		return nil, err
	}
	base := baseOf(root, src.URL)
	var found []PostForm
	for _, form := range formsIn(root) {
		for _, button := range form.controls {
			method := cmp.Or(attributeOf(button, "formmethod"), attributeOf(form.node, "method"))
			if kindOfControl(button) != ButtonField || !strings.EqualFold(method, "post") {
				continue
			}
			action := src.URL
			if written := cmp.Or(attributeOf(button, "formaction"), attributeOf(form.node, "action")); written != "" {
				if action, err = base.Resolve(written); err != nil {
					continue
				}
			}
			sent := form.describe(button)
			sent.Action = action.String()
			sent.Encoding = cmp.Or(attributeOf(form.node, "accept-charset"), src.QueryEncoding, charset)
			for _, chosen := range combinations(form.choicesFor(button)) {
				sent.Fields = form.fields(button, chosen)
				found = append(found, sent)
				if len(found) == MaxPostForms {
					return found, nil
				}
			}
		}
	}
	return found, nil
}

func parseTree(page io.Reader, src Source) (root *html.Node, charset string, err error) {
	in := &input{source: page, left: maxBytes}
	defer in.buffer()()
	charset = htmlEncoding(in.preview(), src.ContentType)
	text, _ := decode(in, charset, src, newCollector())
	root, err = html.Parse(text)
	return root, charset, err
}

func baseOf(root *html.Node, page *weburl.URL) *weburl.URL {
	for node := range root.Descendants() {
		if node.Data == "base" && hasAttribute(node, "href") {
			base, _ := page.Resolve(attributeOf(node, "href")) // nil if it is none
			return cmp.Or(base, page)
		}
	}
	return page
}

// A parsedForm is a form with its enabled controls, in document order.
type parsedForm struct {
	node     *html.Node
	controls []*html.Node
}

func formsIn(root *html.Node) (forms []*parsedForm) {
	byID := map[string]*parsedForm{}
	var last *parsedForm
	for node := range root.Descendants() {
		if node.Type != html.ElementNode {
			continue
		}
		if node.Data == "form" {
			last = &parsedForm{node: node}
			forms, byID[attributeOf(node, "id")] = append(forms, last), last
			continue
		}
		owner := last
		if id := attributeOf(node, "form"); id != "" {
			owner = byID[id]
		} else if last == nil || kindOfControl(node) == "" || !last.encloses(node) {
			continue
		}
		if owner != nil && kindOfControl(node) != "" && !hasAttribute(node, "disabled") && len(owner.controls) < maxFields {
			owner.controls = append(owner.controls, node)
		}
	}
	return forms
}

// encloses allows for a form between a table's rows, which the parser leaves empty, though the fields after it are its own.
func (f *parsedForm) encloses(control *html.Node) bool {
	holder := f.node
	if holder.FirstChild == nil && tableParts[holder.Parent.Data] {
		holder = holder.Parent
	}
	return isInside(control, holder)
}

var tableParts = setOf("table tbody thead tfoot tr")

func isInside(node, holder *html.Node) bool {
	for outer := range node.Ancestors() {
		if outer == holder {
			return true
		}
	}
	return false
}

// kindOfControl returns "" for an element that sends nothing.
func kindOfControl(node *html.Node) FieldKind {
	switch kind := strings.ToLower(attributeOf(node, "type")); {
	case node.Data == "select":
		return ListField
	case node.Data == "textarea":
		return PersonalField
	case node.Data != "input" && node.Data != "button", kind == "button", kind == "reset":
		return ""
	case node.Data == "button", kind == "submit", kind == "image":
		return ButtonField
	case kind == "hidden":
		return HiddenField
	case kind == "radio", kind == "checkbox":
		return CheckField
	case kind == "password", kind == "email", kind == "tel", kind == "file":
		return PersonalField
	}
	return TextField
}

func (f *parsedForm) describe(button *html.Node) PostForm {
	label := textUnder(button, maxLabelBytes)
	if button.Data == "input" && !strings.EqualFold(attributeOf(button, "type"), "image") {
		label = attributeOf(button, "value")
	}
	sent := PostForm{
		Label:    cmp.Or(attributeOf(button, "aria-label"), label, attributeOf(button, "alt"), attributeOf(button, "title")),
		Markup:   attributeOf(f.node, "id") + " " + attributeOf(f.node, "name") + " " + attributeOf(f.node, "class"),
		Confirms: asksToConfirm(button) || asksToConfirm(f.node),
	}
	for outer := range button.Ancestors() {
		if outer.Data == "tr" || outer.Data == "li" {
			if text := textUnder(outer, maxRowBytes); len(text) < maxRowBytes {
				sent.Row = text
			}
			break
		}
	}
	return sent
}

func asksToConfirm(node *html.Node) bool {
	return slices.ContainsFunc(node.Attr, func(a html.Attribute) bool {
		return strings.Contains(a.Key, "confirm") || strings.HasPrefix(a.Key, "on") && callsConfirm.MatchString(a.Val)
	})
}

// textUnder stops once it has enough bytes.
func textUnder(holder *html.Node, enough int) string {
	var words []string
	for node := range holder.Descendants() {
		if node.Type != html.TextNode {
			continue
		}
		for word := range strings.FieldsSeq(node.Data) {
			words = append(words, word)
			if enough -= len(word) + 1; enough < 0 {
				return strings.Join(words, " ")
			}
		}
	}
	return strings.Join(words, " ")
}

// fields returns what pressing button sends, with the chosen values in place of the page's own.
func (f *parsedForm) fields(button *html.Node, chosen map[string]string) (fields []FormField) {
	for _, node := range f.controls {
		field := FormField{Name: attributeOf(node, "name"), Value: attributeOf(node, "value"), Kind: kindOfControl(node)}
		choice, isChosen := chosen[field.Name]
		switch {
		case field.Kind == ButtonField && node != button:
			continue
		case field.Kind == ButtonField && strings.EqualFold(attributeOf(node, "type"), "image"):
			prefix := strings.TrimPrefix(field.Name+".", ".")
			fields = append(fields, FormField{prefix + "x", "0", ButtonField, false}, FormField{prefix + "y", "0", ButtonField, false})
			continue
		case field.Kind == ListField:
			field.Value = chosenOption(node)
			if isChosen {
				field.Value, field.Changed = choice, choice != field.Value
			}
		case field.Kind == CheckField:
			field.Value, field.Changed = cmp.Or(field.Value, "on"), !hasAttribute(node, "checked")
			if isChosen && choice != field.Value || !isChosen && field.Changed {
				continue
			}
		case node.Data == "textarea":
			field.Value = textIn(node)
		}
		if field.Name != "" {
			fields = append(fields, field)
		}
	}
	return fields
}
