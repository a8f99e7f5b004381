package extract

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/copal-archive/copal/internal/net/weburl"
)

// A Submission is the request that a browser makes of a form.
type Submission struct {
	URL  *weburl.URL // for a GET, with the fields as its query
	Body string      // the fields, if it is a POST
	Post bool
}

// Submit fills in a page's form with term, and leaves its other fields as they are. The form is the first
// with a text field, that has the given id, name or action, and a field of the given name, where those are given.
func Submit(page io.Reader, src Source, formName, fieldName, term string) (Submission, error) {
	in := &input{source: page, left: maxBytes}
	defer in.buffer()()
	text, refs := decode(in, htmlEncoding(in.preview(), src.ContentType), src, newCollector())
	root, err := html.Parse(text)
	if err != nil {
		return Submission{}, err
	}
	var seen []string
	for node := range root.Descendants() {
		if node.Data == "base" && attributeOf(node, "href") != "" && refs.base == src.URL {
			base, _ := src.URL.Resolve(attributeOf(node, "href"))
			refs.base = cmp.Or(base, src.URL)
		}
		if node.Type != html.ElementNode || node.Data != "form" {
			continue
		}
		names := []string{attributeOf(node, "id"), attributeOf(node, "name"), attributeOf(node, "action")}
		seen = append(seen, fmt.Sprintf("%.60q", cmp.Or(names...)))
		if formName != "" && !slices.Contains(names, strings.TrimPrefix(formName, "#")) {
			continue
		}
		if fields, ok := fill(node, fieldName, term); ok {
			return submission(node, fields, src.URL, refs)
		}
	}
	if len(seen) == 0 {
		return Submission{}, errors.New("its markup has no form; for one that a script makes, write a behavior rule")
	}
	return Submission{}, fmt.Errorf("it has no such form with such a field; its forms are %s", strings.Join(seen[:min(len(seen), 10)], ", "))
}

func attributeOf(node *html.Node, name string) string {
	value, _ := lookupAttribute(node, name)
	return value
}

func lookupAttribute(node *html.Node, name string) (string, bool) {
	for _, a := range node.Attr {
		if a.Key == name {
			return a.Val, true
		}
	}
	return "", false
}

func hasAttribute(node *html.Node, name string) bool {
	_, ok := lookupAttribute(node, name)
	return ok
}

// fill returns the names and values that pressing Enter in the field would send. It fills in no login form.
func fill(form *html.Node, fieldName, term string) (fields [][2]string, filled bool) {
	pressed := false
	for node := range form.Descendants() {
		name, value, kind := attributeOf(node, "name"), attributeOf(node, "value"), strings.ToLower(attributeOf(node, "type"))
		isButton := kind == "submit" || node.Data == "button" && kind == ""
		switch isText := node.Data == "input" && (kind == "" || kind == "text" || kind == "search"); {
		case kind == "password":
			return nil, false
		case isButton && !pressed:
			pressed = true
		case name == "" || hasAttribute(node, "disabled") || isButton || slices.Contains([]string{"button", "reset", "file", "image"}, kind):
			continue
		case !filled && (name == fieldName || fieldName == "" && isText):
			value, filled = term, true
		case node.Data == "select":
			value = chosenOption(node)
		case node.Data == "textarea":
			value = textIn(node)
		case node.Data != "input", (kind == "checkbox" || kind == "radio") && !hasAttribute(node, "checked"):
			continue
		case kind == "checkbox" || kind == "radio":
			value = cmp.Or(value, "on")
		}
		if name != "" {
			fields = append(fields, [2]string{name, value})
		}
	}
	return fields, filled
}

func chosenOption(list *html.Node) (value string) {
	first := true
	for node := range list.Descendants() {
		if node.Type == html.ElementNode && node.Data == "option" && (first || hasAttribute(node, "selected")) {
			given, ok := lookupAttribute(node, "value")
			value, first = given, false
			if !ok {
				value = strings.TrimSpace(textIn(node))
			}
		}
	}
	return value
}

func textIn(node *html.Node) string {
	if node.FirstChild == nil {
		return ""
	}
	return node.FirstChild.Data
}

func submission(form *html.Node, fields [][2]string, page *weburl.URL, refs resolver) (s Submission, err error) {
	charset := cmp.Or[encoding.Encoding](refs.encoding, encoding.Nop)
	if accepted, err := htmlindex.Get(attributeOf(form, "accept-charset")); err == nil {
		charset = accepted
	}
	encoded := encodeFields(fields, charset)
	s.URL = page
	if attributeOf(form, "action") != "" {
		if s.URL, err = refs.base.Resolve(attributeOf(form, "action")); err != nil {
			return s, fmt.Errorf("the form's action is no web address: %w", err)
		}
	}
	if s.Post = strings.EqualFold(attributeOf(form, "method"), "post"); s.Post {
		s.Body = encoded
		return s, nil
	}
	s.URL, err = s.URL.Resolve("?" + encoded)
	return s, err
}

func encodeFields(fields [][2]string, charset encoding.Encoding) string {
	escape := func(text string) string {
		encoded, _ := encoding.HTMLEscapeUnsupported(charset.NewEncoder()).String(text) // which leaves nothing to fail on
		return strings.NewReplacer("~", "%7E", "%2A", "*").Replace(url.QueryEscape(encoded))
	}
	var pairs []string
	for _, field := range fields {
		pairs = append(pairs, escape(field[0])+"="+escape(field[1]))
	}
	return strings.Join(pairs, "&")
}
