package resources

import (
	"net/http"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/copal-archive/copal/internal/format/extract"
	"github.com/copal-archive/copal/internal/net/recorder"
	"github.com/copal-archive/copal/internal/net/weburl"
)

const (
	maxPagePaths = 20_000
	enoughPages  = 3 // answers; fewer may be a file's error page
)

// PagePaths knows the paths that look like a file's and are a web page's, as "/wiki/File:Moth.jpg" and "/tree/notes.txt" are.
// A crawl takes those as links, under its rules for scope and variants. It is safe for concurrent use.
type PagePaths struct {
	mu      sync.Mutex
	answers *lru.Cache[string, pathAnswers]
}

type pathAnswers struct{ pages, files int }

// NewPagePaths returns one that knows none.
func NewPagePaths() *PagePaths {
	answers, _ := lru.New[string, pathAnswers](maxPagePaths) // fails only for a size below 1
	return &PagePaths{answers: answers}
}

func (p *PagePaths) has(u *weburl.URL) bool {
	answers, _ := p.answers.Get(u.Origin() + u.Path())
	return answers.pages >= enoughPages && answers.files == 0
}

// note takes in a linked file's response.
func (p *PagePaths) note(x *recorder.Exchange) {
	response, path := x.State().Response, x.Request.URL.Origin()+x.Request.URL.Path()
	if response.Status != http.StatusOK {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	answers, _ := p.answers.Get(path)
	if extract.IsPage(response.Header.Get("Content-Type"), nil) && !recorder.IsAttachment(response) {
		answers.pages++
	} else {
		answers.files++
	}
	p.answers.Add(path, answers)
}
