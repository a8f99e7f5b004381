package jobs

import (
	"cmp"
	"encoding"
	"slices"
	"strings"

	"github.com/copal-archive/copal/internal/config"
	"github.com/copal-archive/copal/internal/server/endpoint"
)

const maxAdditions = 10_000 // of seeds, and of patterns, to one job

// Overrides replace what a job's file says.
type Overrides struct {
	Limit    *int   `json:"limit,omitempty" minimum:"0" doc:"Pages in all, or 0 for no limit."`
	Depth    *int   `json:"depth,omitempty" minimum:"-1" doc:"Links from a seed, or -1 for no limit."`
	Robots   string `json:"robots,omitempty" enum:"obey,ignore"`
	Variants string `json:"variants,omitempty" enum:"sample,all"`
}

func (o Overrides) applyTo(c *config.Crawl) {
	c.Limit = *cmp.Or(o.Limit, &c.Limit)
	c.Depth = cmp.Or(o.Depth, c.Depth)
	if o.Depth != nil && *o.Depth < 0 {
		c.Depth = nil
	}
	c.Robots = cmp.Or(o.Robots, c.Robots)
	c.Variants = cmp.Or(o.Variants, c.Variants)
}

// Settings returns what a job would run with.
func (s *Service) Settings(j *Job) (*config.Crawl, error) { return s.env.settingsOf(j) }

// settingsOf combines a job's file, the later additions to it, and the operator's settings.
func (e *Environment) settingsOf(j *Job) (*config.Crawl, error) {
	c, err := config.Parse("job file", []byte(j.JobFile))
	if err != nil {
		return nil, err
	}
	if err := j.addTo(c); err != nil {
		return nil, err
	}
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

// addTo gives a crawl all that curators have changed since its start.
func (j *Job) addTo(c *config.Crawl) (err error) {
	if c.URLs, err = parseAll[config.Address](j.Seeds); err != nil {
		return err
	}
	withdrawn, err := parseAll[config.Address](j.Withdrawn)
	if err != nil {
		return err
	}
	seeds := c.Given()
	c.Withdrawn = slices.DeleteFunc(withdrawn, func(a config.Address) bool { return slices.Contains(seeds, a.String()) })
	expressions := slices.Clone(j.Exclude)
	for _, plain := range j.ExcludePlain {
		expression, err := regexpOfPlain(plain)
		if err != nil {
			return err
		}
		expressions = append(expressions, expression)
	}
	exclude, err := parseAll[config.Pattern](expressions)
	if err != nil {
		return err
	}
	notTrap, err := parseAll[config.Pattern](j.NotTrap)
	if err != nil {
		return err
	}
	c.Exclude = append(c.Exclude, exclude...)
	c.NotTrap = append(c.NotTrap, notTrap...)
	j.applyTo(c)
	return nil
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
