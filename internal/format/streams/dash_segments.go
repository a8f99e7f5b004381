package streams

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/copal-archive/copal/internal/net/weburl"
)

// representation lists the files of line[0], by the nearest kind of addressing.
func (l *listing) representation(line inheritance, base *weburl.URL, p period) {
	for _, e := range line {
		if e.All("SegmentTemplate") != nil {
			l.template(line, base, p)
			return
		}
		if e.All("SegmentList") != nil {
			l.list(line, base, p)
			return
		}
		if e.All("SegmentBase") != nil {
			break
		}
	}
	l.headers(line.child("SegmentBase"), base)
	l.single(line, base)
}

// single lists the file that BaseURL names, if it names one.
func (l *listing) single(line inheritance, base *weburl.URL) {
	if l.charge(len(base.Host)+len(base.Target)) && line.All("BaseURL") != nil &&
		(!strings.HasSuffix(base.Path(), "/") || base.Query() != "") {
		l.addSegment(base, false)
	}
}

// headers lists what comes before the first media segment.
func (l *listing) headers(info inheritance, base *weburl.URL) {
	for _, name := range []string{"Initialization", "RepresentationIndex", "BitstreamSwitching"} {
		l.addSegment(l.resolve(base, info.child(name).Attr("sourceURL")), true)
	}
}

func (l *listing) list(line inheritance, base *weburl.URL, p period) {
	info := line.child("SegmentList")
	if header := info.child("Initialization"); header != nil && header.Attr("sourceURL") == "" {
		l.single(line, base)
	}
	l.headers(slices.Concat(info, line.child("SegmentBase")), base)
	urls := info.All("SegmentURL")
	// A live list is its own window, but may reach back for hours.
	if runs := l.runs(info, p); p.window > 0 && len(runs) > 0 {
		wanted := math.Ceil(p.window * timescale(info) / float64(runs[len(runs)-1].duration))
		urls = urls[len(urls)-int(min(wanted, float64(len(urls)))):]
	}
	for _, s := range urls {
		if !l.charge(runCost) {
			return
		}
		l.addSegment(l.resolve(base, s.Attr("index")), false)
		if media := s.Attr("media"); media != "" {
			l.addSegment(l.resolve(base, media), false)
		} else {
			l.single(line, base)
		}
	}
}

func (l *listing) template(line inheritance, base *weburl.URL, p period) {
	info := line.child("SegmentTemplate")
	values := map[string]string{"": "$", "RepresentationID": line[0].Attr("id"), "Bandwidth": line[0].Attr("bandwidth")}
	add := func(pattern string, isHeader bool) {
		if l.charge(len(pattern)) {
			l.addSegment(l.resolve(base, fill(pattern, values)), isHeader)
		}
	}
	add(cmp.Or(info.Attr("initialization"), info.Attr("initialisation")), true)
	add(info.Attr("bitstreamSwitching"), true)
	l.headers(info, base)
	media, index := info.Attr("media"), info.Attr("index")
	if !strings.Contains(media, "$Number") && !strings.Contains(media, "$Time") {
		add(index, false)
		add(media, false)
		return
	}
	for number, time := range l.segments(info, p) {
		values["Number"], values["Time"] = strconv.FormatUint(number, 10), strconv.FormatUint(time, 10)
		add(index, false)
		add(media, false)
	}
}

// fill replaces each $Name$ and $Name%05d$. As in players, what it does not know stays.
func fill(pattern string, values map[string]string) string {
	var out strings.Builder
	for out.Len() <= maxRef {
		before, rest, _ := strings.Cut(pattern, "$")
		field, after, found := strings.Cut(rest, "$")
		if !found {
			break
		}
		out.WriteString(before)
		name, format, _ := strings.Cut(field, "%")
		value, known := values[name]
		if !known || name == "" && field != "" {
			out.WriteByte('$')
			pattern = rest
			continue
		}
		if radix := map[string]int{"x": 16, "X": 16, "o": 8}[strings.TrimLeft(format, "0123456789")]; radix != 0 {
			value = strconv.FormatUint(parseUint(value), radix)
			if strings.HasSuffix(format, "X") {
				value = strings.ToUpper(value)
			}
		}
		width := int(min(parseUint(strings.TrimRight(format, "diuxXo")), 64))
		out.WriteString(strings.Repeat("0", max(width-len(value), 0)))
		out.WriteString(value)
		pattern = after
	}
	return out.String() + pattern
}
