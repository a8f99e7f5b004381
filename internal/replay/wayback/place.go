package wayback

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/copal-archive/copal/internal/net/weburl"
)

const (
	secondsLayout = "20060102150405"
	earliest      = "00000101000000000"
	latest        = "99991231235959999"
)

// A place is an address at a time.
type place struct {
	time time.Time
	url  *weburl.URL
}

func parsePlace(timestamp, address string) (p place, err error) {
	if p.time, err = ParseTimestamp(timestamp); err != nil {
		return p, err
	}
	p.url, err = parseAddress(address)
	return p, err
}

// Timestamp writes a time as it stands in an address, to the millisecond.
func Timestamp(t time.Time) string {
	return strings.Replace(t.UTC().Format(secondsLayout+".000"), ".", "", 1)
}

// ParseTimestamp takes the first 4 to 17 digits of a Timestamp, and returns the start of that period.
func ParseTimestamp(digits string) (time.Time, error) {
	full := padded(digits, earliest)
	t, err := time.Parse(secondsLayout+".000", full[:len(secondsLayout)]+"."+full[len(secondsLayout):])
	if err != nil || len(digits) < len("2006") || len(digits) > len(earliest) {
		return t, badRequest(fmt.Sprintf("%.30q is no date. Write one as 2026, 20260131 or 20260131235959.", digits))
	}
	// A Duration holds under three centuries, so from further off all captures would be equally near.
	const firstYear, lastYear = 1950, 2200
	return t.AddDate(min(max(t.Year(), firstYear), lastYear)-t.Year(), 0, 0), nil
}

// padded completes digits with the end of a whole timestamp.
func padded(digits, with string) string { return digits + with[min(len(digits), len(with)):] }

var hasScheme = regexp.MustCompile(`(?i)^(https?|ftp|wss?):`)

// parseAddress takes a URL as people type it, too.
func parseAddress(address string) (*weburl.URL, error) {
	if !hasScheme.MatchString(address) {
		address = "http://" + strings.TrimPrefix(address, "//")
	}
	u, err := weburl.Parse(address)
	if err != nil {
		return nil, badRequest(fmt.Sprintf("%.200q is no web address. Write one as https://example.org/page.", address))
	}
	return u, nil
}

// pathOf returns where a URL is at a time. The modifier is "" for the frame, "mp_" for the page in it, and "id_" for the record.
func pathOf(t time.Time, modifier, url string) string {
	return "/web/" + Timestamp(t) + modifier + "/" + url
}
