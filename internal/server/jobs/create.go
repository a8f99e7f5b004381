package jobs

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/copal-archive/copal/internal/config"
	"github.com/copal-archive/copal/internal/server/database"
	"github.com/copal-archive/copal/internal/server/endpoint"
)

// A CaptureRequest asks for one page.
type CaptureRequest struct {
	URL        string `json:"url"`
	Mobile     bool   `json:"mobile,omitempty"`
	FullPage   bool   `json:"full_page,omitempty"`
	Collection string `json:"collection,omitempty" doc:"The id of a curator's collection, which is to hold it."`
}

// Capture starts a job that captures one page ahead of all crawls, and verifies it.
func (s *Service) Capture(ctx context.Context, in CaptureRequest) (*Job, error) {
	var address config.Address
	if err := address.UnmarshalText([]byte(in.URL)); err != nil {
		return nil, endpoint.Invalid("Give the address of a web page, such as https://example.org/. %v", err)
	}
	settings := map[string]any{"seeds": address.WithFragment(), "mode": "browser", "mobile": in.Mobile, "full-page": in.FullPage}
	jobFile, err := json.Marshal(settings)
	if err != nil {
		return nil, err
	}
	return s.add(ctx, &Job{Kind: KindPage, JobFile: string(jobFile), Collection: in.Collection})
}

// A CrawlRequest asks for a crawl, by a few settings or by a job file.
type CrawlRequest struct {
	Name       string    `json:"name,omitempty"`
	Collection string    `json:"collection,omitempty" doc:"The id of a curator's collection, which is to hold it."`
	Test       bool      `json:"test,omitempty" doc:"Only try it, within a small budget, and keep nothing but a forecast."`
	Every      string    `json:"every,omitempty" doc:"Crawl again this long after each end, such as 24h."`
	Schedule   *Schedule `json:"schedule,omitempty" doc:"Instead of every."`
	JobFile    string    `json:"job_file,omitempty" doc:"Its text. It replaces seeds, scope, mode, delay, depth, limit, robots and variants."`
	CrawlSettings
}

// CrawlSettings are the keys of a job file that a request can give by themselves.
type CrawlSettings struct {
	Seeds    []string `json:"seeds,omitempty"`
	Scope    string   `json:"scope,omitempty" doc:"page, prefix, host, subdomains, domain or any"`
	Mode     string   `json:"mode,omitempty" doc:"auto, browser or classic"`
	Delay    string   `json:"delay,omitempty" doc:"Between pages on one host, such as 1s."`
	Depth    *int     `json:"depth,omitempty"`
	Limit    int      `json:"limit,omitempty" doc:"Pages in all."`
	Robots   string   `json:"robots,omitempty" doc:"obey or ignore"`
	Variants string   `json:"variants,omitempty" doc:"sample or all"`
}

// Crawl starts a crawl, or a test of one.
func (s *Service) Crawl(ctx context.Context, in CrawlRequest) (*Job, error) {
	j := &Job{Kind: KindCrawl, Name: in.Name, Collection: in.Collection}
	if in.Test {
		j.Kind = KindTest
	}
	err := j.setRepeat(in.Every, in.Schedule, s.env.Now())
	if err != nil {
		return nil, err
	}
	if j.JobFile, err = in.toJobFile(); err != nil {
		return nil, err
	}
	return s.add(ctx, j)
}

func (in CrawlRequest) toJobFile() (string, error) {
	if in.JobFile != "" {
		if len(in.Seeds) > 0 {
			return "", endpoint.Invalid("Give either seeds or a job file. Put the seeds in the file.")
		}
		return in.JobFile, nil
	}
	if _, err := parseAll[config.Address](in.Seeds); err != nil {
		return "", err
	}
	text, err := json.MarshalIndent(in.CrawlSettings, "", "  ") // JSON is YAML too
	return string(text), err
}

func (s *Service) add(ctx context.Context, j *Job) (*Job, error) {
	j.ID = database.NewID()
	j.State = Running
	j.Created = time.Now().UTC()
	settings, err := s.checkedSettingsOf(j)
	if err != nil {
		return nil, err
	}
	if err := s.checkCollection(ctx, j.Collection); err != nil {
		return nil, err
	}
	j.Name = fmt.Sprintf("%.*s", endpoint.MaxName, cmp.Or(strings.TrimSpace(j.Name), settings.Metadata["title"], settings.TrustedURLs()[0]))
	if err := s.store.insert(ctx, j); err != nil {
		return nil, err
	}
	s.runner.start(j.ID)
	return j, nil
}

func (s *Service) checkedSettingsOf(j *Job) (*config.Crawl, error) {
	settings, err := s.env.settingsOf(j)
	if err != nil {
		return nil, endpoint.Invalid("%v", err)
	}
	if settings.Unseeded() {
		return nil, endpoint.Invalid("Give at least one seed: the address of a page to start from.")
	}
	return settings, nil
}

func (s *Service) checkCollection(ctx context.Context, id string) error {
	if id == "" {
		return nil
	}
	collection, err := s.env.Index.Collection(ctx, endpoint.Ref{ID: id})
	if endpoint.IsNotFound(err) || err == nil && !collection.IsNamed {
		return endpoint.Invalid("No curator has made a collection with the id %.40q. Make it first.", id)
	}
	return err
}
