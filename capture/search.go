package capture

import (
	"context"
	"fmt"
	"net/http"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/capture/internal/resources"
	"github.com/copal-archive/copal/internal/format/extract"
	"github.com/copal-archive/copal/internal/net/formurl"
)

// A Search is a term to submit through a form on the page. The page that is captured is the result.
type Search struct {
	Form  string `json:"form,omitempty"`  // its id, name or action; the first with a text field if empty
	Field string `json:"field,omitempty"` // its name; the first text field if empty
	Term  string `json:"term"`
}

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
		p.page.URL = formurl.Join(sent.URL, sent.Body)
	}
	p.fetchPage(ctx)
}

// replayPost makes a result page's URL the POST that it stands for.
func (p *pageCapture) replayPost(original *archive.Page) {
	action, body, ok := formurl.Split(p.url)
	if !ok || original.Term == "" && original.Form == nil {
		return
	}
	if original.Form != nil {
		body = original.Form.Body
		p.forms.from.Body = body
	}
	p.url, p.post = action, &body
}
