package capture

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/copal-archive/copal/capture/internal/resources"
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
func (p *pageCapture) search(ctx context.Context) {
	wanted := p.request.Search
	if wanted == nil || p.main == nil || p.failure != "" || p.refusal != "" {
		return
	}
	form := p.main
	response := form.State().Response
	if response == nil || response.Status != http.StatusOK {
		return
	}
	p.page.Term = wanted.Term
	body, err := form.Body(ctx)
	var sent extract.Submission
	if err == nil {
		defer body.Close()
		source := extract.Source{URL: form.Request.URL, ContentType: response.Header.Get("Content-Type")}
		sent, err = extract.Submit(body, source, wanted.Form, wanted.Field, wanted.Term)
	}
	if err != nil {
		p.failure = fmt.Sprintf("%q could not be searched for: %v", wanted.Term, err)
		return
	}
	p.fetcher.SetNeed(form, resources.Auxiliary)
	p.url, p.page.URL = sent.URL, sent.URL.String()
	p.request.Referer, p.request.Seed = form.Request.URL.String(), false
	if sent.Post {
		p.post = &sent.Body
		separator := "&"
		if sent.URL.Query() == "" {
			separator = "?"
		}
		p.page.URL += separator + postMark + sent.Body
	}
	p.fetchPage(ctx)
}

// replaySearch makes a result page's URL the POST that it stands for.
func (p *pageCapture) replaySearch() {
	if action, body, ok := strings.Cut(p.url.String(), postMark); ok {
		u, _ := weburl.Parse(action[:len(action)-1]) // it is the start of one
		p.url, p.post = cmp.Or(u, p.url), &body
	}
}
