package automode

import (
	"hash/maphash"
	"slices"
	"strings"
)

const (
	maxHooks     = 5000
	maxAdditions = 5000
	maxSuspects  = 40

	// scriptsHook is the hook that all of a group's pages have.
	scriptsHook = "scripts"

	// A hook is proven by this many samples in a row that may have agreed by chance.
	proofByChance = 10

	checksAfterOddPage = 4
	// One odd page disproves nothing. Two do, unless more than this many samples for each have agreed.
	agreedPerOddPage = 25
)

// checkGaps are the classic pages between one spot check and the next. The last gap repeats.
var checkGaps = []int{24, 96, 256}

var additionSeed = maphash.MakeSeed()

// A group is what the samples have shown of the pages with one set of scripts.
// A sample agrees if the browser added nothing to it that it had not added to an earlier one.
type group struct {
	interests interests
	bundles   bundles
	hooks     map[string]*hookRecord
	added     map[uint64]bool // hashes of what the browser has added to samples, and the archive so has
	suspects  [][]string      // the unproven hooks of the latest samples that did not agree
	agreed    int
	oddPages  int  // spot checks that did not agree
	dynamic   bool // its markup does not show which pages need the browser

	classic, checks, extraChecks int           // pages since the last spot check, such checks, and those due at once
	sampled                      chan struct{} // closed, and replaced, when a sample comes back
}

type hookRecord struct {
	agreed   int // samples that had it while it was unproven
	byChance int // the latest of those in a row that resembled suspects, which are not counted as agreed
	blamed   int // samples that did not agree
	sampling int // samples that are out to prove it

	isOnClassic bool // a page with it has gone classic
}

func newGroup() *group {
	return &group{
		interests: newInterests(), bundles: bundles{awaitingRepeat: map[string]bool{}},
		hooks: map[string]*hookRecord{}, added: map[uint64]bool{}, sampled: make(chan struct{}),
	}
}

// lacking returns how many more samples with a hook must agree before it counts as harmless.
func (g *group) lacking(hook string) int {
	needed, record := 1, g.hooks[hook]
	if hook == scriptsHook || record != nil && record.blamed > 0 {
		needed = 2
	}
	if record == nil {
		return needed
	}
	return min(needed-record.agreed, proofByChance-record.byChance)
}

func (g *group) unproven(hooks []string) []string {
	return slices.DeleteFunc(slices.Clone(hooks), func(hook string) bool { return g.lacking(hook) <= 0 })
}

// record returns the hook's. When there are too many, a new one is not kept, and so its hook stays unproven.
func (g *group) record(hook string) *hookRecord {
	record := g.hooks[hook]
	if record == nil {
		record = new(hookRecord)
		if len(g.hooks) < maxHooks {
			g.hooks[hook] = record
		}
	}
	return record
}

func (g *group) countSampling(hooks []string, change int) {
	for _, hook := range hooks {
		g.record(hook).sampling += change
	}
}

// awaitsProofOf reports whether the samples that are out are likely to decide on a page with these unproven hooks.
func (g *group) awaitsProofOf(unproven []string) bool {
	isAwaited := func(hook string) bool {
		record := g.hooks[hook]
		return record != nil && record.blamed < 2 && record.sampling >= g.lacking(hook)
	}
	if g.dynamic || len(unproven) == 0 {
		return false
	}
	// The first samples may show that the page's other hooks are common.
	return unproven[0] == scriptsHook && isAwaited(scriptsHook) || !slices.ContainsFunc(unproven, func(h string) bool { return !isAwaited(h) })
}

func (g *group) reasonToSample(unproven []string) string {
	blamed := slices.IndexFunc(unproven, func(hook string) bool { return g.record(hook).blamed > 1 })
	switch {
	case blamed >= 0:
		return "pages with its " + unproven[blamed] + " have needed the browser"
	case unproven[0] == scriptsHook:
		return "it is among the first with its scripts"
	}
	return "no page with its " + unproven[0] + " has done without the browser yet"
}

// isCheckDue counts a page whose hooks are all proven.
func (g *group) isCheckDue() bool {
	switch {
	case g.extraChecks > 0:
		g.extraChecks--
	case g.classic >= checkGaps[min(g.checks, len(checkGaps)-1)]:
		g.classic = 0
		g.checks++
	default:
		g.classic++
		return false
	}
	return true
}

// weigh takes in a sample, and reports whether it agrees.
func (g *group) weigh(hooks []string, found Findings) bool {
	unproven := g.unproven(hooks)
	anyNew, anyContent := g.addAdditions(found.Additions)
	switch {
	case anyContent && len(unproven) == 0:
		g.blame(g.revokeUnused(hooks))
	case anyContent, anyNew && len(unproven) == 0:
		g.blame(unproven)
	case anyNew: // code comes with a kind of page, and the next of that kind will show it
		if g.bundles.explainNewCode(unproven) && found.Whole {
			g.credit(unproven)
		}
	case found.Whole:
		g.agreed++
		g.bundles.noteAgreed(unproven)
		g.credit(unproven)
		return true
	}
	return false
}

// credit takes in the unproven hooks of a sample that agreed.
func (g *group) credit(unproven []string) {
	byChance := g.resemblesSuspects(unproven)
	for _, hook := range unproven {
		if record := g.record(hook); byChance && record.blamed > 1 {
			record.byChance++
		} else {
			record.agreed++
		}
	}
}

// revokeUnused takes back the proof of the hooks that no classic page has had, and returns them.
// A sample with such a hook may differ by it, and so says nothing against the classic pages.
func (g *group) revokeUnused(hooks []string) (revoked []string) {
	for _, hook := range hooks {
		if record := g.record(hook); !record.isOnClassic {
			record.agreed = 0
			revoked = append(revoked, hook)
		}
	}
	return revoked
}

func (g *group) noteClassic(hooks []string) {
	for _, hook := range hooks {
		g.record(hook).isOnClassic = true
	}
}

// addAdditions reports whether any is new, and whether any such is more than code.
func (g *group) addAdditions(additions []string) (anyNew, anyContent bool) {
	for _, text := range additions {
		hash := maphash.String(additionSeed, text)
		anyNew = anyNew || !g.added[hash]
		anyContent = anyContent || !g.added[hash] && !strings.HasPrefix(text, codePrefix)
		if len(g.added) < maxAdditions {
			g.added[hash] = true
		}
	}
	return anyNew, anyContent
}

// blame takes in the unproven hooks of a sample that did not agree.
func (g *group) blame(unproven []string) {
	if len(unproven) == 0 {
		g.oddPages++
		g.extraChecks, g.checks = checksAfterOddPage, 0
		return
	}
	g.suspects = append(g.suspects[max(0, len(g.suspects)-maxSuspects+1):], unproven)
	for _, hook := range unproven {
		record := g.record(hook)
		record.blamed++
		record.byChance = 0
	}
}

// resemblesSuspects reports whether several samples that did not agree had no unproven hook but these.
// A sample like them may agree only by chance, as when its lightbox shows the picture of another page.
func (g *group) resemblesSuspects(unproven []string) bool {
	alike := 0
	for _, suspect := range g.suspects {
		theirs := g.unproven(suspect)
		if len(theirs) > 0 && !slices.ContainsFunc(theirs, func(hook string) bool { return !slices.Contains(unproven, hook) }) {
			alike++
		}
	}
	return alike > 1
}

func (g *group) hasManyOddPages() bool {
	return g.oddPages > 1 && g.oddPages*agreedPerOddPage >= g.agreed
}
