package extract

import "strings"

const maxButtons = 20

// readButton notes the current start tag if it is a form's submit button.
func (m *markup) readButton() {
	t, doc := &m.tag, m.refs.doc
	m.controls.inForm = m.controls.inForm || t.name == "form"
	if t.name != "form" && t.name != "input" && t.name != "button" {
		return
	}
	doc.mayPost = doc.mayPost || strings.EqualFold(t.get("method"), "post") || strings.EqualFold(t.get("formmethod"), "post")
	if t.name == "form" || len(doc.Buttons) == maxButtons || !m.controls.inForm && !t.has("form") {
		return
	}
	switch kind := strings.ToLower(t.get("type")); {
	case t.name == "button" && kind != "button" && kind != "reset":
		doc.Buttons, m.controls.inButton = append(doc.Buttons, ""), true
	case kind == "submit", kind == "image":
		doc.Buttons = append(doc.Buttons, truncate(t.get("value")+t.get("alt"), maxLabelBytes))
	}
}

// HasPostButtons reports whether PostForms, which builds the page's whole tree, could find anything.
func (d *Document) HasPostButtons() bool { return d.mayPost && len(d.Buttons) > 0 }

func (m *markup) addButtonText(text []byte) {
	if buttons := m.refs.doc.Buttons; m.controls.inButton && len(buttons[len(buttons)-1]) < maxLabelBytes {
		buttons[len(buttons)-1] += truncate(string(text), maxLabelBytes)
	}
}
