package desk

import (
	"cmp"
	"context"
	"encoding"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/copal-archive/copal/internal/config"
)

const (
	maxBusyJobs  = 100
	maxAdditions = 10_000 // of seeds, and of patterns, to one job
)

// NewCapture asks for one page.
type NewCapture struct {
	URL      string `json:"url"`
	Mobile   bool   `json:"mobile,omitempty"`
	FullPage bool   `json:"full_page,omitempty"`
}

// Capture takes a page ahead of all crawls, and verifies it.
func (d *Desk) Capture(ctx context.Context, in NewCapture) (*Job, error) {
	var address config.Address
	if err := address.UnmarshalText([]byte(in.URL)); err != nil {
		return nil, invalid("Give the address of a web page, such as https://example.org/. %v", err)
	}
	settings, _ := json.Marshal(map[string]any{"seeds": address.WithFragment(), "mode": "browser", "mobile": in.Mobile, "full-page": in.FullPage})
	return d.add(ctx, &Job{Kind: "page", JobFile: string(settings)})
}

// NewCrawl asks for a crawl, by a few settings or by a job file.
type NewCrawl struct {
	Name    string   `json:"name,omitempty"`
	Every   string   `json:"every,omitempty" doc:"Harvest again this long after each end, such as 24h."`
	JobFile string   `json:"job_file,omitempty" doc:"Its text. It stands in place of the settings below."`
	Seeds   []string `json:"seeds,omitempty"`
	Scope   string   `json:"scope,omitempty" doc:"page, prefix, host, domain or any"`
	Mode    string   `json:"mode,omitempty" doc:"auto, browser or classic"`
	Delay   string   `json:"delay,omitempty" doc:"Between pages on one host, such as 1s."`
	Depth   *int     `json:"depth,omitempty"`
	Limit   int      `json:"limit,omitempty" doc:"Pages in all."`
}

// Crawl starts one.
func (d *Desk) Crawl(ctx context.Context, in NewCrawl) (*Job, error) {
	j := &Job{Kind: "crawl", Name: in.Name, JobFile: in.JobFile}
	if err := j.repeat(in.Every); err != nil {
		return nil, err
	} else if in.JobFile != "" && len(in.Seeds) > 0 {
		return nil, invalid("Give either seeds or a job file. Put the seeds in the file.")
	} else if in.JobFile == "" {
		if _, err := parseAll[config.Address](in.Seeds); err != nil {
			return nil, err
		}
		in.Name, in.Every = "", ""
		settings, _ := json.MarshalIndent(in, "", "  ") // which is YAML too
		j.JobFile = string(settings)
	}
	return d.add(ctx, j)
}

func (d *Desk) add(ctx context.Context, j *Job) (*Job, error) {
	j.ID, j.State, j.Created = newID(), Running, time.Now().UTC()
	settings, err := d.settingsOf(j)
	if err != nil {
		return nil, invalid("%v", err)
	} else if settings.Unseeded() {
		return nil, invalid("Give at least one seed: the address of a page to start from.")
	}
	j.Name = cmp.Or(strings.TrimSpace(j.Name), settings.Metadata["title"], settings.TrustedURLs()[0])
	j.Name = strings.ToValidUTF8(j.Name[:min(len(j.Name), maxName)], "")
	d.editing.Lock()
	defer d.editing.Unlock()
	var busy int
	if err := d.db.QueryRowContext(ctx, "SELECT count(*) FROM jobs WHERE due = 0").Scan(&busy); err != nil || busy >= maxBusyJobs {
		return nil, cmp.Or(err, Problemf(http.StatusTooManyRequests, "%d jobs are running. Wait for one to end, or pause one.", busy))
	}
	if err := d.save(ctx, j); err != nil {
		return nil, err
	}
	d.rouse(j.ID, false)
	return j, nil
}

// settingsOf puts together the job file, what was added to it, and what is the operator's.
func (d *Desk) settingsOf(j *Job) (*config.Crawl, error) {
	c, err := config.Parse("job file", []byte(j.JobFile))
	if err != nil {
		return nil, err
	}
	seeds, seedErr := parseAll[config.Address](j.Seeds)
	exclude, excludeErr := parseAll[config.Pattern](j.Exclude)
	notTrap, notTrapErr := parseAll[config.Pattern](j.NotTrap)
	c.URLs, c.Exclude, c.NotTrap = seeds, append(c.Exclude, exclude...), append(c.NotTrap, notTrap...)
	c.Output, c.Machine, c.Cluster, c.AllowPrivate, c.Recrawl = d.dirOf(j.ID), d.Machine, d.Cluster, d.AllowPrivate, j.Recrawl
	if c.Store != "" {
		c.Store = strings.TrimSuffix(c.Store, "/") + "/" + j.ID
	}
	if c.Redis != "" {
		c.Workers = new(0)
	}
	if j.Kind == "page" {
		c = config.OfSinglePages(c.Seeds, c.Mode, c.Page, c.Cluster, c.Output)
	}
	return c, cmp.Or(seedErr, excludeErr, notTrapErr, c.Check())
}

