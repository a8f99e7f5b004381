package behaviors

import (
	"strconv"
	"strings"
	"time"

	"github.com/copal-archive/copal/internal/format/yamlfile"
)

// A step is one line of a curator's rule: see Step in custom.js.
type step struct {
	Place    string `json:"place"`
	Verb     string `json:"verb"`
	Selector string `json:"selector"`
	Text     string `json:"text"`
	Millis   int64  `json:"millis"`
	Times    int    `json:"times"`
	Steps    []step `json:"steps"`
}

func readRules(path string) (rules []custom, err error) {
	root, err := yamlfile.Read(path)
	if err != nil {
		return nil, err
	}
	for _, node := range root.List() {
		fields, err := node.Fields("url", "steps")
		if err != nil {
			return nil, err
		}
		rule := custom{Place: node.Place()}
		if url, ok := fields["url"]; ok {
			if rule.URL, err = url.Text(); err != nil {
				return nil, err
			}
			rule.Place = url.Place()
		}
		if rule.Steps, err = readSteps(node, fields); err != nil {
			return nil, err
		}
		rules = append(rules, rule)
	}
	return rules, nil
}

func readSteps(holder yamlfile.Node, fields map[string]yamlfile.Node) (steps []step, err error) {
	list, ok := fields["steps"]
	if !ok {
		return nil, holder.Errorf("`steps:` is missing")
	}
	for _, node := range list.List() {
		verbs, err := node.Fields("click", "hover", "type", "scroll", "wait", "repeat")
		if err != nil {
			return nil, err
		} else if len(verbs) != 1 {
			return nil, node.Errorf("a step does one thing: begin each with a dash")
		}
		for verb, value := range verbs {
			s := step{Place: node.Place(), Verb: verb}
			if err := s.read(value); err != nil {
				return nil, err
			}
			steps = append(steps, s)
		}
	}
	return steps, nil
}

func (s *step) read(value yamlfile.Node) (err error) {
	switch s.Verb {
	case "repeat":
		return s.readRepeat(value)
	case "type":
		return s.readType(value)
	}
	s.Selector, err = value.Text()
	if err != nil {
		return err
	}
	if s.Verb != "wait" || strings.IndexAny(s.Selector, "-0123456789") != 0 {
		return nil
	}
	span, err := time.ParseDuration(strings.ReplaceAll(strings.ToLower(s.Selector), " ", ""))
	if err != nil || span <= 0 {
		return value.Errorf("%q is no time: write it as 2s or 500ms", s.Selector)
	}
	s.Selector = ""
	s.Millis = span.Milliseconds()
	return nil
}

func (s *step) readType(value yamlfile.Node) error {
	fields, err := value.Fields("into", "text")
	if err != nil {
		return err
	} else if len(fields) != 2 {
		return value.Errorf("type needs both `into:` and `text:`")
	}
	if s.Selector, err = fields["into"].Text(); err != nil {
		return err
	}
	s.Text, err = fields["text"].Text()
	return err
}

func (s *step) readRepeat(value yamlfile.Node) error {
	fields, err := value.Fields("times", "steps")
	if err != nil {
		return err
	}
	if times, ok := fields["times"]; ok {
		text, _ := times.Text() // "" is no number either
		if s.Times, err = strconv.Atoi(text); err != nil || s.Times < 1 {
			return times.Errorf("times must be a whole number above zero")
		}
	}
	s.Steps, err = readSteps(value, fields)
	return err
}
