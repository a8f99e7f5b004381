package surt

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
)

// A member is a JSON value under the nearest name: a scalar, or the members within it.
type member struct {
	name, scalar string
	members      []member
}

// flattenJSON lists each scalar under its name, and numbers the names that repeat.
func flattenJSON(body []byte) string {
	if !json.Valid(body) { // which also bounds the depth
		return ""
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber()
	var p params
	readMember(decoder, "").flatten(&p, map[string]int{})
	return p.String()
}

func (m member) flatten(p *params, repeats map[string]int) {
	for _, inner := range m.members {
		inner.flatten(p, repeats)
	}
	if m.scalar == "" {
		return
	}
	if _, has := p.values[m.name]; has {
		repeats[m.name]++
		m.name = fmt.Sprintf("%s.%d_", m.name, repeats[m.name]+1)
	}
	p.set(m.name, m.scalar)
}

// readMember reads a value from valid JSON, where no token can fail.
func readMember(d *json.Decoder, name string) member {
	m := member{name: name}
	token, _ := d.Token()
	switch token := token.(type) {
	case json.Delim:
		if token == '{' {
			m.members = readObject(d)
		}
		for d.More() {
			m.members = append(m.members, readMember(d, name))
		}
		_, _ = d.Token()
	case json.Number:
		m.scalar = formatNumber(token)
	case nil:
		m.scalar = "null"
	default:
		m.scalar = fmt.Sprint(token)
	}
	return m
}

// readObject orders members as JavaScript does: array indexes first, then as written.
func readObject(d *json.Decoder) []member {
	var members []member
	places := map[string]int{}
	for d.More() {
		name, _ := d.Token()
		m := readMember(d, fmt.Sprint(name))
		if i, repeated := places[m.name]; repeated {
			members[i] = m
		} else {
			places[m.name] = len(members)
			members = append(members, m)
		}
	}
	slices.SortStableFunc(members, func(a, b member) int { return cmp.Compare(arrayIndex(a.name), arrayIndex(b.name)) })
	return members
}

func arrayIndex(name string) uint64 {
	if n, err := strconv.ParseUint(name, 10, 32); err == nil && strconv.FormatUint(n, 10) == name {
		return n
	}
	return math.MaxUint32
}

func formatNumber(n json.Number) string {
	switch f, _ := n.Float64(); {
	case f == 0:
		return "0"
	case math.IsInf(f, 1):
		return "Infinity"
	case math.IsInf(f, -1):
		return "-Infinity"
	default:
		text, _ := json.Marshal(f) // in JavaScript's notation
		return string(text)
	}
}
