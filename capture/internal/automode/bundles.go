package automode

import (
	"slices"
	"strings"
)

// Some software loads one bundle of code for each kind of page, which a setting in the page chooses. A sample with new code
// needs a second one with the same setting, to show that the code was not its own. Once this many have shown that, none is needed.
const trustedRepeats = 3

// bundles is what a group's samples have shown of the code that settings choose.
type bundles struct {
	awaitingRepeat map[string]bool // the input hooks of samples that brought new code
	repeats        int             // second samples in a row that brought none
}

// explainNewCode takes in a sample that brought new code and nothing else. It reports whether a new setting accounts for that.
func (b *bundles) explainNewCode(unproven []string) bool {
	isFirst := false
	for _, hook := range unproven {
		if strings.HasPrefix(hook, inputPrefix) && !b.awaitingRepeat[hook] && len(b.awaitingRepeat) < maxHooks {
			b.awaitingRepeat[hook] = true
			isFirst = true
		}
	}
	if !isFirst {
		b.repeats = 0
	}
	return b.repeats >= trustedRepeats
}

// noteAgreed takes in a sample that brought nothing new.
func (b *bundles) noteAgreed(unproven []string) {
	if slices.ContainsFunc(unproven, func(hook string) bool { return b.awaitingRepeat[hook] }) {
		b.repeats++
	}
}
