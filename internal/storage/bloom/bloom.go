// Package bloom is a Bloom filter of 64-bit hashes.
package bloom

// A Filter is a set that may claim to have what was never added, but never lacks what was.
// Each hash sets six bits of one word, so a lookup costs one cache miss. It is not safe for concurrent use.
type Filter struct {
	words []uint64
}

// New returns an empty filter of so many 64-bit words, which must be a power of two, at most 1<<28.
// With four hashes to a word, fewer than 1 in 100 lookups are false hits.
func New(words int) *Filter { return &Filter{make([]uint64, words)} }

// locate takes the word from the low 28 bits of hash, and the bits from the rest.
func (f *Filter) locate(hash uint64) (word *uint64, bits uint64) {
	for shift := 28; shift < 64; shift += 6 {
		bits |= 1 << (hash >> shift & 63)
	}
	return &f.words[hash&uint64(len(f.words)-1)], bits
}

// Add adds a well-mixed hash, and reports whether it was new.
func (f *Filter) Add(hash uint64) (isNew bool) {
	word, bits := f.locate(hash)
	isNew = *word&bits != bits
	*word |= bits
	return isNew
}

// Has reports whether hash may have been added.
func (f *Filter) Has(hash uint64) bool {
	word, bits := f.locate(hash)
	return *word&bits == bits
}
