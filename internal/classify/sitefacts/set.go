// Package sitefacts holds what the pages of a site have shown, as a bounded set of strings, and says which controls they share.
package sitefacts

import (
	"slices"
	"strings"
)

// Every task carries its site's facts, so each kind has a limit. No kind takes the room of another.
const (
	maxGeneral   = 1000
	maxVerdicts  = 1500
	maxTrialSize = 32 << 10 // bytes, of all pages' trials; the oldest give way
)

// A Set is the facts of one site. The zero value is empty. It is for one goroutine at a time.
type Set struct {
	sorted                       []string // never changed once List has returned it
	general, verdicts, trialSize int
}

// List returns the facts in order. The caller must not change them.
func (s *Set) List() []string { return slices.Clip(s.sorted) }

// Add takes in facts, and returns what a stored copy must gain and then lose.
func (s *Set) Add(facts []string) (added, removed []string) {
	for _, fact := range facts {
		if s.has(fact) {
			continue
		}
		outdated, admitted := s.admit(fact)
		if !admitted {
			continue
		}
		if len(added) == 0 {
			s.sorted = slices.Clone(s.sorted)
		}
		place, _ := slices.BinarySearch(s.sorted, fact)
		s.sorted = slices.Insert(s.sorted, place, fact)
		s.count(fact, 1)
		added = append(added, fact)
		if outdated != "" {
			removed = append(removed, s.remove(outdated))
		}
		for s.trialSize > maxTrialSize {
			removed = append(removed, s.remove(s.first(trialsFact)))
		}
	}
	return added, removed
}

// admit reports whether there is room for a fact, and returns the one that it replaces.
func (s *Set) admit(fact string) (outdated string, admitted bool) {
	if key, ok := strings.CutPrefix(fact, ownFact); ok {
		outdated = s.first(sharedFact + key + " ")
		return outdated, outdated != "" || s.verdicts < maxVerdicts
	}
	if rest, ok := strings.CutPrefix(fact, sharedFact); ok {
		key, _, _ := strings.Cut(rest, " ")
		return "", s.verdicts < maxVerdicts && !s.has(ownFact+key) && s.first(sharedFact+key+" ") == ""
	}
	return "", strings.HasPrefix(fact, trialsFact) || s.general < maxGeneral
}

func (s *Set) count(fact string, change int) {
	switch {
	case strings.HasPrefix(fact, trialsFact):
		s.trialSize += change * len(fact)
	case strings.HasPrefix(fact, ownFact), strings.HasPrefix(fact, sharedFact):
		s.verdicts += change
	default:
		s.general += change
	}
}

func (s *Set) has(fact string) bool {
	_, found := slices.BinarySearch(s.sorted, fact)
	return found
}

// first returns the first fact with a prefix, or "".
func (s *Set) first(prefix string) string {
	place, _ := slices.BinarySearch(s.sorted, prefix)
	if place < len(s.sorted) && strings.HasPrefix(s.sorted[place], prefix) {
		return s.sorted[place]
	}
	return ""
}

func (s *Set) remove(fact string) string {
	place, _ := slices.BinarySearch(s.sorted, fact)
	s.sorted = slices.Delete(s.sorted, place, place+1)
	s.count(fact, -1)
	return fact
}
