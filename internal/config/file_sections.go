package config

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/crawl/coordinator"
	"github.com/copal-archive/copal/internal/crawl/scope"
	"github.com/copal-archive/copal/internal/format/seeds"
	"github.com/copal-archive/copal/internal/format/yamlfile"
)

// A section is a map within a job file. It keeps its first error.
type section struct {
	fields map[string]yamlfile.Node
	err    error
}

func readSection(node yamlfile.Node, keys ...string) *section {
	fields, err := node.Fields(keys...)
	return &section{fields, err}
}

func (s *section) each(key string, use func(text string) error) {
	if s.err != nil {
		return
	}
	s.err = each(s.fields, key, func(node yamlfile.Node) error {
		text, err := node.Text()
		if err != nil {
			return err
		}
		if err := use(text); err != nil {
			return node.Errorf("%s: %w", key, err)
		}
		return nil
	})
}

func (s *section) texts(key string) (texts []string) {
	s.each(key, func(text string) error { texts = append(texts, text); return nil })
	return texts
}

// one reads a key that takes no list.
func (s *section) one(key string, use func(text string) error) {
	if node, ok := s.fields[key]; ok {
		_, err := node.Text()
		s.err = cmp.Or(s.err, err)
	}
	s.each(key, use)
}

func (s *section) text(key string) (text string) {
	s.one(key, func(value string) error { text = value; return nil })
	return text
}

func (s *section) count(key string) (n *int) {
	s.one(key, func(text string) error {
		if value, err := strconv.ParseUint(text, 10, 31); err == nil {
			n = new(int(value))
			return nil
		}
		return fmt.Errorf("%.60q is no whole number of 0 or more", text)
	})
	return n
}

func (s *section) patterns(key string) (all []*regexp.Regexp) {
	s.each(key, func(text string) error {
		var pattern Pattern
		err := pattern.UnmarshalText([]byte(text))
		all = append(all, pattern.Regexp)
		return err
	})
	return all
}

func (s *section) address(node yamlfile.Node) (a Address) {
	s.one("url", func(text string) error { return a.UnmarshalText([]byte(text)) })
	if s.err == nil && a.URL == nil {
		s.err = node.Errorf("a url is missing here")
	}
	return a
}

func (r *reader) addSeed(node yamlfile.Node) error {
	s := &section{fields: map[string]yamlfile.Node{"url": node}}
	if node.IsMap() {
		s = readSection(node, "url", "scope", "depth", "extra-hops", "include", "exclude")
	}
	seed := scope.Seed{URL: s.address(node).URL}
	s.one("scope", func(text string) (err error) {
		seed.Kind, err = scope.ParseKind(strings.ToLower(text))
		return err
	})
	overrides := scope.Overrides{
		Depth: s.count("depth"), ExtraHops: s.count("extra-hops"), Include: s.patterns("include"), Exclude: s.patterns("exclude"),
	}
	if overrides.Depth != nil || overrides.ExtraHops != nil || len(overrides.Include)+len(overrides.Exclude) > 0 {
		seed.Overrides = &overrides
	}
	if limit := r.crawl.Depth; overrides.Depth != nil && limit != nil && *overrides.Depth > *limit {
		return node.Errorf("a seed cannot go deeper than the crawl's depth of %d: raise that, and give the other seeds depths of their own",
			*limit)
	}
	r.crawl.Listed = append(r.crawl.Listed, seed)
	return s.err
}

func (r *reader) addForm(node yamlfile.Node) error {
	s := readSection(node, "url", "form", "field", "terms", "terms-file")
	search := coordinator.Search{Page: s.address(node).URL, Form: s.text("form"), Field: s.text("field"), Terms: s.texts("terms")}
	s.each("terms-file", func(path string) error {
		if r.dir == "" {
			return errors.New("the server reads no file of yours: list them under terms")
		}
		file, err := os.Open(r.path(path))
		if err != nil {
			return err
		}
		defer file.Close()
		terms, err := seeds.Terms(file)
		search.Terms = append(search.Terms, terms...)
		return err
	})
	r.crawl.Forms = append(r.crawl.Forms, search)
	if s.err == nil && len(search.Terms) == 0 {
		return node.Errorf("this form has nothing to search for: give it terms, or a terms-file")
	}
	return s.err
}

func (r *reader) addMetadata(node yamlfile.Node) error {
	keys := slices.Clone(archive.DescriptiveFields)
	keys[slices.Index(keys, "isPartOf")] = "is-part-of"
	s := readSection(node, keys...)
	if r.crawl.Metadata == nil {
		r.crawl.Metadata = map[string]string{}
	}
	for i, key := range keys {
		if values := s.texts(key); len(values) > 0 {
			r.crawl.Metadata[archive.DescriptiveFields[i]] = strings.Join(values, "; ")
		}
	}
	return s.err
}
