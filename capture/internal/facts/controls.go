package facts

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/copal-archive/copal/behaviors"
	"github.com/copal-archive/copal/internal/classify/sitefacts"
	"github.com/copal-archive/copal/internal/net/recorder"
)

// A Describer returns what an exchange adds to the effect of the control that caused it, if anything.
// It is not sure of one that went wrong in a way that every page must report for itself.
type Describer func(*recorder.Exchange) (effect string, sure bool)

// Controls follows what the controls of one page bring, and compares it with other pages. It implements behaviors.Memory.
type Controls struct {
	known     *sitefacts.Controls
	cache     *Cache
	standing  behaviors.Standing
	spotCheck bool
	recording *recorder.Recording
	counted   int // exchanges
	keys      []string
	effects   map[string]*effects // by key
}

type effects struct {
	exchanges []*recorder.Exchange
	found     []string
}

// NewControls begins a page's exploring, with its site's facts. In a spot check, no control is skipped.
func (c *Cache) NewControls(siteFacts []string, recording *recorder.Recording, standing behaviors.Standing, spotCheck bool) *Controls {
	return &Controls{
		known: sitefacts.ReadControls(siteFacts), cache: c, standing: standing, spotCheck: spotCheck,
		recording: recording, effects: map[string]*effects{},
	}
}

// Standing implements behaviors.Memory.
func (c *Controls) Standing() behaviors.Standing { return c.standing }

// Shared implements behaviors.Memory.
func (c *Controls) Shared() map[string]bool {
	loads := map[string]bool{}
	if c.spotCheck {
		return loads
	}
	for key, effect := range c.known.Shared() {
		loads[key] = effect != sitefacts.NoEffect
	}
	return loads
}

// Attribute implements behaviors.Memory.
func (c *Controls) Attribute(keys, found []string) {
	exchanges := c.recording.Exchanges(c.counted)
	c.counted += len(exchanges)
	for _, key := range keys {
		e := c.effects[key]
		if e == nil {
			e = new(effects)
			c.keys, c.effects[key] = append(c.keys, key), e
		}
		e.exchanges = append(e.exchanges, exchanges...)
		for _, text := range found {
			e.found = append(e.found, sitefacts.Hash(text))
		}
	}
}

// Learn returns the facts that the page adds, and how many shared controls it has proved not to be.
// If exploring did not finish, a control that brought nothing may only not have had the time.
func (c *Controls) Learn(page sitefacts.Page, describe Describer, finished bool) (facts []string, revoked int) {
	var trials []sitefacts.Trial
	for _, key := range c.keys {
		effect := c.effects[key].hash(page, describe)
		if finished || effect != sitefacts.NoEffect {
			trials = append(trials, sitefacts.Trial{Key: key, Effect: effect})
		}
	}
	facts, keys := c.known.Learn(page, trials, time.Now())
	return facts, len(keys)
}

func (e *effects) hash(page sitefacts.Page, describe Describer) string {
	parts := map[string]bool{}
	for _, text := range e.found {
		parts[text] = true
	}
	for _, x := range e.exchanges {
		effect, sure := describe(x)
		if !sure {
			effect = "on " + page.URL // which no other page agrees with
		}
		if effect != "" {
			parts[effect] = true
		}
	}
	if len(parts) == 0 {
		return sitefacts.NoEffect
	}
	return sitefacts.Hash(strings.Join(slices.Sorted(maps.Keys(parts)), "\n"))
}
