package streams

import (
	"cmp"
	"iter"
	"math"
	"strings"
)

const runCost = 32

// A run is a series of segments of one duration. Times are in ticks, and too large for a float.
type run struct {
	number, time, duration uint64
	count                  float64 // +Inf if it has no known end
}

func timescale(info inheritance) float64 { return float64(max(parseUint(info.Attr("timescale")), 1)) }

// since returns a-b, which may be negative.
func since(a, b uint64) float64 { return float64(int64(a - b)) }

// segmentsCovering counts the segments that cover some ticks, not counting a rounding error as one more.
func segmentsCovering(ticks float64, duration uint64) float64 {
	return max(math.Ceil(ticks/float64(duration)-1e-6), 0)
}

// runs reads a SegmentTimeline, or makes one run of a fixed duration.
func (l *listing) runs(info inheritance, p period) (runs []run) {
	offset := parseUint(info.Attr("presentationTimeOffset"))
	length := p.length * timescale(info)
	r := run{number: parseUint(cmp.Or(info.Attr("startNumber"), "1"))}
	timeline := info.child("SegmentTimeline").All("S")
	if d := parseUint(info.Attr("duration")); timeline == nil && d > 0 {
		return []run{{r.number, offset, d, segmentsCovering(length, d)}}
	}
	for i, s := range timeline {
		if !l.charge(runCost + s.AttrBytes()) {
			return nil
		}
		if t := s.Attr("t"); t != "" {
			r.time = parseUint(t)
		}
		if n := s.Attr("n"); n != "" {
			r.number = parseUint(n)
		}
		if r.duration = parseUint(s.Attr("d")); r.duration == 0 {
			continue
		}
		switch repeat := s.Attr("r"); {
		case !strings.HasPrefix(repeat, "-"):
			r.count = float64(parseUint(repeat)) + 1
		case i+1 < len(timeline) && timeline[i+1].Attr("t") != "":
			r.count = segmentsCovering(since(parseUint(timeline[i+1].Attr("t")), r.time), r.duration)
		default:
			r.count = segmentsCovering(length-since(r.time, offset), r.duration)
		}
		runs = append(runs, r)
		r.number += position(r.count)
		r.time += position(r.count) * r.duration
	}
	return runs
}

// position converts a count of segments, which may be infinite.
func position(f float64) uint64 { return uint64(min(f, 1<<53)) }

// segments yields the number and time of each wanted segment of a template.
func (l *listing) segments(info inheritance, p period) iter.Seq2[uint64, uint64] {
	return func(yield func(number, time uint64) bool) {
		runs := l.runs(info, p)
		offset, scale := parseUint(info.Attr("presentationTimeOffset")), timescale(info)
		if len(runs) == 0 {
			if info.child("SegmentTimeline") == nil { // the period is one segment
				yield(parseUint(cmp.Or(info.Attr("startNumber"), "1")), offset)
			}
			return
		}
		from, until := math.Inf(-1), math.Inf(1)
		if p.window > 0 {
			until = p.edge * scale
			r := runs[len(runs)-1]
			if p.last { // an encoder may lag behind our clock
				until = min(until, since(r.time, offset)+r.count*float64(r.duration))
			}
			if math.IsInf(until, 1) {
				return
			}
			from = until - p.window*scale
		}
		endNumber := info.Attr("endNumber")
		for _, r := range runs {
			start, d := since(r.time, offset), float64(r.duration)
			first := max(math.Floor((from-start)/d), 0)
			end := min(r.count, math.Floor((until-start)/d+1e-6)) // a live segment exists once it is over
			if p.length > 0 {
				end = min(end, segmentsCovering(p.length*scale-start, r.duration))
			}
			if endNumber != "" && l.charge(len(endNumber)) {
				end = min(end, since(min(parseUint(endNumber), 1<<62), r.number)+1)
			}
			if math.IsInf(end, 1) { // nothing says how many there are
				end, l.endless = 1, true
			}
			for i := position(first); i < position(max(end, 0)); i++ {
				if !l.charge(runCost) || !yield(r.number+i, r.time+i*r.duration) {
					return
				}
			}
		}
	}
}
