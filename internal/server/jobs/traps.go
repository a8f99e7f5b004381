package jobs

import (
	"context"
	"slices"

	"github.com/copal-archive/copal/internal/crawl/frontier"
	"github.com/copal-archive/copal/internal/report"
	"github.com/copal-archive/copal/internal/server/database"
	"github.com/copal-archive/copal/internal/server/endpoint"
)

// LeftOut lists the URLs that a crawl has found and not asked for, by the reason.
func (s *Service) LeftOut(ctx context.Context, in endpoint.Ref) (*database.List[*report.Row], error) {
	j, err := s.store.Get(ctx, in)
	if err != nil {
		return nil, err
	}
	rows, err := report.NotAskedFor(ctx, s.env.Index.CollectionDir(j.ID))
	return &database.List[*report.Row]{Items: append([]*report.Row{}, rows...)}, err
}

// A Trap is a URL pattern whose pages keep having no new content.
type Trap struct {
	frontier.Trap
	Regexp string `json:"regexp" doc:"To add to the job's exclude, or to its not_trap."`
}

// Traps lists the traps that the curator has not decided on: first those that were cut, and then the suspected ones.
func (s *Service) Traps(ctx context.Context, in endpoint.Ref) (*database.List[Trap], error) {
	const maxListed = 50
	j, err := s.store.Get(ctx, in)
	if err != nil {
		return nil, err
	}
	dir := s.env.Index.CollectionDir(j.ID)
	traps, err := frontier.Traps(ctx, dir)
	if err != nil {
		return nil, err
	}
	suspects, err := frontier.Suspects(ctx, dir)
	if err != nil {
		return nil, err
	}
	for _, pattern := range suspects {
		traps = append(traps, frontier.Trap{Pattern: pattern})
	}
	list := &database.List[Trap]{Items: []Trap{}}
	skip := slices.Concat(j.Exclude, j.NotTrap)
	for _, trap := range traps {
		if len(list.Items) == maxListed {
			break
		}
		if expression := frontier.RegexpOf(trap.Pattern); !slices.Contains(skip, expression) {
			list.Items = append(list.Items, Trap{trap, expression})
			skip = append(skip, expression)
		}
	}
	return list, nil
}
