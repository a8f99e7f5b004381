package jobs

import (
	"encoding"
	"log/slog"
	"strings"

	"github.com/copal-archive/copal/capture"
	"github.com/copal-archive/copal/internal/config"
	"github.com/copal-archive/copal/internal/server/endpoint"
	"github.com/copal-archive/copal/internal/server/search"
)

const maxAdditions = 10_000 // of seeds, and of patterns, to one job

// Environment is what the operator gives to every job. No web user can change it.
type Environment struct {
	Machine      config.Machine
	Cluster      config.Cluster // each collection's store is within Store
	AllowPrivate bool
	Browser      *capture.Capturer // all jobs share its Chrome; nil if workers capture the pages
	Index        *search.Index     // has each job's collection
	Log          *slog.Logger
}

// settingsOf combines a job's file, the later additions to it, and the operator's settings.
func (e *Environment) settingsOf(j *Job) (*config.Crawl, error) {
	c, err := config.Parse("job file", []byte(j.JobFile))
	if err != nil {
		return nil, err
	}
	if c.URLs, err = parseAll[config.Address](j.Seeds); err != nil {
		return nil, err
	}
	exclude, err := parseAll[config.Pattern](j.Exclude)
	if err != nil {
		return nil, err
	}
	notTrap, err := parseAll[config.Pattern](j.NotTrap)
	if err != nil {
		return nil, err
	}
	c.Exclude = append(c.Exclude, exclude...)
	c.NotTrap = append(c.NotTrap, notTrap...)
	c.Recrawl = j.Recrawl
	c.Output = e.Index.CollectionDir(j.ID)
	c.Machine = e.Machine
	c.Cluster = e.Cluster
	c.AllowPrivate = e.AllowPrivate
	if c.Store != "" {
		c.Store = strings.TrimSuffix(c.Store, "/") + "/" + j.ID
	}
	if c.Redis != "" {
		c.Workers = new(0)
	}
	if j.Kind == KindPage {
		c = config.OfSinglePages(c.Seeds, c.Mode, c.Page, c.Cluster, c.Output)
	}
	return c, c.Check()
}

func parseAll[T any, P interface {
	*T
	encoding.TextUnmarshaler
}](texts []string) ([]T, error) {
	if len(texts) > maxAdditions {
		return nil, endpoint.Invalid("That is over the limit of %d. For more, use `copal crawl -f FILE`.", maxAdditions)
	}
	values := make([]T, len(texts))
	for i, text := range texts {
		if err := P(&values[i]).UnmarshalText([]byte(text)); err != nil {
			return nil, endpoint.Invalid("%v", err)
		}
	}
	return values, nil
}
