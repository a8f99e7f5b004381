package api

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/copal-archive/copal/internal/server/auth"
	"github.com/copal-archive/copal/internal/server/endpoint"
)

const (
	eventInterval   = 500 * time.Millisecond
	writeTimeout    = time.Minute
	keepAliveRounds = 30
)

// streamEvents sends each job that changes, until the client leaves or its token is revoked.
func (a *API) streamEvents(w http.ResponseWriter, r *http.Request, _ struct{}) error {
	w.Header().Set("Content-Type", "text/event-stream")
	if err := a.sendChanges(r.Context(), w); err != nil && r.Context().Err() == nil {
		a.Log.Error("a stream of events failed", "error", err) // too late for a status; the client connects again
	}
	return nil
}

func (a *API) sendChanges(ctx context.Context, w http.ResponseWriter) error {
	stream := http.NewResponseController(w)
	_, position := a.Jobs.Changes.Since(0)
	for round := 0; ; round++ {
		if token, err := a.Tokens.ByID(ctx, auth.TokenFrom(ctx).ID); token == nil {
			return err
		}
		_ = stream.SetWriteDeadline(time.Now().Add(writeTimeout))
		if round%keepAliveRounds == 0 {
			fmt.Fprint(w, ": here\n\n")
		}
		var ids []string
		ids, position = a.Jobs.Changes.Since(position)
		for _, id := range ids {
			if err := a.sendJob(ctx, w, id); err != nil {
				return err
			}
		}
		if clientLeft := stream.Flush() != nil; clientLeft {
			return nil
		}
		select {
		case <-time.After(eventInterval):
		case <-ctx.Done():
			return nil
		}
	}
}

func (a *API) sendJob(ctx context.Context, w io.Writer, id string) error {
	j, err := a.Jobs.Get(ctx, endpoint.Ref{ID: id})
	if endpoint.IsNotFound(err) {
		fmt.Fprintf(w, "event: deleted\ndata: {\"id\": %q}\n\n", id)
		return nil
	} else if err != nil {
		return err
	}
	text, err := json.Marshal(j)
	if err != nil {
		return err
	}
	fmt.Fprintf(w, "event: job\ndata: %s\n\n", text)
	return nil
}
