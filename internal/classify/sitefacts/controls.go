package sitefacts

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The facts about controls. A key is a hash of a control's markup and place, and an effect a hash of all that using it brought.
const (
	trialsFact = "control-trials " // the time, the page, its title, and then KEY:EFFECT for each control that has no verdict yet
	sharedFact = "control-shared " // a key and an effect: it has that effect on every page
	ownFact    = "control-own "    // a key: its effect depends on the page. This overrules the others.
)

const (
	// NoEffect is that of a control that asked for nothing and showed no new link.
	NoEffect = "0"

	pagesToAgree   = 3
	spotCheckEvery = 16  // pages, on average
	maxPageTrials  = 300 // so that one huge page does not push out all others
)

// A Page is where controls were tried.
type Page struct{ URL, Title string }

// A Trial is the effect that a control had on one page.
type Trial struct{ Key, Effect string }

type pageTrial struct{ page, title, effect string }

// Controls is what a site's facts say of its controls.
type Controls struct {
	shared map[string]string // the effect, by key
	stated map[string]bool   // the keys that have a verdict among the facts
	trials map[string][]pageTrial
}

// ReadControls takes facts in any order, with repeats.
func ReadControls(facts []string) *Controls {
	c := &Controls{shared: map[string]string{}, stated: map[string]bool{}, trials: map[string][]pageTrial{}}
	var own []string
	for _, fact := range facts {
		switch fields := strings.Fields(fact); {
		case strings.HasPrefix(fact, ownFact) && len(fields) == 2:
			own = append(own, fields[1])
		case strings.HasPrefix(fact, sharedFact) && len(fields) == 3:
			c.shared[fields[1]], c.stated[fields[1]] = fields[2], true
		case strings.HasPrefix(fact, trialsFact) && len(fields) > 4:
			for _, trial := range fields[4:] {
				key, effect, _ := strings.Cut(trial, ":")
				c.trials[key] = append(c.trials[key], pageTrial{fields[2], fields[3], effect})
			}
		}
	}
	// Pages that ran at the same time could not see each other's trials, and have stated no verdict.
	for key, trials := range c.trials {
		effect, isShared := c.shared[key]
		switch {
		case !agree(trials), isShared && effect != trials[0].effect:
			delete(c.shared, key)
			c.stated[key] = false
		case areEnough(trials):
			c.shared[key] = trials[0].effect
		}
	}
	for _, key := range own {
		delete(c.shared, key)
		c.stated[key] = true
	}
	return c
}

// Shared returns the effect of each control that need not be tried again, by key.
func (c *Controls) Shared() map[string]string { return c.shared }

// IsSpotCheck reports whether the page with this path and query tries the shared controls all the same.
func IsSpotCheck(target string) bool { return crc32.ChecksumIEEE([]byte(target))%spotCheckEvery == 0 }

// Learn returns the facts that a page's trials add, and the keys of the shared controls that they prove not to be.
func (c *Controls) Learn(page Page, trials []Trial, now time.Time) (facts, revoked []string) {
	pageID, title := Hash(page.URL), Hash(page.Title)
	var undecided []string
	for _, trial := range trials {
		all := append(slices.Clip(c.trials[trial.Key]), pageTrial{pageID, title, trial.Effect})
		effect, isShared := c.shared[trial.Key]
		switch {
		case isShared && effect != trial.Effect:
			facts, revoked = append(facts, ownFact+trial.Key), append(revoked, trial.Key)
		case isShared, c.stated[trial.Key]:
		case !agree(all):
			facts = append(facts, ownFact+trial.Key)
		case len(undecided) < maxPageTrials:
			undecided = append(undecided, trial.Key+":"+trial.Effect)
		}
	}
	if len(undecided) > 0 {
		facts = append(facts, fmt.Sprintf("%s%011x %s %s %s", trialsFact, now.UnixMilli(), pageID, title, strings.Join(undecided, " ")))
	}
	return append(facts, c.newVerdicts()...), revoked
}

// newVerdicts states what follows from the earlier trials, since those give way to newer ones.
func (c *Controls) newVerdicts() (facts []string) {
	for key := range c.trials {
		stated, decided := c.stated[key]
		effect, isShared := c.shared[key]
		switch {
		case stated:
		case isShared:
			facts = append(facts, sharedFact+key+" "+effect)
		case decided:
			facts = append(facts, ownFact+key)
		}
	}
	slices.Sort(facts)
	return facts
}

func agree(trials []pageTrial) bool {
	return !slices.ContainsFunc(trials, func(t pageTrial) bool { return t.effect != trials[0].effect })
}

// areEnough wants pages with different titles for a control that loads something: three views of one article load the same comments.
func areEnough(trials []pageTrial) bool {
	pages, titles := map[string]bool{}, map[string]bool{}
	for _, t := range trials {
		pages[t.page], titles[t.title] = true, true
	}
	return len(pages) >= pagesToAgree && (trials[0].effect == NoEffect || len(titles) >= pagesToAgree)
}

// Hash returns a short name for a text.
func Hash(text string) string {
	return strconv.FormatUint(uint64(crc32.ChecksumIEEE([]byte(text))), 36)
}
