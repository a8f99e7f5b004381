package sitefacts

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

// visit has page n try controls, and adds what it learns to the set.
func visit(set *Set, n int, title string, trials ...Trial) (added, removed []string) {
	facts, _ := ReadControls(set.List()).Learn(Page{fmt.Sprint("/", n), title}, trials, time.UnixMilli(int64(n)))
	return set.Add(facts)
}

func wantShared(t *testing.T, set *Set, want ...string) {
	t.Helper()
	if got := slices.Sorted(maps.Keys(ReadControls(set.List()).Shared())); !slices.Equal(got, want) {
		t.Errorf("shared: %q, want %q", got, want)
	}
}

func TestThreeViewsOfOneArticleDoNotShareItsFiles(t *testing.T) {
	var set Set
	for _, n := range []int{1, 1, 1, 2} {
		visit(&set, n, "Amber", Trial{"comments", "x"}, Trial{"menu", NoEffect})
	}
	wantShared(t, &set)
	visit(&set, 3, "Amber", Trial{"comments", "x"}, Trial{"menu", NoEffect})
	wantShared(t, &set, "menu")
}

func TestControlsTakeNoRoomFromOtherFacts(t *testing.T) {
	var set Set
	stored := map[string]bool{}
	for n := range 120 {
		trials := []Trial{{"menu", NoEffect}}
		for i := range 100 {
			trials = append(trials, Trial{fmt.Sprintf("k%d.%d", n/4, i), NoEffect})
		}
		added, removed := visit(&set, n, "", trials...)
		for _, fact := range added {
			stored[fact] = true
		}
		for _, fact := range removed {
			delete(stored, fact)
		}
	}
	if !slices.Equal(slices.Sorted(maps.Keys(stored)), set.List()) {
		t.Error("a copy that followed the changes differs")
	}
	if size := len(strings.Join(set.List(), "")); size > 100<<10 {
		t.Errorf("the facts take %d bytes", size)
	}
	if added, _ := set.Add([]string{"changes /vote"}); len(added) != 1 {
		t.Error("there is no room for another kind of fact")
	}
	if ReadControls(set.List()).Shared()["menu"] != NoEffect {
		t.Error("the menu was forgotten with the trials that showed it to be shared")
	}
	visit(&set, 500, "", Trial{"menu", "x"})
	if _, shared := ReadControls(set.List()).Shared()["menu"]; shared {
		t.Error("a full set did not take a revocation")
	}
}

func TestAControlIsSharedOnlyIfAllPagesAgree(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var set Set
		versions := [][]string{nil}
		effects := rapid.SliceOf(rapid.SampledFrom([]string{NoEffect, NoEffect, NoEffect, "x"})).Draw(t, "effects")
		for n, effect := range effects {
			known := rapid.SampledFrom(versions).Draw(t, "known") // a page may have begun long ago
			facts, _ := ReadControls(known).Learn(Page{fmt.Sprint(n), fmt.Sprint(n)}, []Trial{{"key", effect}}, time.UnixMilli(int64(n)))
			set.Add(facts)
			versions = append(versions, set.List())
		}
		_, shared := ReadControls(set.List()).Shared()["key"]
		if want := len(effects) >= pagesToAgree && len(slices.Compact(effects)) == 1; shared != want {
			t.Errorf("shared is %t, by the facts %q", shared, set.List())
		}
	})
}
