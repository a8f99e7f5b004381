package behaviors

import (
	"context"
	"slices"

	"github.com/copal-archive/copal/browser"
)

// skipShared is the verb under which a page's record counts the controls that were left to other pages.
const skipShared = "remember"

// A Memory knows what controls did on the site's other pages, and is told what they do on this one.
// A key stands for a control's markup and its place in the page, and is the same on every page that has it.
type Memory interface {
	// Shared returns the keys of the controls to skip, and for each whether it loads anything.
	Shared() map[string]bool
	// Attribute says that these controls were used, and caused the requests since the last call.
	// Found is the links and media that they showed.
	Attribute(keys, found []string)
	// Standing returns the page's.
	Standing() Standing
	// Novelty compares the requests since the last Attribute with those of other pages.
	Novelty() Novelty
}

// A Novelty says how new to the crawl an action's requests are.
type Novelty struct {
	Novel    bool `json:"novel"`    // one brought what no other page had
	Known    bool `json:"known"`    // none did, and an action on another page asked for the same data
	Repeated bool `json:"repeated"` // none did, none is for a picture, and an action on another page made just these
}

// A Standing says how long a page's controls are tried while they load nothing.
type Standing string

// The standings, from the most patient.
const (
	SeedPage  Standing = "seed"
	LaterPage Standing = "later" // a crawl has found it
	MinorPage Standing = "minor" // and its site, which has others indexed, does not want it to be

	VariantPage Standing = "variant" // and it shows no text or picture that other pages have not
)

// IsMinor reports whether the page's site does not want it indexed. Its controls are not followed to their end.
func (s Standing) IsMinor() bool { return s == MinorPage || s == VariantPage }

// attribution is what is still to be told to a Memory.
type attribution struct {
	memory Memory
	keys   []string // of the control that was used last, and of those that revealed it
	found  []string
}

// Remember has Explore skip the controls that the site's pages share, and tell memory what the others do.
func (s *Session) Remember(memory Memory) { s.attribution.memory = memory }

// sendShared tells a document, once, which controls to skip.
func (s *Session) sendShared(ctx context.Context, frame *browser.Frame, p *progress) error {
	if s.attribution.memory == nil || p.hasShared {
		return nil
	}
	p.hasShared = true
	return frame.Call(ctx, nil, "setShared", s.attribution.memory.Shared(), s.attribution.memory.Standing())
}

// note takes in a link or some markup that the last control brought.
func (a *attribution) note(found string) {
	if len(a.keys) > 0 {
		a.found = append(a.found, found)
	}
}

// turnTo gives all that has happened to the last control, and what follows to these.
func (a *attribution) turnTo(keys []string) {
	if a.memory == nil {
		return
	}
	a.memory.Attribute(a.keys, a.found)
	a.keys, a.found = keys, nil
}

// afterProbes gives what follows to the probe that the page reacted to or, with none, to all that were made.
func (a *attribution) afterProbes(probes []plannedAction, refused []bool, reacted int) {
	if a.memory == nil {
		return
	}
	var quiet []string
	for i, probe := range probes {
		if i == reacted {
			a.keys = probe.Keys
			a.turnTo(quiet)
			a.turnTo(probe.Keys)
			return
		}
		if !refused[i] {
			quiet = append(quiet, probe.Keys...)
		}
	}
	slices.Sort(quiet)
	a.keys = slices.Compact(quiet)
}
