// Package novelty measures how much of a page's text a crawl has not seen before.
package novelty

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/copal-archive/copal/internal/storage/bloom"
)

const (
	filterWords = 1 << 20 // of 64 bits: 8 MiB a generation
	capacity    = 4 << 20 // runs of words in a generation, at under 1 false hit in 100
	runLength   = 3
)

// A Meter remembers the runs of three words that it has been shown lately. Its zero value is ready, and safe for concurrent use.
type Meter struct {
	mu                sync.Mutex
	current, previous *bloom.Filter // two generations; each is nil until it is needed
	added             int           // to current
}

// A Count is of the runs of words in one text.
type Count struct {
	All int
	New int
	// Own leaves out the new runs that cross from one line to the next, which putting old lines in a new order makes.
	// A new line that is too short for a run counts as one.
	Own int
	// Passage is the most new runs in a row within one line: a paragraph has many, and a row of a table few.
	Passage int
}

// Measure counts the runs of words in text, and remembers them.
// Dates, times, ids and words from the URL are not counted, since a trap generates those without end.
func (m *Meter) Measure(text, url string) (count Count) {
	inURL := map[uint64]bool{}
	eachWord(url, func(word string) { inURL[hash(word)] = true })
	var recent [runLength]uint64
	within := make([]uint64, 0, len(text)/6)
	var across, shortLines []uint64
	var lineEnds []int // in within
	inLine := 0
	addWord := func(word string) {
		id := hash(word)
		if inURL[id] || calendarWords[id] || isDateOrID(word) {
			return
		}
		copy(recent[:], recent[1:])
		recent[runLength-1] = id
		run := mix(recent[0] + mix(recent[1]+mix(recent[2])))
		inLine++
		if inLine < runLength {
			across = append(across, run)
		} else {
			within = append(within, run)
		}
	}
	for line := range strings.Lines(text) {
		inLine = 0
		eachWord(line, addWord)
		switch inLine {
		case 1:
			shortLines = append(shortLines, mix(recent[2]))
		case 2:
			shortLines = append(shortLines, mix(recent[1]+mix(recent[2])))
		default:
			lineEnds = append(lineEnds, len(within))
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	start := 0
	for _, end := range lineEnds {
		fresh, passage := m.addAll(within[start:end])
		count.Own += fresh
		count.Passage = max(count.Passage, passage)
		start = end
	}
	newAcross, _ := m.addAll(across)
	newLines, _ := m.addAll(shortLines)
	count.All, count.New = len(within)+len(across), count.Own+newAcross
	count.Own += newLines
	return count
}

// addAll returns how many of the runs are new, and the most in a row. In a loop of their own, their cache misses overlap.
func (m *Meter) addAll(runs []uint64) (fresh, passage int) {
	inRow := 0
	for _, run := range runs {
		if !m.add(run) {
			inRow = 0
			continue
		}
		fresh++
		inRow++
		passage = max(passage, inRow)
	}
	return fresh, passage
}

func (m *Meter) add(run uint64) (isNew bool) {
	if m.current == nil {
		m.current = bloom.New(filterWords)
	} else if m.added == capacity {
		m.previous, m.current = m.current, bloom.New(filterWords)
		m.added = 0
	}
	if !m.current.Add(run) {
		return false
	}
	m.added++
	return m.previous == nil || !m.previous.Has(run)
}

// eachWord takes each character of a script that has no spaces for a word.
func eachWord(text string, use func(string)) {
	const unspaced = 0x0E00 // Thai, and all that follows
	start := -1
	for i, r := range text {
		inWord := r < unspaced && (unicode.IsLetter(r) || unicode.IsDigit(r))
		joinsDigits := (r == ':' || r == '.') && start >= 0 && i+1 < len(text) && isDigit(text[i-1]) && isDigit(text[i+1])
		if inWord || joinsDigits {
			if start < 0 {
				start = i
			}
			continue
		}
		if start >= 0 {
			use(text[start:i])
		}
		start = -1
		if r >= unspaced && unicode.IsLetter(r) {
			use(text[i : i+utf8.RuneLen(r)])
		}
	}
	if start >= 0 {
		use(text[start:])
	}
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

// isDateOrID reports whether word is a year, a day of the month, a time, a fraction or an id.
func isDateOrID(word string) bool {
	if !isDigit(word[0]) {
		return len(word) >= 16 && strings.ContainsAny(word, "0123456789")
	}
	isYear := len(word) == 4 && word >= "1800" && word < "2200"
	return isYear || len(word) >= 10 || len(word) == 1 || len(word) == 2 && word <= "31" || strings.ContainsAny(word, ":.")
}

var calendarWords = func() map[uint64]bool {
	ids := map[uint64]bool{}
	for word := range strings.FieldsSeq(`january february march april may june july august september october november december
		jan feb mar apr jun jul aug sep oct nov dec monday tuesday wednesday thursday friday saturday sunday mon tue wed thu fri sat sun`) {
		ids[hash(word)] = true
	}
	return ids
}()

// hash is FNV-1a, ignoring the case of ASCII letters.
func hash(word string) uint64 {
	sum := uint64(14695981039346656037)
	for i := range len(word) {
		sum = (sum ^ uint64(word[i]|0x20)) * 1099511628211
	}
	return sum
}

func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
