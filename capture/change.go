package capture

import (
	"context"
	"hash/fnv"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/copal-archive/copal/internal/net/recorder"
)

// isUnchanged reports whether the page itself has the payload that the crawl knows for a simple page.
// If it has changed, its resources are asked for anew, so that each version has those of its time.
func (p *pageCapture) isUnchanged(ctx context.Context) bool {
	same := false
	if p.request.Known != "" && p.main.State().Response != nil {
		select {
		case <-p.main.Done():
			entry := p.main.State().Entry
			same = entry != nil && entry.Digest == p.request.Known
		case <-time.After(time.Until(p.deadline)):
		case <-ctx.Done():
		}
	}
	same = same && p.options.Mode != Browser
	p.recording.Expect(same, p.request.Fresh && !same)
	return same
}

// describeChange tells the crawl by what to know the page next time, and whether anything in it has changed.
func (p *pageCapture) describeChange(r *Result) {
	entry := p.main.State().Entry
	if entry == nil || p.page.Status != http.StatusOK {
		return
	}
	if p.page.Route == string(Classic) || p.needsNoBrowser {
		r.Known = entry.Digest
	}
	// Not the payload, which on many sites has a new token every time, nor the links, which vary with what is explored.
	content := fnv.New64a()
	for word := range strings.FieldsSeq(p.text) {
		_, _ = io.WriteString(content, word) // a hash cannot fail
	}
	if p.text == "" {
		_, _ = io.WriteString(content, entry.Digest)
	}
	r.Content = int64(content.Sum64())
	p.page.Unchanged = (r.Content == p.request.Content || p.unchanged) && r.OwnContent == 0 // which so far counts only files
	r.Unchanged = p.unchanged && !slices.ContainsFunc(p.recording.Exchanges(0), func(x *recorder.Exchange) bool {
		state := x.State()
		isNew := state.Entry != nil && state.Entry.Type != "revisit" && state.Response.Status == http.StatusOK && !state.Shared
		return isNew && !p.isAuxiliary(x) || state.Failure != nil
	})
}
