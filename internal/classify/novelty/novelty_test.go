package novelty

import "testing"

func TestOnlyNewContentCounts(t *testing.T) {
	var m Meter
	const seen = "Events on Monday 3 March 2025 at 10:00: none are planned for this day. Showing red chairs by price"
	m.Measure(seen, "http://a.test/?colour=red")
	for text, isNew := range map[string]bool{
		"Events on Friday 14 June 2031 at 23:59: none are planned for this day.":       false,
		"none are planned for this day. Showing blue chairs by price 9f86d081884c7d65": false,
		"A beetle was found in a lump of resin from the coast":                         true,
		"琥珀は樹脂の化石であり古くから装飾品に使われた":                                                      true,
	} {
		if fresh := m.Measure(text, "http://a.test/?colour=blue").New; fresh >= 5 != isNew {
			t.Errorf("%q has %d new runs", text, fresh)
		}
	}
}

func TestANewOrderOfOldLinesIsNoContentOfItsOwn(t *testing.T) {
	var m Meter
	m.Measure("amber from the coast\ncopal from the forest\nkauri gum\njet", "")
	if got := m.Measure("jet\ncopal from the forest\nkauri gum\namber from the coast", ""); got.New == 0 || got.Own != 0 {
		t.Errorf("a new order gives %+v", got)
	}
	if got := m.Measure("myrrh\npine resin\nthe beetle was caught while feeding", ""); got.Own != 6 || got.Passage != 4 {
		t.Errorf("new lines give %+v", got)
	}
}

func TestAPageRestatesOnlyOtherPages(t *testing.T) {
	var m Meter
	const text = "A beetle was found in a lump of resin from the coast"
	for range 2 {
		if m.Restates(text, "http://a.test/1") {
			t.Error("a new text restates")
		}
	}
	m.Measure(text, "http://a.test/1")
	if copied, again := m.Restates(text, "http://a.test/2"), m.Restates(text, "http://a.test/1"); !copied || again {
		t.Errorf("a copy restates: %t; the same page does: %t", copied, again)
	}
}
