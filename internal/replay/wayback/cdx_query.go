package wayback

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/copal-archive/copal/archive"
)

const (
	defaultLimit    = 100_000
	defaultPageSize = 1000
	maxSorted       = 100_000 // lines that are held for closest and reverse
)

// A cdxQuery has the parameters of pywb's CDX server.
type cdxQuery struct {
	fromKey, toKey string
	host           string // in SURT form; set if only its own keys and its subdomains' are wanted
	from, to       string // whole timestamps
	closest        time.Time
	reverse        bool
	filters        []cdxFilter
	fields         []string
	output         string
	limit          int
	page, pageSize int // no page size if there is no paging
	countsPages    bool
}

func parseCDXQuery(values url.Values) (q cdxQuery, err error) {
	if err := q.setRange(values.Get("url"), values.Get("matchType")); err != nil {
		return q, err
	}
	if err := q.setTimes(values); err != nil {
		return q, err
	}
	if err := q.setCounts(values); err != nil {
		return q, err
	}
	for _, text := range values["filter"] {
		filter, err := parseFilter(text)
		if err != nil {
			return q, err
		}
		q.filters = append(q.filters, filter)
	}
	q.fields = strings.FieldsFunc(cmp.Or(values.Get("fl"), values.Get("fields")), func(r rune) bool { return r == ',' })
	for i, name := range q.fields {
		if q.fields[i], err = fieldNamed(name); err != nil {
			return q, err
		}
	}
	q.reverse = values.Get("sort") == "reverse"
	if q.output = cmp.Or(values.Get("output"), "cdxj"); !slices.Contains([]string{"cdxj", "json", "text"}, q.output) {
		return q, badRequest("Give output as cdxj, json or text.")
	}
	return q, nil
}

func (q *cdxQuery) setRange(address, matchType string) error {
	if domain, ok := strings.CutPrefix(address, "*."); ok {
		address, matchType = domain, cmp.Or(matchType, "domain")
	} else if prefix, ok := strings.CutSuffix(address, "*"); ok {
		address, matchType = prefix, cmp.Or(matchType, "prefix")
	}
	if address == "" {
		return badRequest("Say what to list, as in /web/cdx?url=example.org/*.")
	}
	u, err := parseAddress(address)
	if err != nil {
		return err
	}
	key := archive.KeyOf(u.String())
	host, _, _ := strings.Cut(key, ")")
	switch matchType {
	case "", "exact":
		q.fromKey, q.toKey = key, key+" "
	case "prefix":
		q.fromKey, q.toKey = key, archive.KeyAfter(key)
	case "host":
		q.fromKey, q.toKey = host+")", archive.KeyAfter(host+")")
	case "domain":
		q.fromKey, q.toKey, q.host = host+")", archive.KeyAfter(host+":"), host
	default:
		return badRequest("Give matchType as exact, prefix, host or domain.")
	}
	return nil
}

func (q *cdxQuery) setTimes(values url.Values) (err error) {
	for _, name := range []string{"from", "to"} {
		if _, err := ParseTimestamp(values.Get(name)); err != nil && values.Get(name) != "" {
			return err
		}
	}
	q.from, q.to = padded(values.Get("from"), earliest), padded(values.Get("to"), latest)
	if values.Get("closest") != "" {
		q.closest, err = ParseTimestamp(values.Get("closest"))
	}
	return err
}

func (q *cdxQuery) setCounts(values url.Values) (err error) {
	q.limit, q.countsPages = defaultLimit, values.Get("showNumPages") == "true"
	if values.Has("page") || q.countsPages {
		q.pageSize = defaultPageSize
	}
	for name, count := range map[string]*int{"limit": &q.limit, "page": &q.page, "pageSize": &q.pageSize} {
		if !values.Has(name) {
			continue
		}
		number, err := strconv.ParseUint(values.Get(name), 10, 31)
		if err != nil || number == 0 && name != "page" {
			return badRequest(fmt.Sprintf("Give %s as a whole number. Only page may be 0.", name))
		}
		*count = int(number)
	}
	return nil
}

func (q *cdxQuery) admits(e archive.Entry) bool {
	if timestamp := Timestamp(e.Time); timestamp < q.from || timestamp > q.to {
		return false
	}
	if rest := strings.TrimPrefix(archive.KeyOf(e.URL), q.host); q.host != "" && !strings.ContainsAny(rest[:1], "),:") {
		return false
	}
	return !slices.ContainsFunc(q.filters, func(f cdxFilter) bool { return !f(lineOf(e)) })
}

// A cdxFilter reports whether a line is wanted.
type cdxFilter func(cdxLine) bool

var filterSyntax = regexp.MustCompile(`(?s)^(!?)([=~]?)(?:(\w+):)?(.*)`)

// parseFilter reads [!][=~]FIELD:TEXT. The field contains the text, or with = is it, or with ~ starts with a match of it.
func parseFilter(text string) (cdxFilter, error) {
	parts := filterSyntax.FindStringSubmatch(text)
	negated, operator, wanted := parts[1] != "", parts[2], parts[4]
	value := cdxLine.cdxj
	if parts[3] != "" {
		field, err := fieldNamed(parts[3])
		if err != nil {
			return nil, err
		}
		value = func(line cdxLine) string { return line[field] }
	}
	pattern := map[string]string{"": regexp.QuoteMeta(wanted), "=": "^" + regexp.QuoteMeta(wanted) + "$", "~": "^(?:" + wanted + ")"}
	matcher, err := regexp.Compile(pattern[operator])
	if err != nil {
		return nil, badRequest(fmt.Sprintf("The filter %.100q has no regular expression after its colon. Without ~, it is plain text.", text))
	}
	return func(line cdxLine) bool { return matcher.MatchString(value(line)) != negated }, nil
}
