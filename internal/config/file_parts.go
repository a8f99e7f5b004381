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

// A part is a map within a job file. It keeps its first mistake.
type part struct {
	fields map[string]yamlfile.Node
	err    error
}

func readPart(node yamlfile.Node, keys ...string) *part {
	fields, err := node.Fields(keys...)
	return &part{fields, err}
}

func (p *part) each(key string, use func(text string) error) {
	p.err = cmp.Or(p.err, each(p.fields, key, func(node yamlfile.Node) error {
		text, err := node.Text()
		if err != nil {
			return err
		} else if err := use(text); err != nil {
			return node.Errorf("%s: %w", key, err)
		}
		return nil
	}))
}

func (p *part) texts(key string) (texts []string) {
	p.each(key, func(text string) error { texts = append(texts, text); return nil })
	return texts
}

// one reads a key that takes no list.
func (p *part) one(key string, use func(text string) error) {
	if node, ok := p.fields[key]; ok {
		_, err := node.Text()
		p.err = cmp.Or(p.err, err)
	}
	p.each(key, use)
}

func (p *part) text(key string) (text string) {
	p.one(key, func(value string) error { text = value; return nil })
	return text
}

func (p *part) count(key string) (n *int) {
	p.one(key, func(text string) error {
		if value, err := strconv.ParseUint(text, 10, 31); err == nil {
			n = new(int(value))
			return nil
		}
		return fmt.Errorf("%.60q is no whole number of 0 or more", text)
	})
	return n
}

func (p *part) patterns(key string) (all []*regexp.Regexp) {
	p.each(key, func(text string) error {
		var pattern Pattern
		err := pattern.UnmarshalText([]byte(text))
		all = append(all, pattern.Regexp)
		return err
	})
	return all
}

func (p *part) address(node yamlfile.Node) (a Address) {
	if p.one("url", func(text string) error { return a.UnmarshalText([]byte(text)) }); p.err == nil && a.URL == nil {
		p.err = node.Errorf("a url is missing here")
	}
	return a
}

func (r *reader) addSeed(node yamlfile.Node) error {
	p := &part{fields: map[string]yamlfile.Node{"url": node}}
	if node.IsMap() {
		p = readPart(node, "url", "scope", "depth", "extra-hops", "include", "exclude")
	}
	seed := scope.Seed{URL: p.address(node).URL}
	p.one("scope", func(text string) (err error) {
		seed.Kind, err = scope.ParseKind(strings.ToLower(text))
		return err
	})
	own := scope.Own{Depth: p.count("depth"), ExtraHops: p.count("extra-hops"), Include: p.patterns("include"), Exclude: p.patterns("exclude")}
	if own.Depth != nil || own.ExtraHops != nil || len(own.Include)+len(own.Exclude) > 0 {
		seed.Own = &own
	}
	if limit := r.crawl.Depth; own.Depth != nil && limit != nil && *own.Depth > *limit {
		return node.Errorf("a seed cannot go deeper than the crawl's depth of %d: raise that, and give the other seeds depths of their own", *limit)
	}
	r.crawl.Listed = append(r.crawl.Listed, seed)
	return p.err
}

func (r *reader) addForm(node yamlfile.Node) error {
	p := readPart(node, "url", "form", "field", "terms", "terms-file")
	search := coordinator.Search{Page: p.address(node).URL, Form: p.text("form"), Field: p.text("field"), Terms: p.texts("terms")}
	p.each("terms-file", func(path string) error {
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
	if r.crawl.Forms = append(r.crawl.Forms, search); p.err == nil && len(search.Terms) == 0 {
		return node.Errorf("this form has nothing to search for: give it terms, or a terms-file")
	}
	return p.err
}

func (r *reader) addMetadata(node yamlfile.Node) error {
	keys := slices.Clone(archive.DescriptiveFields)
	keys[slices.Index(keys, "isPartOf")] = "is-part-of"
	p := readPart(node, keys...)
	if r.crawl.Metadata == nil {
		r.crawl.Metadata = map[string]string{}
	}
	for i, key := range keys {
		if values := p.texts(key); len(values) > 0 {
			r.crawl.Metadata[archive.DescriptiveFields[i]] = strings.Join(values, "; ")
		}
	}
	return p.err
}
