package server

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/copal-archive/copal/internal/server/desk"
)

const apiRoot = "/api/v1"

// operations is the whole API. Its OpenAPI description is made from this.
func (c *Console) operations() []operation {
	const curator, reader = desk.Curator, desk.Reader
	d := c.desk
	return []operation{
		op("POST /captures", curator, d.Capture, "Capture a page ahead of all crawls, and verify it."),
		op("POST /crawls", curator, d.Crawl, "Start a crawl."),
		op("GET /jobs", curator, d.Jobs, "List captures and crawls, newest first."),
		op("GET /jobs/{id}", curator, d.Job, "Get a job, with its progress."),
		op("PATCH /jobs/{id}", curator, d.Amend, "Add seeds or exclusions, rule on a trap, or set the repeats."),
		op("POST /jobs/{id}/pause", curator, d.Pause, "Let the pages in flight end, and start no more."),
		op("POST /jobs/{id}/resume", curator, d.Resume, "Go on or, if the job is finished, harvest again."),
		op("POST /jobs/{id}/stop", curator, d.Stop, "End the QA that is running or else the job and its repeats."),
		op("GET /jobs/{id}/traps", curator, d.Traps, "List the worst traps, cut or suspected, that have not been ruled on."),
		op("GET /jobs/{id}/glimpse", curator, d.Glimpse, "Get the thumbnail of a page that is being captured."),
		op("GET /jobs/{id}/wacz", curator, d.WACZ, "Download the collection."),
		op("POST /jobs/{id}/qa", curator, d.StartQA, "Replay the pages with no network, and perhaps patch them."),
		op("GET /jobs/{id}/qa", curator, d.Reviews, "List what QA found, the worst page first."),
		op("GET /jobs/{id}/qa/{kind}", curator, d.ReviewPicture, "Get a picture that a review names."),

		op("GET /collections", reader, d.Collections, "List collections, newest first."),
		op("GET /collections/{id}", reader, d.Collection, "Get a collection."),
		op("GET /pages", reader, d.Pages, "Search pages, or list them."),
		op("GET /pages/{id}", reader, d.Page, "Get a page's record."),
		op("GET /pages/{id}/pictures/{kind}", reader, d.Picture, "Get a page's thumbnail, view or fullPage."),
		op("GET /pages/{id}/replay", reader, c.replayLink, "Get a link to a page's replay."),

		op("GET /tokens", curator, d.Tokens, "List tokens."),
		op("POST /tokens", curator, d.AddToken, "Make a token."),
		op("DELETE /tokens/{id}", curator, d.Revoke, "Revoke a token."),

		{
			route:   route{http.MethodGet, apiRoot + "/events", curator, c.streamEvents},
			summary: "Follow the jobs, as server-sent events: each is named job, and has one that has changed.", mediaType: "text/event-stream",
		},
		op("GET /openapi.json", reader, func(context.Context, struct{}) (object, error) { return describe(c.operations()), nil }, "Get this description."),
	}
}

func (c *Console) streamEvents(w http.ResponseWriter, r *http.Request) error {
	const pace, patience, keepAlive = 500 * time.Millisecond, time.Minute, 30
	ctx, stream := r.Context(), http.NewResponseController(w)
	w.Header().Set("Content-Type", "text/event-stream")
	_, mark := c.desk.Changes(0)
	for round := 0; c.desk.Token(ctx, bearerOf(ctx).ID) != nil; round++ {
		_ = stream.SetWriteDeadline(time.Now().Add(patience))
		if round%keepAlive == 0 {
			fmt.Fprint(w, ": here\n\n")
		}
		var ids []string
		ids, mark = c.desk.Changes(mark)
		for _, id := range ids {
			if j, err := c.desk.Job(ctx, desk.Ref{ID: id}); err == nil {
				text, _ := json.Marshal(j) // it came from JSON
				fmt.Fprintf(w, "event: job\ndata: %s\n\n", text)
			}
		}
		if stream.Flush() != nil {
			break
		}
		select {
		case <-time.After(pace):
		case <-ctx.Done():
		}
	}
	return nil
}
