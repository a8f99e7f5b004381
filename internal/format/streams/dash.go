package streams

import (
	"math"
	"slices"
	"strings"

	"github.com/copal-archive/copal/internal/net/weburl"
)

const (
	liveWindow         = 30.0 // seconds before the live edge that are listed
	representationCost = 2048
)

// A period places one Period in time. All is in seconds from its start, and +Inf if unknown.
type period struct {
	length float64
	edge   float64 // the present moment, if live
	window float64 // how much before the edge is wanted; 0 unless live
	last   bool
}

func readDASH(l *listing, text []byte, base *weburl.URL) error {
	mpd, complete, err := parseMPD(text)
	if err != nil {
		return err
	}
	periods := mpd.All("Period")
	starts, ends := schedule(mpd)
	edge, window := l.liveEdge(mpd, ends)
	l.manifest.Uncut = len(periods) > 1
	if len(periods) == 1 {
		var sets [][]rendition
		for _, set := range periods[0].All("AdaptationSet") {
			sets = append(sets, renditionsInReplay(set))
		}
		l.chooseLimits(sets, keptRepresentation)
	}
	if l.onlyLimits {
		return nil
	}
	base = l.rebase(base, mpd)
	for i, e := range periods {
		p := period{ends[i] - starts[i], edge - starts[i], window, i == len(periods)-1}
		l.file(base, e.Attr("href")) // a remote period
		periodBase := l.rebase(base, e)
		for _, set := range e.All("AdaptationSet") {
			if len(set.All("Representation")) == 0 {
				l.manifest.Uncut = true
			}
			l.adaptationSet(set, e, mpd, l.rebase(periodBase, set), p)
		}
	}
	l.manifest.Cut = l.manifest.Cut || l.endless || !complete
	return nil
}

// schedule gives each period's start and end, taking from its neighbours what it does not state.
func schedule(mpd *element) (starts, ends []float64) {
	next := 0.0
	for i, e := range mpd.All("Period") {
		start, stated := seconds(e.Attr("start"))
		if !stated {
			start = next
		} else if i > 0 {
			ends[i-1] = min(ends[i-1], start)
		}
		end := math.Inf(1)
		next = start
		if length, ok := seconds(e.Attr("duration")); ok {
			end, next = start+length, start+length
		}
		starts, ends = append(starts, start), append(ends, end)
	}
	if total, _ := seconds(mpd.Attr("mediaPresentationDuration")); total > 0 {
		for i, end := range ends {
			if math.IsInf(end, 1) {
				ends[i] = total
			}
		}
	}
	return starts, ends
}

// liveEdge decides whether the MPD is live, and if so which part of it is wanted.
func (l *listing) liveEdge(mpd *element, ends []float64) (edge, window float64) {
	edge = math.Inf(1)
	if mpd.Attr("type") != "dynamic" {
		return edge, 0
	}
	if began, ok := parseDateTime(mpd.Attr("availabilityStartTime")); ok && !l.Now.IsZero() {
		edge = l.Now.Sub(began).Seconds()
	}
	reload, updated := seconds(mpd.Attr("minimumUpdatePeriod"))
	if !updated && len(ends) > 0 && ends[len(ends)-1] < edge {
		return math.Inf(1), 0 // a broadcast that is over
	}
	if !updated {
		reload = 5 // the MPD stays the same, but the edge moves
	}
	window = liveWindow
	if depth, _ := seconds(mpd.Attr("timeShiftBufferDepth")); depth > 0 {
		window = min(window, depth)
	}
	l.live(min(reload, window/2))
	return edge, window
}

// rebase applies an element's first BaseURL. Any others are mirrors.
func (l *listing) rebase(base *weburl.URL, e *element) *weburl.URL {
	for _, b := range e.All("BaseURL") {
		if u := l.resolve(base, string(b.Text)); u != nil {
			return u
		}
	}
	return base
}

func (l *listing) adaptationSet(set, parent, mpd *element, base *weburl.URL, p period) {
	reps := set.All("Representation")
	if !l.All {
		if trickMode(set) {
			return
		}
		reps = chooseRepresentations(set, l.manifest.limits)
	}
	for _, rep := range reps {
		if !l.charge(representationCost) {
			return
		}
		line := inheritance{rep, set, parent}
		// A sheet of thumbnails can be larger than the video.
		if line.Attr("contentType") != "image" && !strings.HasPrefix(line.Attr("mimeType"), "image/") {
			l.recordQuality(qualityOf(line))
		}
		for _, c := range rep.All("ContentProtection") {
			l.setDRM(c.Attr("schemeIdUri"))
		}
		l.queries = l.queriesOf(inheritance{rep, set, parent, mpd})
		l.representation(line, l.rebase(base, rep), p)
	}
	for _, c := range set.All("ContentProtection") {
		l.setDRM(c.Attr("schemeIdUri"))
	}
}

func trickMode(e *element) bool {
	return slices.ContainsFunc(e.All("EssentialProperty"), func(p *element) bool {
		return strings.HasSuffix(p.Attr("schemeIdUri"), "/guidelines/trickmode")
	})
}

func qualityOf(l inheritance) quality {
	return quality{area(l.Attr("width"), l.Attr("height")), bitRate(l.Attr("bandwidth"))}
}

func renditionOf(rep, set *element) rendition {
	line := inheritance{rep, set}
	return newRendition(qualityOf(line), line.Attr("codecs"))
}

// renditionsInReplay returns a set as ReplayWeb.page sees it, with only each representation's own size.
func renditionsInReplay(set *element) (renditions []rendition) {
	for _, rep := range set.All("Representation") {
		r := renditionOf(rep, set)
		r.quality = qualityOf(inheritance{rep})
		renditions = append(renditions, r)
	}
	return renditions
}

// chooseRepresentations returns the one that ReplayWeb.page keeps, and the best if that is another.
func chooseRepresentations(set *element, limits ReplayLimits) (chosen []*element) {
	reps := set.All("Representation")
	kept := keptRepresentation(renditionsInReplay(set), limits)
	if kept >= 0 {
		chosen = append(chosen, reps[kept])
	} else if limits != NoReplayLimits {
		return reps // none is within the limits, so the player may choose any
	}
	var best *element
	var top rendition
	for _, rep := range reps {
		if r := renditionOf(rep, set); !trickMode(rep) && (best == nil || compareRenditions(r, top) > 0) {
			best, top = rep, r
		}
	}
	if best != nil && !slices.Contains(chosen, best) {
		chosen = append(chosen, best)
	}
	return chosen
}
