package capture

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/copal-archive/copal/internal/format/extract"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// A Search is a term to submit through a form on the page. The page that is captured is the result.
type Search struct {
	Form  string `json:"form,omitempty"`  // its id, name or action; the first with a text field if empty
	Field string `json:"field,omitempty"` // its name; the first text field if empty
	Term  string `json:"term"`
}

// postMark is how replay tools write a POST as a URL: the body follows it.
const postMark = "__wb_method=POST&"

// search goes on from the form's page, which is fetched for each term since its hidden fields may expire.
func (j *job) search(ctx context.Context) {
	wanted := j.request.Search
	if wanted == nil || j.main == nil || j.failure != "" || j.refusal != "" {
		return
	}
	form := j.main
	head := form.State().Head
	if head == nil || head.Status != http.StatusOK {
		return
	}
	j.page.Term = wanted.Term
	body, err := form.Body(ctx)
	var sent extract.Submission
	if err == nil {
		defer body.Close()
		source := extract.Source{URL: form.Request.URL, ContentType: head.Header.Get("Content-Type")}
		sent, err = extract.Submit(body, source, wanted.Form, wanted.Field, wanted.Term)
	}
	if err != nil {
		j.failure = fmt.Sprintf("%q could not be searched for: %v", wanted.Term, err)
		return
	}
	j.completion.leads[form] = lead{aside: true}
	j.url, j.page.URL, j.request.Referer, j.request.Seed = sent.URL, sent.URL.String(), form.Request.URL.String(), false
	if sent.Post {
		j.post = &sent.Body
		j.page.URL += map[bool]string{true: "?", false: "&"}[sent.URL.Query() == ""] + postMark + sent.Body
	}
	j.fetchPage(ctx)
}

// replaySearch makes a result page's URL the POST that it stands for.
func (j *job) replaySearch() {
	if action, body, ok := strings.Cut(j.url.String(), postMark); ok && j.original.Term != "" {
		u, _ := weburl.Parse(action[:len(action)-1]) // it is the start of one
		j.url, j.post = cmp.Or(u, j.url), &body
	}
}
