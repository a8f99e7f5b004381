package wayback

import (
	"bytes"
	"context"
	_ "embed"
	"html/template"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/copal-archive/copal/archive"
)

const listedAtOnce = 100

var (
	//go:embed home.html
	homeSource   string
	homeTemplate = template.Must(template.New("").Parse(homeSource))
)

type home struct {
	Links
	IsListed bool
	Words    string
	Typed    string // the path of the words as an address, if they are one
	Pages    []listedPage
	Next     int
}

type listedPage struct {
	*archive.Page
	Path string
}

// serveHome lists the pages, unless the archive has a search of its own.
func (s *Server) serveHome(w http.ResponseWriter, r *http.Request, links Links) error {
	h := home{Links: links, IsListed: s.Pages != nil, Words: strings.TrimSpace(r.URL.Query().Get("q"))}
	if u, err := parseAddress(h.Words); err == nil {
		h.Typed = "/web/" + u.String()
	}
	if h.IsListed {
		after, _ := strconv.Atoi(r.URL.Query().Get("after")) // 0 if there is none
		h.Pages, h.Next = s.search(r.Context(), strings.Fields(strings.ToLower(h.Words)), after)
	}
	var page bytes.Buffer
	if err := homeTemplate.Execute(&page, h); err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, _ = page.WriteTo(w) // fails only if the browser has left
	return nil
}

// search returns the next pages whose title or URL has all the words, and where to go on from, if anywhere.
func (s *Server) search(ctx context.Context, words []string, after int) (found []listedPage, next int) {
	position := 0
	for page, err := range s.Pages() {
		position++
		if ctx.Err() != nil {
			break
		}
		if err != nil || position <= after || !isReplayable(page) { // `copal check` reports one that is damaged
			continue
		}
		text := strings.ToLower(page.Title + " " + page.URL)
		if slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) }) {
			continue
		}
		if len(found) == listedAtOnce {
			return found, position - 1
		}
		found = append(found, listedPage{page, PathOfPage(page)})
	}
	return found, 0
}

func isReplayable(p *archive.Page) bool {
	return p.Outcome == "" || p.Outcome.HasPage() || p.Outcome.LacksPage() && p.Status != 0 && !p.Replaced
}

// PathOfPage returns where a reader finds this very capture.
func PathOfPage(p *archive.Page) string { return pathOf(p.Time, "", p.URL) }
