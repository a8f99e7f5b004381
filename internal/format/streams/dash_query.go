package streams

import (
	"regexp"
	"slices"
	"strings"

	"github.com/copal-archive/copal/internal/net/weburl"
)

// A segmentQuery is what an MPD tells players to add to the URLs of segments (ISO/IEC 23009-1, Annex I).
type segmentQuery struct {
	text       string
	extended   bool   // it is of the scheme of 2016, not that of 2014
	headerOnly bool   // it is not for media segments
	origin     string // the only one that gets it, if set
}

// queriesOf returns the queries of a line of elements, from a Representation up to the MPD, in the order of their use:
// the extended ones from the MPD down, and then the others from the Representation up.
func (l *listing) queriesOf(line inheritance) (queries []segmentQuery) {
	for _, e := range line {
		switch query, ok := l.queryOf(e); {
		case !ok:
		case query.extended:
			queries = slices.Insert(queries, 0, query)
		default:
			queries = append(queries, query)
		}
	}
	return queries
}

// queryOf returns the query of an element's first descriptor that has one for segments.
func (l *listing) queryOf(e *element) (query segmentQuery, ok bool) {
	for _, name := range []string{"EssentialProperty", "SupplementalProperty"} {
		for _, property := range e.All(name) {
			if !l.charge(runCost) {
				return query, false
			}
			if !strings.HasPrefix(property.Attr("schemeIdUri"), "urn:mpeg:dash:urlparam:") {
				continue
			}
			if info := property.First("UrlQueryInfo"); info != nil {
				return segmentQuery{text: l.queryText(info)}, true
			}
			if query, ok = l.extendedQuery(property.First("ExtUrlQueryInfo")); ok {
				return query, true
			}
		}
	}
	return query, false
}

func (l *listing) extendedQuery(info *element) (query segmentQuery, ok bool) {
	if info == nil || !l.charge(info.AttrBytes()) {
		return query, false
	}
	requests := strings.Fields(info.Attr("includeInRequests"))
	forSegments := len(requests) == 0 || slices.Contains(requests, "segment") || slices.Contains(requests, "*")
	if !forSegments && !slices.Contains(requests, "init") {
		return query, false
	}
	query = segmentQuery{text: l.queryText(info), extended: true, headerOnly: !forSegments}
	if isTrue(info.Attr("sameOriginOnly")) {
		query.origin = l.url.Origin()
	}
	return query, true
}

func isTrue(value string) bool { return value == "true" || value == "1" }

var queryField = regexp.MustCompile(`\$[^$]*\$`)

// queryText fills in a queryTemplate. Values stay encoded as they were.
func (l *listing) queryText(info *element) string {
	source := info.Attr("queryString")
	if isTrue(info.Attr("useMPDUrlQuery")) {
		source = joinQueries(l.url.Query(), source)
	}
	template := info.Attr("queryTemplate")
	if !l.charge(len(template) + len(source)) {
		return ""
	}
	return queryField.ReplaceAllStringFunc(template, func(field string) string {
		name, isParameter := strings.CutPrefix(strings.Trim(field, "$"), "query:")
		switch {
		case !l.charge(len(source)):
			return ""
		case isParameter:
			return lastValue(source, name)
		case name == "querypart":
			return source
		case name == "":
			return "$"
		}
		return ""
	})
}

func lastValue(query, name string) (last string) {
	for parameter := range strings.SplitSeq(query, "&") {
		if value, ok := strings.CutPrefix(parameter, name+"="); ok {
			last = value
		}
	}
	return last
}

func joinQueries(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return first + "&" + second
}

// addSegment lists a file of the present representation. A header is what comes before its first media segment.
func (l *listing) addSegment(u *weburl.URL, isHeader bool) {
	if u == nil {
		return
	}
	added := ""
	for _, query := range l.queries {
		if (isHeader || !query.headerOnly) && (query.origin == "" || query.origin == u.Origin()) {
			added = joinQueries(added, query.text)
		}
	}
	if added != "" {
		u = l.resolve(u, "?"+joinQueries(u.Query(), added))
	}
	l.add(&l.manifest.Files, u)
}
