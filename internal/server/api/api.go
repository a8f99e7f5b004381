// Package api is the server's JSON API, with its OpenAPI description.
package api

import (
	"log/slog"
	"net/http"

	"github.com/copal-archive/copal/internal/server/access"
	"github.com/copal-archive/copal/internal/server/auth"
	"github.com/copal-archive/copal/internal/server/endpoint"
	"github.com/copal-archive/copal/internal/server/jobs"
	"github.com/copal-archive/copal/internal/server/replay"
	"github.com/copal-archive/copal/internal/server/search"
)

// An API maps routes to the server's parts.
type API struct {
	Tokens   *auth.Tokens
	Withheld *access.Withheld
	Jobs     *jobs.Store
	Service  *jobs.Service
	Reviews  *jobs.Reviews
	Index    *search.Index
	Replay   *replay.Site
	Log      *slog.Logger
}

// Routes returns all of the API's routes.
func (a *API) Routes() []auth.Route {
	var routes []auth.Route
	for _, o := range a.operations() {
		routes = append(routes, o.Route)
	}
	return routes
}

// operations is the complete API. Its OpenAPI description is made from this.
func (a *API) operations() []operation {
	const curator, reader = auth.Curator, auth.Reader
	return []operation{
		op("POST /captures", curator, a.Service.Capture, "Capture a page ahead of all crawls, and verify it."),
		op("POST /crawls", curator, a.Service.Crawl, "Start a crawl."),
		op("GET /jobs", curator, a.Jobs.List, "List captures and crawls, newest first."),
		op("GET /jobs/{id}", curator, a.Jobs.Get, "Get a job, with its progress."),
		op("PATCH /jobs/{id}", curator, a.Service.Update, "Add seeds or exclusions, allow a trap, or set the repeats."),
		op("POST /jobs/{id}/pause", curator, a.Service.Pause, "Let the pages in flight end, and start no more."),
		op("POST /jobs/{id}/resume", curator, a.Service.Resume, "Continue or, if the job is finished, crawl again."),
		op("POST /jobs/{id}/stop", curator, a.Service.Stop, "End the QA that is running or else the job and its repeats."),
		op("GET /jobs/{id}/left-out", curator, a.Service.LeftOut, "Count the URLs that a crawl has left out on purpose, by the reason."),
		op("GET /jobs/{id}/traps", curator, a.Service.Traps, "List the worst traps, cut or suspected, that have not been decided on."),
		op("GET /jobs/{id}/glimpse", curator, a.Jobs.Preview, "Get the thumbnail of a page that is being captured."),
		op("GET /jobs/{id}/wacz", curator, a.Replay.Cache.Download, "Download the collection."),
		op("POST /jobs/{id}/qa", curator, a.Service.StartQA, "Replay the pages offline, and perhaps patch them."),
		op("GET /jobs/{id}/qa", curator, a.Reviews.List, "List what QA found, the worst page first."),
		op("GET /jobs/{id}/qa/{kind}", curator, a.Reviews.Screenshot, "Get a screenshot that a review names."),

		op("GET /collections", reader, a.Index.Collections, "List collections, newest first."),
		op("GET /collections/{id}", reader, a.Index.Collection, "Get a collection."),
		op("GET /pages", reader, a.Index.Search, "Search pages, or list them."),
		op("GET /pages/{id}", reader, a.Index.PageDetail, "Get a page's record."),
		op("GET /pages/{id}/pictures/{kind}", reader, a.Index.Screenshot, "Get a page's thumbnail, view or fullPage."),
		op("GET /pages/{id}/replay", reader, a.Replay.Link, "Get a link to a page's replay."),

		op("GET /tokens", curator, a.Tokens.List, "List tokens."),
		op("POST /tokens", curator, a.Tokens.Create, "Make a token."),
		op("DELETE /tokens/{id}", curator, a.Tokens.Revoke, "Revoke a token."),

		op("GET /withheld", curator, a.Withheld.List, "List the addresses that are, or were, withheld from readers."),
		op("POST /withheld", curator, a.Withheld.Add, "Withhold an address or a prefix."),
		op("DELETE /withheld/{id}", curator, a.Withheld.Lift, "Open it again. The rule and its reason stay in the list."),

		{
			Route:     auth.Route{Method: http.MethodGet, Path: endpoint.APIRoot + "/events", Role: curator, Serve: a.streamEvents},
			summary:   "Follow the jobs, as server-sent events: each is named job, and has one that has changed.",
			mediaType: "text/event-stream",
		},
		op("GET /openapi.json", reader, a.describe, "Get this description."),
	}
}
