// Package yamlfile reads the YAML files that people write, and names the file and line of each mistake.
package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

const (
	maxBytes = 16 << 20
	maxDepth = 20
)

// A Node is a value in a file.
type Node struct {
	node  *yaml.Node
	path  string
	depth int
}

var placedError = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)

// Read parses the file at path, which must hold one document.
func Read(path string) (Node, error) {
	file, err := os.Open(path)
	if err != nil {
		return Node{}, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxBytes+1))
	if err != nil {
		return Node{}, err
	}
	return Parse(path, text)
}

// Parse is Read for a text in memory.
func Parse(path string, text []byte) (Node, error) {
	if len(text) > maxBytes {
		return Node{}, fmt.Errorf("%s is over the limit of %d MiB", path, maxBytes>>20)
	}
	var documents []*yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			problem := strings.TrimPrefix(placedError.ReplaceAllString(err.Error(), "$1: "), ":")
			return Node{}, fmt.Errorf("%s:%s (indent with spaces, and put values with special characters in 'single quotes')", path, problem)
		}
		if root := document.Content[0]; root.Tag != "!!null" {
			documents = append(documents, root)
		}
	}
	switch len(documents) {
	case 0:
		return Node{}, fmt.Errorf("%s is empty", path)
	case 1:
		return Node{node: documents[0], path: path}, nil
	}
	return Node{}, Node{node: documents[1], path: path}.Errorf("a second document begins here: take away the --- above it")
}

// Place returns "FILE:LINE".
func (n Node) Place() string { return fmt.Sprintf("%s:%d", n.path, n.node.Line) }

// Errorf returns an error that begins with n's place.
func (n Node) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", n.Place(), fmt.Errorf(format, args...))
}

func (n Node) child(node *yaml.Node) Node {
	if node.Alias != nil && node.Alias.Kind == yaml.ScalarNode { // other aliases could multiply a small file
		node = node.Alias
	}
	return Node{node, n.path, n.depth + 1}
}

// IsMap reports whether n has keys.
func (n Node) IsMap() bool { return n.node.Kind == yaml.MappingNode }

var numberSign = regexp.MustCompile(`^#[^\s#]`)

// Text returns a single value as it is written.
func (n Node) Text() (string, error) {
	switch {
	case n.node.Kind != yaml.ScalarNode:
		return "", n.Errorf("a single value belongs here; if it begins with [, { or *, put it in 'single quotes'")
	case n.node.Tag == "!!null":
		return "", n.Errorf("a value is missing here; if it begins with #, put it in 'single quotes'")
	case n.node.Style == 0 && numberSign.MatchString(n.node.LineComment):
		return "", n.Errorf("%.40q is taken for a comment: put the whole value in 'single quotes', or a space after the #", n.node.LineComment)
	}
	return n.node.Value, nil
}

// List returns the members of a list, and takes any other value for a list of one.
func (n Node) List() (members []Node) {
	if n.node.Kind != yaml.SequenceNode {
		return []Node{n}
	}
	for _, member := range n.node.Content {
		members = append(members, n.child(member))
	}
	return members
}

// Fields returns a map's values by key. Each key must be a known one, but for letter case and _ in place of -.
func (n Node) Fields(known ...string) (map[string]Node, error) {
	if !n.IsMap() {
		return nil, n.Errorf("`key: value` belongs here, with a key such as %s", strings.Join(known[:min(len(known), 6)], ", "))
	} else if n.depth > maxDepth {
		return nil, n.Errorf("this is nested over %d deep", maxDepth)
	}
	fields := map[string]Node{}
	for pair := range slices.Chunk(n.node.Content, 2) {
		place, key := n.child(pair[0]), strings.ReplaceAll(strings.ToLower(pair[0].Value), "_", "-")
		if !slices.Contains(known, key) {
			return nil, place.Errorf("there is no key %.60q here: %s", pair[0].Value, suggest(key, known))
		} else if _, twice := fields[key]; twice {
			return nil, place.Errorf("%q is given twice", key)
		}
		fields[key] = n.child(pair[1])
	}
	return fields, nil
}

func suggest(word string, among []string) string {
	word = word[:min(len(word), 100)]
	nearest := slices.MinFunc(among, func(a, b string) int { return editDistance(word, a) - editDistance(word, b) })
	if 2*editDistance(word, nearest) > len(word) {
		return fmt.Sprintf("the nearest is %q, and the manual lists them all", nearest)
	}
	return fmt.Sprintf("did you mean %q?", nearest)
}

func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
