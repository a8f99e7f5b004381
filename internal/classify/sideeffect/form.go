package sideeffect

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/copal-archive/copal/internal/format/extract"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// A FormLabel is what the words on the control that sends a form mean.
type FormLabel struct {
	Changes bool // as "Delete" does
	Vague   bool // as "Submit" and "OK" are
	Reads   bool // as "Show" does
	Turns   bool // it is a page's number, or a step such as "Next"
}

// longestName is in bytes. A longer value of a hidden field is data, and names no operation.
const longestName = 150

// JudgeForm says what sending a form would do. Unclear is for one that may be sent in no one's name.
func JudgeForm(form *extract.PostForm, action *weburl.URL, label FormLabel) Judgement {
	switch word := commandIn(action); {
	case form.Confirms:
		return Judgement{Changes, "it asks for confirmation"}
	case label.Changes:
		return judgef(Changes, "its label says %q", form.Label)
	case word != "":
		return judgef(Changes, "its URL says %q", word)
	}
	operations := operationsOf(form)
	for _, name := range operations {
		if word := name.first(logoutWords, commandWords, formWriteWords); word != "" {
			return judgef(Changes, "it says %q", word)
		}
	}
	for _, field := range form.Fields {
		if words(field.Name).is(methodNames) && slices.Contains([]string{"put", "patch"}, strings.ToLower(field.Value)) {
			return judgef(Changes, "it is a %s", strings.ToUpper(field.Value))
		}
	}
	request := Judge(Request{Method: http.MethodPost, URL: action, Body: shortFields(form)})
	if label.Turns && turnsPage(form) && request.Verdict < Changes {
		return Judgement{}
	}
	if request.Verdict >= MayChange {
		return request
	}
	if form.Has(extract.PersonalField) && (!form.Scripted || !label.Turns) { // one form may lie around a pager and a login box
		return Judgement{MayChange, "it has fields for a person to fill in"}
	}
	if judgement := judgeFields(form, operations); judgement.Verdict != Reads {
		return judgement
	}
	return judgeReading(form, label, namesRead(action, operations))
}

// ownName drops the names of a field's containers, which some frameworks put in front of it.
func ownName(name string) string { return name[strings.LastIndexAny(name, "$:")+1:] }

// operationsOf returns the parts of a form that may name what it does: its button, and what scripts put in hidden fields.
func operationsOf(form *extract.PostForm) (names []phrase) {
	for _, field := range form.Fields {
		isName := len(field.Value) < longestName && !strings.ContainsAny(field.Value, "/ ") && !IsFormState(field)
		switch {
		case field.Kind == extract.ButtonField:
			names = append(names, words(ownName(field.Name)), words(field.Value))
		case field.Kind == extract.HiddenField && isName:
			names = append(names, words(field.Value))
		case field.Kind == extract.ListField && field.Changed && words(ownName(field.Name)).has(actionNames):
			names = append(names, words(field.Value))
		}
	}
	return names
}

// shortFields returns the fields that a site's programmer or a reader has set, as a body.
func shortFields(form *extract.PostForm) []byte {
	values := url.Values{}
	for _, field := range form.Fields {
		if field.Value != "" && len(field.Value) < longestName && !IsFormState(field) {
			values.Add(field.Name, field.Value)
		}
	}
	return []byte(values.Encode())
}

// turnsPage reports whether the fields, too, speak of a page.
func turnsPage(form *extract.PostForm) bool {
	return slices.ContainsFunc(form.Fields, func(field extract.FormField) bool {
		if field.Kind != extract.HiddenField && field.Kind != extract.ButtonField || IsFormState(field) {
			return false
		}
		isNamed := words(ownName(field.Name)).has(pageWords) && number.MatchString(field.Value)
		return isNamed || len(field.Value) < longestName && !strings.Contains(field.Value, "/") && words(field.Value).has(pageWords)
	})
}

