package streams

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"time"

	"github.com/copal-archive/copal/internal/format/xmlscan"
)

const maxElements = 4 * maxFiles

type element = xmlscan.Element

// parseMPD returns the root element, and whether the tree is complete.
func parseMPD(text []byte) (root *element, complete bool, err error) {
	root, err = xmlscan.Parse(text, xmlscan.Limits{Elements: maxElements, ValueBytes: maxRef})
	switch {
	case root == nil || root.Name != "mpd":
		return nil, false, ErrNoManifest
	case errors.Is(err, xmlscan.ErrTooManyElements):
		return root, false, nil
	case err != nil:
		return nil, false, fmt.Errorf("reading an MPD: %w", err)
	}
	return root, true, nil
}

// An inheritance is an element followed by those that it inherits from.
type inheritance []*element

func (l inheritance) Attr(name string) string {
	for _, e := range l {
		if value := e.Attr(name); value != "" {
			return value
		}
	}
	return ""
}

// All returns the children of that name, from the nearest element that has any.
func (l inheritance) All(name string) []*element {
	for _, e := range l {
		if found := e.All(name); found != nil {
			return found
		}
	}
	return nil
}

// child returns the inheritance of the child of that name.
func (l inheritance) child(name string) (children inheritance) {
	for _, e := range l {
		if found := e.All(name); found != nil {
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

// parseDateTime reads an xs:dateTime. One with no zone is in UTC.
func parseDateTime(s string) (time.Time, bool) {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05"} {
		if t, err := time.Parse(layout, s); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}
