package cookies

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

var (
	clockToken  = regexp.MustCompile(`^(\d\d?):(\d\d?):(\d\d?)(?:\D|$)`)
	numberToken = regexp.MustCompile(`^(\d{1,4})(?:\D|$)`)
	months      = strings.Fields("jan feb mar apr may jun jul aug sep oct nov dec")
)

// parseDate follows RFC 6265 section 5.1.1, which picks the parts of a date out of nearly anything.
func parseDate(s string) (time.Time, bool) {
	var clock []string
	day, month, year := -1, -1, -1
	for token := range strings.FieldsFuncSeq(strings.ToLower(s), isDateDelimiter) {
		if found := clockToken.FindStringSubmatch(token); found != nil && clock == nil {
			clock = found[1:]
		} else if found := numberToken.FindStringSubmatch(token); found != nil {
			if digits := found[1]; day < 0 && len(digits) <= 2 {
				day = number(digits)
			} else if year < 0 && len(digits) >= 2 {
				year = number(digits)
			}
		} else if month < 0 && len(token) >= 3 {
			month = slices.Index(months, token[:3])
		}
	}
	if clock == nil || day < 0 || month < 0 || year < 0 {
		return time.Time{}, false
	}
	if year < 70 {
		year += 2000
	} else if year < 100 {
		year += 1900
	}
	hour, minute, second := number(clock[0]), number(clock[1]), number(clock[2])
	t := time.Date(year, time.Month(month+1), day, hour, minute, second, 0, time.UTC)
	return t, t.Day() == day && t.Hour() == hour && t.Minute() == minute // a part out of range spills into the next
}

func isDateDelimiter(r rune) bool {
	return r < 0x7f && r != ':' && (r < '0' || r > '9') && (r < 'a' || r > 'z')
}

func number(digits string) int {
	n, _ := strconv.Atoi(digits) // the patterns admit only a few digits
	return n
}
