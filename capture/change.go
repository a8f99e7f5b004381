package capture

import (
	"context"
	"fmt"
	"hash/fnv"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/copal-archive/copal/internal/net/recorder"
)

// isAsKnown reports whether the page itself has the payload that the crawl knows for a simple page.
// If it has changed, its resources are asked for anew, so that each version has those of its time.
func (j *job) isAsKnown(ctx context.Context) bool {
	same := false
	if j.request.Known != "" && j.main.State().Head != nil {
		select {
		case <-j.main.Done():
			entry := j.main.State().Entry
			same = entry != nil && entry.Digest == j.request.Known
		case <-time.After(time.Until(j.deadline)):
		case <-ctx.Done():
		}
	}
	same = same && j.options.Mode != Browser
	j.visit.Expect(same, j.request.Fresh && !same)
	return same
}

// describeChange tells the crawl by what to know the page next time, and whether anything in it has changed.
func (j *job) describeChange(r *Result) {
	entry := j.main.State().Entry
	if entry == nil || j.page.Status != http.StatusOK {
		return
	}
	if j.page.Route == string(Classic) || j.simple {
		r.Known = entry.Digest
	}
	// Not the payload, which on many sites has a new token every time.
	content := fnv.New64a()
	fmt.Fprint(content, j.text, strings.Join(r.Links, " "))
	if j.text == "" {
		fmt.Fprint(content, entry.Digest)
	}
	r.Content = int64(content.Sum64())
	r.Unchanged = j.asKnown && !slices.ContainsFunc(j.visit.Exchanges(0), func(x *recorder.Exchange) bool {
		state := x.State()
		isNew := state.Entry != nil && state.Entry.Type != "revisit" && state.Head.Status == http.StatusOK && !state.Shared
		return isNew && !j.completion.leads[x].aside || state.Failure != nil
	})
}
