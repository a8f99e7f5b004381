package bloom

import (
	"math/rand/v2"
	"testing"
)

func TestFilterHasAllThatWasAddedAndLittleElse(t *testing.T) {
	const words, count = 1 << 12, 4 << 12
	f, random := New(words), rand.NewPCG(1, 2)
	added := make([]uint64, count)
	for i := range added {
		added[i] = random.Uint64()
		f.Add(added[i])
	}
	falseHits := 0
	for _, hash := range added {
		if !f.Has(hash) || f.Add(hash) {
			t.Fatalf("%x was lost", hash)
		}
		if f.Has(random.Uint64()) {
			falseHits++
		}
	}
	if falseHits > count/100 {
		t.Errorf("%d false hits in %d", falseHits, count)
	}
}
