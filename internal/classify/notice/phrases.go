package notice

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

//go:embed phrases.yaml
var phrasesYAML string

// A phraseSet is the content of phrases.yaml, which explains each field.
type phraseSet struct {
	Topics map[Topic]struct{ Parts, Whole, Output phraseList }
	Advice phraseList
}

// A phraseList is written as lines, each with one language's phrases between bars.
type phraseList []string

// UnmarshalYAML implements yaml.Unmarshaler.
func (l *phraseList) UnmarshalYAML(node *yaml.Node) error {
	var lines []string
	if err := node.Decode(&lines); err != nil {
		return err
	}
	*l = strings.Split(strings.Join(lines, " | "), " | ")
	return nil
}

var loadPhrases = sync.OnceValue(func() *phraseSet {
	var set phraseSet
	decoder := yaml.NewDecoder(strings.NewReader(phrasesYAML))
	decoder.KnownFields(true)
	if err := decoder.Decode(&set); err != nil {
		panic("notice: the embedded phrases.yaml is invalid: " + err.Error())
	}
	return &set
})

// topicOfOutput returns the topic of a line that a program has printed, or "".
func (s *phraseSet) topicOfOutput(line string) Topic {
	for _, topic := range topics {
		if slices.ContainsFunc(s.Topics[topic].Output, func(start string) bool { return strings.HasPrefix(line, start) }) {
			return topic
		}
	}
	return ""
}

// topicsOf returns those of a sentence, and whether it has little besides known phrases.
func (s *phraseSet) topicsOf(sentence string) (found []Topic, isStock bool) {
	rest := sentence
	for _, topic := range topics {
		phrases := s.Topics[topic]
		if slices.Contains(phrases.Whole, sentence) {
			return []Topic{topic}, true
		}
		if shorter := phrases.Parts.removeFrom(rest); shorter != rest {
			found, rest = append(found, topic), shorter
		}
	}
	rest = s.Advice.removeFrom(rest)
	return found, rest != sentence && IsWithin(rest, slack)
}

func (l phraseList) removeFrom(sentence string) string {
	for _, phrase := range l {
		if len(phrase) <= len(sentence) {
			sentence = strings.Replace(sentence, phrase, "", 1)
		}
	}
	return sentence
}