// judgeFields returns Reads if no name in the form speaks of a change.
func judgeFields(form *extract.PostForm, operations []phrase) Judgement {
	for _, name := range operations {
		if word := writeWordOf(name); word != "" && !name.has(sortWords) && !name.has(viewWords) {
			return judgef(Changes, "it says %q", word)
		}
		if name.has(preferenceNames) && len(name) > 1 {
			return Judgement{MayChange, "it chooses a preference"}
		}
	}
	names := []phrase{words(form.Markup)}
	for _, field := range form.Fields {
		p := parameter{name: ownName(field.Name), value: field.Value}
		switch {
		case p.isPreference() && (field.Changed || field.Kind == extract.ButtonField || isOnlyField(form, field)):
			return Judgement{MayChange, "it chooses a preference"}
		case field.Value != "" && !words(p.name).is(selectorNames) && !words(p.name).has(sortWords):
			names = append(names, words(p.name))
		}
	}
	for _, name := range slices.Concat(names, operations) {
		if word := name.first(formWriteWords, commandWords, logoutWords, consentWords); word != "" {
			return judgef(Changes, "it says %q", word)
		}
	}
	for _, name := range names {
		if word := name.first(writeWords); word != "" && !name.has(readWords) {
			return judgef(MayChange, "it says %q", word)
		}
	}
	return Judgement{}
}

// isOnlyField reports whether the form says nothing else, apart from its state and where to return to.
func isOnlyField(form *extract.PostForm, only extract.FormField) bool {
	return !slices.ContainsFunc(form.Fields, func(field extract.FormField) bool {
		return field != only && field.Kind != extract.ButtonField && !IsFormState(field) && !strings.Contains(field.Value, "/")
	})
}

func namesRead(action *weburl.URL, operations []phrase) bool {
	if namesOperationOnObject(Request{URL: action}) {
		return false
	}
	segments := segmentsOf(action.Path())
	if len(segments) > 0 && words(segments[len(segments)-1]).has(viewWords) {
		return true
	}
	return slices.ContainsFunc(operations, func(name phrase) bool { return name.has(viewWords) })
}

// judgeReading is for a form in which nothing speaks of a change. A poll or a quiz need not.
func judgeReading(form *extract.PostForm, label FormLabel, saysRead bool) Judgement {
	onlySelects := !slices.ContainsFunc(form.Fields, func(field extract.FormField) bool {
		isChoice := field.Kind == extract.ListField || field.Kind == extract.CheckField
		return isChoice && !parameter{name: ownName(field.Name), value: field.Value}.isSelector()
	})
	hasChoices := form.Has(extract.ListField, extract.CheckField)
	hasWords := strings.ContainsFunc(form.Label, unicode.IsLetter)
	unclear := Judgement{Unclear, "it is a POST, and nothing says that it only reads"}
	switch {
	case label.Reads && !label.Turns, saysRead && onlySelects:
		return Judgement{}
	case form.Has(extract.CheckField) && !onlySelects && !saysRead:
		return Judgement{MayChange, "it sends an answer"}
	case saysRead, label.Turns, hasChoices && onlySelects, form.Scripted && (hasChoices || hasWords):
		return unclear
	case label.Vague && form.Has(extract.ListField), hasWords && !label.Vague:
		return unclear
	}
	return Judgement{MayChange, unclear.Reason}
}

// IsFormState reports whether a field holds what a server or a script makes anew for each response, such as a view state or a token.
func IsFormState(field extract.FormField) bool {
	if field.Kind != extract.HiddenField {
		return false
	}
	name := words(field.Name)
	endsInState := len(name) > 1 && name[len(name)-1] == "state" && len(field.Value) > 2 // as in ViewState, but not in homeState=OH
	if len(field.Value) >= longestName || name.has(stateNames) || endsInState || hasTokenName(field.Name) {
		return true
	}
	isPath := strings.ContainsAny(field.Value, "$:") // of a control, as in grid$row02$link
	return looksRandom(field.Value) && !isPath && !parameter{name: field.Name}.isSelector()
}
