// Package notice tells when all that a page says is that its reader must wait, is refused, or has met an error.
// A phrase alone is never enough: it must make up its sentence, and such sentences must make up the page.
package notice

import (
	"slices"
	"strings"
)

// A Topic is what a notice is about.
type Topic string

// The topics. Where a notice has several, the first of these is its topic.
const (
	Check       Topic = "check" // of the browser, or that the visitor is human
	Refusal     Topic = "refusal"
	Database    Topic = "database"
	Maintenance Topic = "maintenance"
	NotFound    Topic = "not-found"
	Error       Topic = "error"
	Wait        Topic = "wait"
)

var topics = []Topic{Check, Refusal, Database, Maintenance, NotFound, Error, Wait}

// These limits are in letters.
const (
	maxNotice = 700
	maxTitle  = 200
	// slack is what a sentence may have besides its phrases, and a notice besides such sentences: a name or a date.
	slack = 30
	// minStock is the least that a notice must say, if it says anything else. Two words may be the name of a film.
	minStock = 16
	// maxEllipsis is the longest line that is taken for a wait only because it trails off.
	maxEllipsis = 40
)

// Read returns the topic of a page with this title and message, or "" if the page is no mere notice.
// The title names the topic only if the message is an apology or advice.
func Read(title, message string) Topic {
	if !IsWithin(message, maxNotice) {
		return ""
	}
	if !IsWithin(title, maxTitle) {
		title = ""
	}
	said := readLines(message, sentences(Fold(title)))
	isTooLittle := said.stock == 0 || said.stock < minStock && said.other > 0 && said.topic() != Wait
	if isTooLittle || said.other > max(slack, said.stock) {
		return ""
	}
	if len(said.topics) > 0 || said.other <= slack {
		said.topics = append(said.topics, readLines(title, nil).topics...)
	}
	return said.topic()
}

// Mentioned returns the topic of any sentence of a title or a heading, or "".
func Mentioned(heading string) Topic {
	if !IsWithin(heading, maxTitle) {
		return ""
	}
	return readLines(heading, nil).topic()
}

// IsWait reports whether a message only asks its reader to wait. A few words that trail off do so in any language.
func IsWait(message string) bool {
	trailsOff := strings.HasSuffix(message, "...") || strings.HasSuffix(message, "…")
	return trailsOff && IsWithin(message, maxEllipsis) || Read("", message) == Wait
}

// A reading is what the sentences of a text have been found to be.
type reading struct {
	topics       []Topic
	stock, other int // the length of those that notices are made of, and of the rest
}

func (r reading) topic() Topic {
	for _, topic := range topics {
		if slices.Contains(r.topics, topic) {
			return topic
		}
	}
	return ""
}

// readLines does not count as other text the names that it is given, such as the site's.
func readLines(text string, names []string) (r reading) {
	known := loadPhrases()
	for line := range strings.Lines(text) {
		line = Fold(line)
		if topic := known.topicOfOutput(line); topic != "" {
			r.topics, r.stock = append(r.topics, topic), r.stock+Length(line, maxNotice)
			continue
		}
		for _, sentence := range sentences(line) {
			if found, isStock := known.topicsOf(sentence); isStock {
				r.topics, r.stock = append(r.topics, found...), r.stock+Length(sentence, maxNotice)
			} else if !IsWithin(sentence, slack) || !slices.Contains(names, sentence) {
				r.other += Length(sentence, maxNotice)
			}
		}
	}
	return r
}
