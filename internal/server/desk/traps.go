package desk

import (
	"cmp"
	"context"
	"slices"

	"github.com/copal-archive/copal/internal/crawl/frontier"
)

// A Trap is a family of URLs that has kept yielding nothing new.
type Trap struct {
	frontier.Trap
	Regexp string `json:"regexp" doc:"To add to the job's exclude, or to its not_trap."`
}

// Traps lists those that the curator has not ruled on: first the ones that were cut, and then the suspects.
func (d *Desk) Traps(ctx context.Context, in Ref) (*List[Trap], error) {
	const most = 50
	j, err := d.Job(ctx, in)
	if err != nil {
		return nil, err
	}
	cut, cutErr := frontier.Traps(ctx, d.dirOf(j.ID))
	suspects, err := frontier.Suspects(ctx, d.dirOf(j.ID))
	for _, pattern := range suspects {
		cut = append(cut, frontier.Trap{Pattern: pattern})
	}
	found, ruled := &List[Trap]{Items: []Trap{}}, slices.Concat(j.Exclude, j.NotTrap)
	for _, trap := range cut {
		if expression := frontier.RegexpOf(trap.Pattern); len(found.Items) < most && !slices.Contains(ruled, expression) {
			found.Items, ruled = append(found.Items, Trap{trap, expression}), append(ruled, expression)
		}
	}
	return found, cmp.Or(cutErr, err)
}
