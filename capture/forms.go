package capture

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/capture/internal/forms"
	"github.com/copal-archive/copal/internal/classify/sideeffect"
	"github.com/copal-archive/copal/internal/format/extract"
	"github.com/copal-archive/copal/internal/net/formurl"
	"github.com/copal-archive/copal/internal/net/recorder"
	"github.com/copal-archive/copal/internal/net/weburl"
)

const (
	maxFormLink    = 1 << 20  // bytes: half of what a URL may have
	maxFormLinks   = 16 << 20 // bytes, for one page
	maxListedForms = 200      // in its record
)

// pageForms is what a page has to do with forms that are sent by POST.
type pageForms struct {
	from            formurl.Post       // whose result the page is, if it is one
	scripted        []extract.PostForm // that controls tried to send by a script
	links, withheld []string
}

// openFormLink makes the page the result of a form, if its URL stands for one.
func (p *pageCapture) openFormLink() {
	post, ok := formurl.ParseLink(p.url)
	if !ok || p.request.Seed || p.request.Index {
		return
	}
	p.forms.from, p.url, p.post = post, post.Action, &post.Body
	p.page.URL, p.page.Form = post.Name(), new(recordOf(post))
	p.request.Known = ""
}

func recordOf(post formurl.Post) archive.FormRequest {
	return archive.FormRequest{URL: post.Name(), Body: post.IndexedBody(), Label: post.Label}
}

// collectForms asks the page which forms its controls have tried to send.
func (r *rendering) collectForms(ctx context.Context) error {
	if frame := r.mainFrame(); frame != nil && r.explorer.Acted() {
		return frame.Call(ctx, &r.forms.scripted, "sentForms")
	}
	return nil
}

// markupForms returns those that the page's submit buttons send.
func (p *pageCapture) markupForms(ctx context.Context) []extract.PostForm {
	if p.rendered.markup != nil {
		return p.rendered.markup.PostForms
	}
	if !p.fetcher.Parse(ctx, p.main).HasPostButtons() {
		return nil
	}
	return readForms(ctx, p.main, extract.PostForms)
}

// readForms reads a page's body again. The first reading has reported one that cannot be read, or that breaks off.
func readForms[Form any](ctx context.Context, page *recorder.Exchange, read func(io.Reader, extract.Source) ([]Form, error)) []Form {
	body, err := page.Body(ctx)
	if err != nil {
		return nil
	}
	defer body.Close()
	found, _ := read(body, extract.Source{URL: page.Request.URL, ContentType: page.State().Response.Header.Get("Content-Type")})
	return found
}

// hasWholeMarkup reports whether the page is a web page whose body ends in its time. One that does not is partial anyway.
func (p *pageCapture) hasWholeMarkup(ctx context.Context) bool {
	const endedAlready = 10 * time.Millisecond
	ctx, cancel := context.WithTimeout(ctx, max(endedAlready, time.Until(p.deadline)))
	defer cancel()
	if !p.isWebPage(ctx) {
		return false
	}
	select {
	case <-p.main.Done():
		return true
	case <-ctx.Done():
		return false
	}
}

