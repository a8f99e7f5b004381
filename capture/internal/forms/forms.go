// Package forms turns the forms that a page can send by POST into links for the crawl.
//
// A result is known by what a reader chose, and never by the form's state, which differs in each response:
//   - A page's number is known by the list that it is a page of.
//   - Any other control is known by its fields, its label and its row.
//   - A control that has led to this very page, as "Next" does, is known by the page's content too.
package forms

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/copal-archive/copal/behaviors"
	"github.com/copal-archive/copal/internal/classify/sideeffect"
	"github.com/copal-archive/copal/internal/format/extract"
	"github.com/copal-archive/copal/internal/net/formurl"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// A Page is where forms were found.
type Page struct {
	URL     *weburl.URL
	From    formurl.Post // whose result the page is, if it is one
	Content string       // its text and links
}

// A Submission is one way of sending a form, and what that would do.
type Submission struct {
	formurl.Post // without its Body
	sideeffect.Judgement
	Form *extract.PostForm
}

var (
	pageNumber  = regexp.MustCompile(`(?i)^\W*((page|seite|página|side)\s+)?(\d{1,3}|(1[0-7]|2[2-9]|[3-9]\d)\d\d)\W*$`) // but no year
	smallNumber = regexp.MustCompile(`(^|\D)\d{1,3}(\D|$)`)
	timestamp   = regexp.MustCompile(`^[12]\d{9}(\d{3})?$`)
	timeOfDay   = regexp.MustCompile(`\d+:\d\d(:\d\d)?`)
)

// Submissions returns each distinct one, apart from those that wait for a reader to type.
func (p Page) Submissions(found []extract.PostForm) (submissions []Submission) {
	list := p.From.List
	if list == "" {
		list = digest(p.URL.String())
	}
	content := digest(timeOfDay.ReplaceAllString(p.Content, ""))
	seen := map[string]bool{}
	for i := range found {
		form := &found[i]
		form.Label = strings.Join(strings.Fields(form.Label), " ")
		action, err := weburl.Parse(form.Action)
		meaning, isNumber := behaviors.MeaningOf(form.Label), pageNumber.MatchString(form.Label)
		if err != nil || action.Site() != p.URL.Site() || !isUsable(form, meaning, isNumber) {
			continue
		}
		post := formurl.Post{Action: action, Label: form.Label, List: list}
		switch {
		case isNumber:
			// Its place in the pager, which some sites send, depends on the page that it is seen from.
			post.Kind = digest(list, form.Label, chosenIn(form, true))
		case meaning.Steps:
			post.Kind = digest(list, form.Label, chosenIn(form, false))
		default:
			post.Kind = digest(form.Label, strings.Join(strings.Fields(form.Row), ""), chosenIn(form, false))
			post.List = post.Kind
		}
		post.ID = post.Kind
		if post.Kind == p.From.Kind && !isNumber {
			post.ID, post.List = digest(post.Kind, content), list
		}
		if hasChanged(form) { // on its result, the same choice is no step onward
			post.Kind = ""
		}
		if seen[post.Name()] {
			continue
		}
		seen[post.Name()] = true
		label := sideeffect.FormLabel{
			Changes: meaning.Changes || meaning.Refuses && !form.Scripted, Vague: meaning.Submits || meaning.Accepts,
			Reads: meaning.More, Turns: isNumber || meaning.Steps,
		}
		submissions = append(submissions, Submission{post, sideeffect.JudgeForm(form, action, label), form})
	}
	return submissions
}

// isUsable reports whether a reader would use the control so, and without typing.
func isUsable(form *extract.PostForm, meaning behaviors.Meaning, isNumber bool) bool {
	switch {
	case form.Scripted:
		return true
	case isNumber, meaning.Steps:
		return !hasChanged(form) || !form.Has(extract.ButtonField) // a pager does not send the choices beside it
	case form.Has(extract.PersonalField):
		return false
	}
	return !form.Has(extract.TextField) || hasChanged(form) || meaning.More
}

func hasChanged(form *extract.PostForm) bool {
	return slices.ContainsFunc(form.Fields, func(field extract.FormField) bool { return field.Changed })
}

// chosenIn returns the fields that say which result is wanted.
func chosenIn(form *extract.PostForm, withoutPositions bool) string {
	var chosen strings.Builder
	for _, field := range form.Fields {
		isEmpty := field.Value == "" && field.Kind != extract.ButtonField
		if isEmpty || sideeffect.IsFormState(field) || field.Kind == extract.HiddenField && timestamp.MatchString(field.Value) {
			continue
		}
		pair := field.Name + "=" + field.Value
		if withoutPositions && (field.Kind == extract.HiddenField || field.Kind == extract.ButtonField) {
			pair = smallNumber.ReplaceAllString(pair, "$1$2")
		}
		fmt.Fprintf(&chosen, "%q", pair)
	}
	return chosen.String()
}

func digest(parts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return fmt.Sprintf("%x", sum[:8])
}