func parseAll[T any, P interface {
	*T
	encoding.TextUnmarshaler
}](texts []string) ([]T, error) {
	if len(texts) > maxAdditions {
		return nil, invalid("That is over the limit of %d. For more, use `copal crawl -f FILE`.", maxAdditions)
	}
	values := make([]T, len(texts))
	for i, text := range texts {
		if err := P(&values[i]).UnmarshalText([]byte(text)); err != nil {
			return nil, invalid("%v", err)
		}
	}
	return values, nil
}

// Pause lets the pages in flight end, and starts no more.
func (d *Desk) Pause(ctx context.Context, in Ref) (*Job, error) {
	return d.tell(ctx, in.ID, func(j *Job) error {
		if j.State != Running {
			return Problemf(http.StatusConflict, "Only a running job can be paused, and this one is %s.", j.State)
		}
		j.State = Paused
		return nil
	})
}

// Stop ends the job's work at once, QA too, and its repeats. It can still be resumed.
func (d *Desk) Stop(ctx context.Context, in Ref) (*Job, error) {
	j, err := d.tell(ctx, in.ID, func(j *Job) error {
		if j.QA != nil && j.QA.State == Running {
			j.QA.State = Stopped
			return nil
		} else if j.State != Finished {
			j.State = Stopped
		}
		return j.repeat("")
	})
	d.withRunner(in.ID, func(r *runner) { r.cancel() })
	return j, err
}

// Resume goes on with a job or, if it is finished, harvests it again.
func (d *Desk) Resume(ctx context.Context, in Ref) (*Job, error) {
	return d.tell(ctx, in.ID, func(j *Job) error {
		if j.Busy() {
			return Problemf(http.StatusConflict, "The job, or its QA, is running already.")
		}
		j.start(j.State == Finished || j.Recrawl)
		return nil
	})
}

func (j *Job) start(recrawl bool) {
	j.State, j.Error, j.NextRun, j.Recrawl = Running, "", time.Time{}, recrawl
}

// An Amendment changes a crawl, running or not.
type Amendment struct {
	Ref
	Seeds   []string `json:"seeds,omitempty" doc:"To add."`
	Exclude []string `json:"exclude,omitempty" doc:"Regular expressions to add."`
	NotTrap []string `json:"not_trap,omitempty" doc:"Likewise."`
	Remove  []string `json:"remove,omitempty" doc:"Expressions that were added, and are to go."`
	Every   *string  `json:"every,omitempty" doc:"Empty for no repeats."`
}

// Amend takes effect before the next page starts. A finished crawl goes on, with what the change has opened.
func (d *Desk) Amend(ctx context.Context, in Amendment) (*Job, error) {
	return d.tell(ctx, in.ID, func(j *Job) error {
		if j.Kind != "crawl" {
			return Problemf(http.StatusConflict, "A single page has nothing to change. Start a crawl instead.")
		}
		removed := func(text string) bool { return slices.Contains(in.Remove, text) }
		j.Seeds = append(j.Seeds, in.Seeds...)
		j.Exclude, j.NotTrap = append(slices.DeleteFunc(j.Exclude, removed), in.Exclude...), append(slices.DeleteFunc(j.NotTrap, removed), in.NotTrap...)
		if _, err := d.settingsOf(j); err != nil {
			return invalid("%v", err)
		}
		if j.State == Finished && len(in.Seeds)+len(in.NotTrap)+len(in.Remove) > 0 {
			j.start(false)
		}
		return j.repeat(*cmp.Or(in.Every, &j.Every))
	})
}

func (j *Job) repeat(every string) error {
	interval, err := time.ParseDuration(every)
	switch {
	case every == "":
		j.NextRun = time.Time{}
	case err != nil || interval < time.Second:
		return invalid("%.40q is no interval. Write it as 30m, 24h or 168h.", every)
	case j.State == Finished && (every != j.Every || j.NextRun.IsZero()):
		j.NextRun = time.Now().Add(interval).UTC()
	}
	j.Every = every
	return nil
}
