package jobs

import (
	"fmt"
	"log/slog"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/copal-archive/copal/internal/fixture"
	"github.com/copal-archive/copal/internal/server/database"
	"github.com/copal-archive/copal/internal/server/endpoint"
	"github.com/copal-archive/copal/internal/server/harvests"
	"github.com/copal-archive/copal/internal/server/search"
)

// A runnerTest has a Runner on a real database. Its crawls use no browser.
type runnerTest struct {
	*Service
	t       *testing.T
	reviews *Reviews
}

func newRunnerTest(t *testing.T) *runnerTest {
	t.Parallel()
	dir := t.TempDir()
	db, err := database.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	store := NewStore(db)
	index := search.NewIndex(db, filepath.Join(dir, "collections"), nil, store.Changes.Add)
	env := &Environment{
		AllowPrivate: true, Index: index, Harvests: harvests.NewHistory(db, index), Now: time.Now, Log: slog.New(slog.DiscardHandler),
	}
	rt := &runnerTest{t: t, reviews: NewReviews(store, index)}
	rt.Service = NewService(StartRunner(t.Context(), env, store, rt.reviews))
	t.Cleanup(func() {
		rt.runner.Close()
		_ = env.Close()
		_ = db.Close()
	})
	return rt
}

func (rt *runnerTest) must(j *Job, err error) endpoint.Ref {
	rt.t.Helper()
	if err != nil {
		rt.t.Fatal(err)
	}
	return endpoint.Ref{ID: j.ID}
}

func (rt *runnerTest) crawl(site *fixture.Site, every string) endpoint.Ref {
	rt.t.Helper()
	settings := CrawlSettings{Seeds: site.URLs("/"), Mode: "classic", Delay: "0s"}
	return rt.must(rt.Crawl(rt.t.Context(), CrawlRequest{CrawlSettings: settings, Every: every}))
}

func (rt *runnerTest) get(ref endpoint.Ref) *Job {
	rt.t.Helper()
	j, err := rt.store.Get(rt.t.Context(), ref)
	rt.must(j, err)
	return j
}

// wantIdle waits until the Runner has left a job, and checks its state and how many pages it has done.
func (rt *runnerTest) wantIdle(ref endpoint.Ref, state State, done int) *Job {
	rt.t.Helper()
	fixture.Await(rt.t, "the job to be idle", func() bool {
		j := rt.get(ref)
		return !j.Busy() && j.Live == nil
	})
	j := rt.get(ref)
	if j.State != state || j.Progress.Done != done {
		rt.t.Fatalf("the job is %s with %d pages (error %q), want %s with %d", j.State, j.Progress.Done, j.Error, state, done)
	}
	return j
}

// slowSite has two pages. The first responds only once release is closed.
func slowSite(t *testing.T) (site *fixture.Site, release chan struct{}) {
	release = make(chan struct{})
	return fixture.Serve(t, fixture.Files{
		"/": func(w http.ResponseWriter, r *http.Request) {
			select {
			case <-release:
				fmt.Fprint(w, `<html><a href=/next>Next</a>`)
			case <-r.Context().Done():
			}
		},
		"/next": fixture.Prose("next"),
	}), release
}

func awaitFirstRequest(t *testing.T, site *fixture.Site) {
	t.Helper()
	fixture.Await(t, "the first page's request", func() bool { return site.Hits("/") > 0 })
}

func TestAFinishedCrawlIsInTheSearchIndex(t *testing.T) {
	rt := newRunnerTest(t)
	ref := rt.crawl(fixture.Serve(t, fixture.Files{"/": `<a href=/next>Next</a>`, "/next": "Resin"}), "")
	rt.wantIdle(ref, Finished, 2)
	found, err := rt.env.Index.Search(t.Context(), search.Query{Text: "resin"})
	if err != nil || len(found.Items) != 1 {
		t.Errorf("the search found %+v, %v", found, err)
	}
}

func TestPauseFinishesThePageInFlightAndResumeContinues(t *testing.T) {
	rt := newRunnerTest(t)
	site, release := slowSite(t)
	ref := rt.crawl(site, "")
	awaitFirstRequest(t, site)
	rt.must(rt.Pause(t.Context(), ref))
	close(release)
	rt.wantIdle(ref, Paused, 1)

	rt.must(rt.Resume(t.Context(), ref))
	rt.wantIdle(ref, Finished, 2)
	if hits := site.Hits("/"); hits != 1 {
		t.Errorf("the first page was fetched %d times", hits)
	}
}

func TestStopDoesNotWaitForThePageInFlight(t *testing.T) {
	rt := newRunnerTest(t)
	site, _ := slowSite(t)
	ref := rt.crawl(site, "1h")
	awaitFirstRequest(t, site)
	rt.must(rt.Stop(t.Context(), ref))
	if j := rt.wantIdle(ref, Stopped, 0); j.Every != "" {
		t.Errorf("the stopped job still repeats every %s", j.Every)
	}
}

func TestTheNextRunnerContinuesAnInterruptedJob(t *testing.T) {
	rt := newRunnerTest(t)
	site, release := slowSite(t)
	ref := rt.crawl(site, "")
	awaitFirstRequest(t, site)
	rt.runner.Close()
	if j := rt.get(ref); j.State != Running {
		t.Fatalf("after Close, the job is %s", j.State)
	}
	close(release)
	rt.Service = NewService(StartRunner(t.Context(), rt.env, rt.store, rt.reviews))
	rt.wantIdle(ref, Finished, 2)
}

func TestARepeatStartsWhenItIsDue(t *testing.T) {
	rt := newRunnerTest(t)
	site := fixture.Serve(t, fixture.Files{"/": "Home"})
	ref := rt.crawl(site, "1h")
	if wait := time.Until(rt.wantIdle(ref, Finished, 1).NextRun); wait < 50*time.Minute || wait > time.Hour {
		t.Fatalf("the next run is in %v, want an hour", wait)
	}
	rt.must(rt.store.update(t.Context(), ref.ID, func(j *Job) error {
		j.NextRun = time.Now()
		return nil
	}))
	fixture.Await(t, "the run after the repeat to be scheduled", func() bool { return time.Until(rt.get(ref).NextRun) > time.Minute })
	if hits := site.Hits("/"); hits != 2 {
		t.Errorf("the page was fetched %d times in two runs", hits)
	}
}

func TestAJobThatCannotRunFailsWithTheReason(t *testing.T) {
	rt := newRunnerTest(t)
	j := &Job{ID: database.NewID(), Kind: KindCrawl, State: Running, JobFile: "no-such-key: 1"}
	ref := rt.must(j, rt.store.insert(t.Context(), j))
	if failed := rt.wantIdle(ref, Failed, 0); !strings.Contains(failed.Error, "no-such-key") {
		t.Errorf("the error is %q", failed.Error)
	}
}

func TestQAStoresAReviewOfEachPage(t *testing.T) {
	rt := newRunnerTest(t)
	ref := rt.crawl(fixture.Serve(t, fixture.Files{"/": "Home"}), "")
	rt.wantIdle(ref, Finished, 1)
	rt.must(rt.StartQA(t.Context(), ref, QARequest{}))
	if run := rt.wantIdle(ref, Finished, 1).QA; run.State != Finished || run.Summary.Pages != 1 {
		t.Errorf("the QA run is %+v", run)
	}
	reviews, err := rt.reviews.List(t.Context(), ReviewsRequest{Ref: ref})
	if err != nil || len(reviews.Items) != 1 {
		t.Errorf("the reviews are %+v, %v", reviews, err)
	}
}
