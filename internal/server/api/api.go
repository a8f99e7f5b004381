// Package api is the server's JSON API.
package api

import (
	"log/slog"
	"net/http"

	"github.com/copal-archive/copal/internal/server/access"
	"github.com/copal-archive/copal/internal/server/auth"
	"github.com/copal-archive/copal/internal/server/curation"
	"github.com/copal-archive/copal/internal/server/endpoint"
	"github.com/copal-archive/copal/internal/server/harvests"
	"github.com/copal-archive/copal/internal/server/jobs"
	"github.com/copal-archive/copal/internal/server/replay"
	"github.com/copal-archive/copal/internal/server/routes"
	"github.com/copal-archive/copal/internal/server/search"
)

const curator, reader = auth.Curator, auth.Reader

// An API maps routes to the server's parts.
type API struct {
	Tokens      *auth.Tokens
	Withheld    *access.Withheld
	Jobs        *jobs.Store
	Service     *jobs.Service
	Reviews     *jobs.Reviews
	Reports     *jobs.Reports
	Harvests    *harvests.History
	Collections *curation.Collections
	Index       *search.Index
	Replay      *replay.Site
	Log         *slog.Logger
}

// Routes returns all of the API's routes.
func (a *API) Routes(writeError routes.ErrorWriter) []auth.Route {
	t := routes.NewTable(endpoint.APIRoot, writeError, a.Log)
	a.addJobs(t)
	a.addResults(t)
	a.addArchive(t)
	a.addAccess(t)
	routes.Write(t, "GET /events", curator, "text/event-stream", a.streamEvents,
		"Follow the jobs, as server-sent events: one named job has a job that has changed, and one named deleted has an id.")
	var description any
	routes.Write(t, "GET /openapi.json", reader, "application/json", func(w http.ResponseWriter, _ *http.Request, _ struct{}) error {
		endpoint.WriteJSON(w, http.StatusOK, description)
		return nil
	}, "Get this description.")
	description = t.Description()
	return t.Routes
}

func (a *API) addJobs(t *routes.Table) {
	routes.Create(t, "POST /captures", curator, a.Service.Capture, "Capture a page ahead of all crawls, and verify it.")
	routes.Create(t, "POST /crawls", curator, a.Service.Crawl, "Start a crawl, or a test of it.")
	routes.Call(t, "GET /jobs", curator, a.Jobs.List, "List captures, crawls and tests, newest first.")
	routes.Call(t, "GET /jobs/{id}", curator, a.Jobs.Get, "Get a job, with its progress.")
	routes.Change(t, "PATCH /jobs/{id}", curator, a.Service.Update, "Rename, move, accept or reject a job, or change a crawl's settings.")
	routes.Call(t, "POST /jobs/{id}/pause", curator, a.Service.Pause, "Let the pages in flight end, and start no more.")
	routes.Call(t, "POST /jobs/{id}/resume", curator, a.Service.Resume, "Continue or, if the job is finished, run it again.")
	routes.Call(t, "POST /jobs/{id}/stop", curator, a.Service.Stop, "End the QA that is running or else the job and its repeats.")
	routes.Call(t, "POST /jobs/{id}/start", curator, a.Service.StartForReal, "Make a test the real crawl.")
	routes.Call(t, "GET /jobs/{id}/matches", curator, a.Service.Matches, "See what an exclusion would drop.")
	routes.Call(t, "GET /jobs/{id}/deletion", curator, a.Service.Deletion, "See what deleting the job would remove.")
	routes.Call(t, "DELETE /jobs/{id}", curator, a.Service.Delete, "Delete a job with all its pages and files, for good.")
}

func (a *API) addResults(t *routes.Table) {
	routes.Call(t, "GET /jobs/{id}/left-out", curator, a.Service.LeftOut, "Count the URLs that a crawl has left out, by the reason.")
	routes.Call(t, "GET /jobs/{id}/traps", curator, a.Service.Traps, "List the worst traps, cut or suspected, that are not decided on.")
	routes.Call(t, "GET /jobs/{id}/harvests", curator, a.Harvests.List, "List a crawl's harvests, newest first.")
	routes.Call(t, "GET /jobs/{id}/harvests/{number}", curator, a.Harvests.Pages, "List a harvest's pages, by how they have changed.")
	routes.File(t, "GET /jobs/{id}/glimpse", curator, a.Jobs.Preview, "Get the thumbnail of a page that is being captured.")
	routes.File(t, "GET /jobs/{id}/wacz", curator, a.Replay.Cache.Download, "Download the job's archive.")
	routes.File(t, "GET /jobs/{id}/report/{kind}", curator, a.Reports.OfCrawl, "Get report.html, report.csv or report.json.")
	routes.Change(t, "POST /jobs/{id}/qa", curator, a.Service.StartQA, "Replay the pages offline, and perhaps patch them.")
	routes.Call(t, "GET /jobs/{id}/qa", curator, a.Reviews.List, "List what QA found, the worst page first.")
	routes.File(t, "GET /jobs/{id}/qa/{kind}", curator, a.Reviews.Screenshot, "Get a screenshot that a review names.")
	routes.File(t, "GET /jobs/{id}/qa-report/{kind}", curator, a.Reports.OfQA, "Get the last QA run's report.html or gaps.csv.")
	routes.File(t, "GET /jobs/{id}/qa-report/pictures/{kind}", curator, a.Reports.PictureOfQA, "Get a screenshot in that report.")
}

func (a *API) addArchive(t *routes.Table) {
	routes.Call(t, "GET /collections", reader, a.Index.Collections, "List curators' collections, and then each job that is in none.")
	routes.Call(t, "GET /collections/{id}", reader, a.Index.Collection, "Get a collection.")
	routes.Create(t, "POST /collections", curator, a.Collections.Create, "Make a collection.")
	routes.Change(t, "PATCH /collections/{id}", curator, a.Collections.Update, "Change its name or description.")
	routes.Call(t, "DELETE /collections/{id}", curator, a.Collections.Delete, "Delete a collection that holds no job.")
	routes.Call(t, "GET /pages", reader, a.Index.Search, "Search pages, or list them.")
	routes.Call(t, "GET /pages/{id}", reader, a.Index.PageDetail, "Get a page's record.")
	routes.Call(t, "GET /pages/{id}/comparison", reader, a.Index.Compare, "Compare a page's words with another version's.")
	routes.File(t, "GET /pages/{id}/pictures/{kind}", reader, a.Index.Screenshot, "Get a page's thumbnail, view or fullPage.")
	routes.Call(t, "GET /pages/{id}/replay", reader, a.Replay.Link, "Get a link to a page's replay.")
}

func (a *API) addAccess(t *routes.Table) {
	routes.Call(t, "GET /tokens", curator, a.Tokens.List, "List tokens.")
	routes.Create(t, "POST /tokens", curator, a.Tokens.Create, "Make a token.")
	routes.Call(t, "DELETE /tokens/{id}", curator, a.Tokens.Revoke, "Revoke a token.")
	routes.Call(t, "GET /withheld", curator, a.Withheld.List, "List the addresses that are, or were, withheld from readers.")
	routes.Create(t, "POST /withheld", curator, a.Withheld.Add, "Withhold an address or a prefix.")
	routes.Call(t, "DELETE /withheld/{id}", curator, a.Withheld.Lift, "Open it again. The rule and its reason stay in the list.")
}
