package search

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestDifferencesAccountForEveryWord(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		text := func() (lines []string) {
			for range random.IntN(4) {
				lines = append(lines, strings.Join(strings.Split("aabbcdef", "")[random.IntN(4):4+random.IntN(4)], " "))
			}
			return lines
		}
		earlier, later := text(), text()
		passages := differences(earlier, later)
		for without, lines := range map[string][]string{"added": earlier, "removed": later} {
			var words []string
			for _, p := range passages {
				if p.Change != without {
					words = append(words, strings.Fields(p.Text)...)
				}
			}
			isShortened := len(passages) == 0 || slices.Contains(passages, Passage{Change: "omitted"})
			if !isShortened && !slices.Equal(words, strings.Fields(strings.Join(lines, " "))) {
				t.Fatalf("seed %d: from %q to %q: %+v", seed, earlier, later, passages)
			}
		}
	}
	long := strings.Repeat("amber ", 100)
	got := differences([]string{long + "jet", long}, []string{long + "copal", long})
	if len(got) != 6 || got[0].Change != "omitted" || got[3] != (Passage{"added", "copal"}) || got[5].Change != "omitted" {
		t.Errorf("a long text gives %+v", got)
	}
}
