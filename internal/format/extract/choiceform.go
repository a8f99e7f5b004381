package extract

import (
	"cmp"
	"io"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/copal-archive/copal/internal/net/weburl"
)

// A ChoiceForm is a form with lists that is sent by GET, as one for a sort order is. A script may send it at each choice.
type ChoiceForm struct {
	Lists []string // their names

	parsed   *parsedForm
	action   *weburl.URL
	encoding string
}

// ChoiceForms returns those of a page.
func ChoiceForms(page io.Reader, src Source) (found []ChoiceForm, err error) {
	root, charset, err := parseTree(page, src)
	if err != nil {
		return nil, err
	}
	base := baseOf(root, src.URL)
	for _, parsed := range formsIn(root) {
		form := ChoiceForm{parsed: parsed, action: src.URL, encoding: cmp.Or(attributeOf(parsed.node, "accept-charset"), charset)}
		if written := attributeOf(parsed.node, "action"); written != "" {
			form.action, _ = base.Resolve(written) // nil if it is no web address
		}
		for _, field := range parsed.fields(nil, nil) {
			if field.Kind == ListField {
				form.Lists = append(form.Lists, field.Name)
			}
		}
		if form.action != nil && len(form.Lists) > 0 && !strings.EqualFold(attributeOf(parsed.node, "method"), "post") {
			found = append(found, form)
		}
	}
	return found, nil
}

// Links returns where each option of a list leads, with the other fields as the page has them.
func (f ChoiceForm) Links(list string) (links []string) {
	isList := func(node *html.Node) bool { return node.Data == "select" && attributeOf(node, "name") == list }
	at := slices.IndexFunc(f.parsed.controls, isList)
	if at < 0 {
		return nil
	}
	values := valuesOf(f.parsed.controls[at])
	for _, value := range values[:min(len(values), MaxPostForms)] {
		links = append(links, f.linkWith(map[string]string{list: value}))
	}
	return links
}

// Link returns where the form leads as it stands.
func (f ChoiceForm) Link() string { return f.linkWith(nil) }

func (f ChoiceForm) linkWith(chosen map[string]string) string {
	sent := PostForm{Encoding: f.encoding, Fields: f.parsed.fields(nil, chosen)}
	return f.action.Origin() + f.action.Path() + "?" + sent.Body()
}

// Match reports whether u is the form with some choices made, and returns the lists that have been changed for it.
func (f ChoiceForm) Match(u *weburl.URL) (changed []string, ok bool) {
	given, err := url.ParseQuery(u.Query())
	if err != nil || u.Origin() != f.action.Origin() || u.Path() != f.action.Path() {
		return nil, false
	}
	for _, field := range f.parsed.fields(nil, nil) {
		values := given[field.Name]
		if len(values) == 0 || values[0] != field.Value && field.Kind != ListField {
			return nil, false
		}
		if values[0] != field.Value {
			changed = append(changed, field.Name)
		}
		given[field.Name] = values[1:]
	}
	for _, others := range given {
		if len(others) > 0 {
			return nil, false
		}
	}
	return changed, true
}
