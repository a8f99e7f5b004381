package streams

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/html/charset"
)

const (
	maxElements   = 4 * maxFiles
	maxAttributes = 64
)

// An element is a node of an MPD, with namespaces dropped. A nil one is empty.
type element struct {
	attrs    []xml.Attr
	children map[string][]*element
	text     []byte
}

// parseMPD returns the root element, and whether the tree is complete.
func parseMPD(text []byte) (root *element, complete bool, err error) {
	d := xml.NewDecoder(bytes.NewReader(text))
	d.Strict = false // bare ampersands in URLs are common
	d.CharsetReader = func(label string, r io.Reader) (io.Reader, error) {
		if enc, name := charset.Lookup(label); enc != nil && !strings.HasPrefix(name, "utf-16") {
			return enc.NewDecoder().Reader(r), nil
		}
		return r, nil // UTF-16 was decoded by its byte order mark, or was a false claim
	}
	var open []*element
	for count := 0; count < maxElements; {
		token, err := d.Token()
		if err != nil && root == nil {
			return nil, false, ErrNoManifest
		} else if err != nil {
			return nil, false, fmt.Errorf("reading an MPD: %w", err)
		}
		switch t := token.(type) {
		case xml.StartElement:
			count++
			e := &element{attrs: slices.Clone(t.Attr[:min(len(t.Attr), maxAttributes)])}
			if root != nil {
				open[len(open)-1].adopt(t.Name.Local, e)
			} else if root = e; t.Name.Local != "MPD" {
				return nil, false, ErrNoManifest
			}
			open = append(open, e)
		case xml.EndElement:
			if open = open[:len(open)-1]; len(open) == 0 {
				return root, true, nil
			}
		case xml.CharData:
			if root != nil {
				e := open[len(open)-1]
				e.text = append(e.text, bytes.TrimSpace(t)...)
			}
		}
	}
	return root, false, nil
}

func (e *element) adopt(name string, child *element) {
	if e.children == nil {
		e.children = map[string][]*element{}
	}
	e.children[name] = append(e.children[name], child)
}

func (e *element) all(name string) []*element {
	if e == nil {
		return nil
	}
	return e.children[name]
}

func (e *element) attr(name string) string {
	if e != nil {
		for _, a := range e.attrs {
			if a.Name.Local == name && len(a.Value) <= maxRef {
				return strings.TrimSpace(a.Value)
			}
		}
	}
	return ""
}

// size is the cost of reading e's attributes.
func (e *element) size() (n int) {
	for _, a := range e.attrs {
		n += 1 + len(a.Value)
	}
	return n
}

// A lineage is an element followed by those that it inherits from.
type lineage []*element

func (l lineage) attr(name string) string {
	for _, e := range l {
		if value := e.attr(name); value != "" {
			return value
		}
	}
	return ""
}

// all returns the so-named children of the nearest element that has any.
func (l lineage) all(name string) []*element {
	for _, e := range l {
		if found := e.all(name); found != nil {
			return found
		}
	}
	return nil
}

// child returns the lineage of the so-named child.
func (l lineage) child(name string) (children lineage) {
	for _, e := range l {
		if found := e.all(name); found != nil {
			children = append(children, found[0])
		}
	}
	return children
}

var durationSyntax = regexp.MustCompile(
	`^P(?:([\d.]+)Y)?(?:([\d.]+)M)?(?:([\d.]+)D)?(?:T(?:([\d.]+)H)?(?:([\d.]+)M)?(?:([\d.]+)S)?)?$`)

// seconds reads an xs:duration.
func seconds(s string) (total float64, ok bool) {
	if len(s) > 100 {
		return 0, false
	}
	parts := durationSyntax.FindStringSubmatch(s)
	if parts == nil {
		return 0, false
	}
	const day = 24 * 3600
	for i, unit := range []float64{365 * day, 30 * day, day, 3600, 60, 1} {
		n, _ := strconv.ParseFloat(parts[i+1], 64) // an absent part is 0
		total += n * unit
	}
	return total, true
}

// instant reads an xs:dateTime. One with no zone is in UTC.
func instant(s string) (time.Time, bool) {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05"} {
		if t, err := time.Parse(layout, s); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}
