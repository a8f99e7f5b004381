package novelty

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const runLength = 3

// wordRuns are the hashes of a text's runs of words.
type wordRuns struct {
	within, across []uint64 // a line, and the end of one
	shortLines     []uint64 // of fewer words than a run
	lineEnds       []int    // in within
}

// runsOf leaves out dates, times, ids and words from the URL, since a trap generates those without end.
func runsOf(text, url string) wordRuns {
	inURL := map[uint64]bool{}
	eachWord(url, func(word string) { inURL[hash(word)] = true })
	runs := wordRuns{within: make([]uint64, 0, len(text)/6)}
	var recent [runLength]uint64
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
			runs.across = append(runs.across, run)
		} else {
			runs.within = append(runs.within, run)
		}
	}
	for line := range strings.Lines(text) {
		inLine = 0
		eachWord(line, addWord)
		switch inLine {
		case 1:
			runs.shortLines = append(runs.shortLines, mix(recent[2]))
		case 2:
			runs.shortLines = append(runs.shortLines, mix(recent[1]+mix(recent[2])))
		default:
			runs.lineEnds = append(runs.lineEnds, len(runs.within))
		}
	}
	return runs
}

func (r wordRuns) count(isNew func(run uint64) bool) (count Count) {
	start := 0
	for _, end := range r.lineEnds {
		fresh, passage := countNew(r.within[start:end], isNew)
		count.Own += fresh
		count.Passage = max(count.Passage, passage)
		start = end
	}
	newAcross, _ := countNew(r.across, isNew)
	newLines, _ := countNew(r.shortLines, isNew)
	count.All, count.New = len(r.within)+len(r.across), count.Own+newAcross
	count.Own += newLines
	return count
}

// countNew returns how many of the runs are new, and the most in a row. In a loop of their own, their cache misses overlap.
func countNew(runs []uint64, isNew func(run uint64) bool) (fresh, passage int) {
	inRow := 0
	for _, run := range runs {
		if !isNew(run) {
			inRow = 0
			continue
		}
		fresh++
		inRow++
		passage = max(passage, inRow)
	}
	return fresh, passage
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