// followForms gives the crawl a link to each result of a form that only reads, and lists the other forms.
func (p *pageCapture) followForms(ctx context.Context) error {
	if !p.hasResponse() || !p.isPage() || p.failure != "" || p.refusal != "" || p.gate != "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, max(closingTime, p.options.PageTimeout))
	defer cancel()
	if !p.hasWholeMarkup(ctx) {
		return nil
	}
	found := p.markupForms(ctx)
	if len(found) == extract.MaxPostForms {
		p.log.MarkPartial(fmt.Sprintf("its forms can be sent in over %d ways", extract.MaxPostForms))
	}
	found = slices.Concat(p.forms.scripted, found)
	if len(found) == 0 {
		return nil
	}
	page := forms.Page{URL: p.main.Request.URL, From: p.forms.from, Content: contentOf(p.fetcher.Parse(ctx, p.main))}
	room, evident := maxFormLinks, 0
	for _, s := range page.Submissions(found) {
		if s.Verdict > sideeffect.Unclear {
			p.listHeldForm(s, "")
			continue
		}
		s.Body = s.Form.Body()
		link := s.Link()
		if len(link) > min(maxFormLink, room) {
			p.log.MarkPartial("the state of its forms is too large to be queued")
			break
		}
		room -= len(link)
		name, err := weburl.Parse(s.Name())
		if err != nil {
			continue
		}
		if s.Verdict == sideeffect.Unclear && p.hasLogin(s.Action) && !sideeffect.IsAllowed(p.options.AllowDoubtful, name) {
			p.listHeldForm(s, sideeffect.Pattern(name))
			p.forms.withheld = append(p.forms.withheld, link)
			continue
		}
		p.forms.links = append(p.forms.links, link)
		if len(p.page.FormLinks) < maxListedForms {
			p.page.FormLinks = append(p.page.FormLinks, recordOf(s.Post))
		}
		if s.Verdict == sideeffect.Reads || s.Form.Scripted || s.Form.Has(extract.ListField) {
			evident++
		}
	}
	p.noteResults(evident)
	return nil
}

func contentOf(document *extract.Document) string {
	var content strings.Builder
	content.WriteString(document.Title + document.Text)
	for _, ref := range document.Refs {
		content.WriteString(ref.URL.Path()) // a query may have a token
	}
	return content.String()
}

// formShortfalls returns what a page's record says of its forms. A replay sends none, and so cannot mend that.
func formShortfalls(page *archive.Page) []string {
	return slices.DeleteFunc(strings.Split(page.Shortfall(), "; "), func(reason string) bool { return !strings.Contains(reason, "its forms") })
}

// noteResults keeps a page that is captured alone from passing for all there is. Its results have no URL to give as a seed.
func (p *pageCapture) noteResults(evident int) {
	const text = "its forms lead by POST to other pages (%d), which only a crawl captures"
	switch count := len(p.forms.links); {
	case evident > 0 && p.request.Alone:
		p.log.MarkPartial(fmt.Sprintf(text, count))
	case count > 0:
		p.log.Note(fmt.Sprintf("Its forms lead by POST to other pages (%d), which are links for a crawl.", count))
	}
}

// listHeldForm takes the pattern by which the operator can allow the form, if that is possible.
func (p *pageCapture) listHeldForm(s forms.Submission, pattern string) {
	problem := archive.Problem{
		URL: s.Name(), Method: http.MethodPost, Type: "form", Cause: archive.Refused, Pattern: pattern,
		Reason: "held back, since it might change something on the site: " + s.Reason,
	}
	action := s.Action.String()
	isListed := slices.ContainsFunc(p.log.Problems, func(listed archive.Problem) bool {
		return listed.Reason == problem.Reason && strings.HasPrefix(listed.URL, action)
	})
	if !isListed && len(p.log.Problems) < maxDoubtful {
		p.log.Problems = append(p.log.Problems, problem)
	}
}

// formAdditions tells auto mode of the results that only a browser finds. No other page shares them, though its pager is the same.
func (p *pageCapture) formAdditions() []string {
	if len(p.forms.scripted) == 0 || len(p.forms.links) == 0 {
		return nil
	}
	return []string{"forms of " + p.page.ID}
}

// withoutChoices leaves of a result's cookies those of the session, since the site may keep the form's choice in others.
func (p *pageCapture) withoutChoices(changes []*http.Cookie) []*http.Cookie {
	if p.page.Form == nil {
		return changes
	}
	return slices.DeleteFunc(changes, func(c *http.Cookie) bool {
		return !sideeffect.IsSessionName(c.Name) && !sideeffect.IsSessionValue(c.Value)
	})
}
