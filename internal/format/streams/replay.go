package streams

import (
	"io"
	"math"
	"slices"

	"github.com/copal-archive/copal/internal/net/weburl"
)

// ReplayLimits are the bounds within which ReplayWeb.page keeps one rendition of a manifest, whatever its codecs.
// It reads them from the manifest's record.
type ReplayLimits struct{ Pixels, Bandwidth int }

// NoReplayLimits make ReplayWeb.page keep the largest rendition.
var NoReplayLimits = ReplayLimits{math.MaxInt32, math.MaxInt32}

// ReadReplayLimits returns the highest limits under which ReplayWeb.page keeps codecs that most browsers play.
// Read lists the renditions that it keeps under them.
func ReadReplayLimits(r io.Reader, base *weburl.URL) ReplayLimits {
	m, err := Read(r, base, Options{onlyLimits: true})
	if err != nil {
		return NoReplayLimits
	}
	return m.limits
}

// A replayRule returns the index of the rendition that ReplayWeb.page keeps of a set, or -1 if it keeps them all.
type replayRule func([]rendition, ReplayLimits) int

// keptVariant is the rule for HLS: the first of the largest within the limit, or else the first of the smallest.
// It does not see a variant that states no bandwidth.
func keptVariant(variants []rendition, limits ReplayLimits) int {
	largest, smallest := -1, -1
	for i, v := range variants {
		if v.bandwidth == 0 {
			continue
		}
		if v.pixels <= limits.Pixels && (largest < 0 || v.pixels > variants[largest].pixels) {
			largest = i
		}
		if smallest < 0 || v.pixels < variants[smallest].pixels {
			smallest = i
		}
	}
	if largest < 0 {
		return smallest
	}
	return largest
}

// keptRepresentation is the rule for DASH. It goes by bandwidth where a size is missing or over the limit.
func keptRepresentation(set []rendition, limits ReplayLimits) int {
	kept, held := -1, quality{}
	for i, r := range set {
		isBetter := r.bandwidth <= limits.Bandwidth && r.bandwidth > held.bandwidth
		if r.pixels > 0 && r.pixels <= limits.Pixels {
			isBetter = r.pixels > held.pixels
		}
		if isBetter {
			kept, held = i, r.quality
		}
	}
	return kept
}

// chooseLimits tries each size and bandwidth in the sets as a limit, from the highest.
func (l *listing) chooseLimits(sets [][]rendition, rule replayRule) {
	all := slices.Concat(sets...)
	if !slices.ContainsFunc(all, func(r rendition) bool { return r.rareCodec() != "" }) {
		return
	}
	bandwidths := candidateLimits(all, func(r rendition) int { return r.bandwidth })
	best := -1
	for _, pixels := range candidateLimits(all, func(r rendition) int { return r.pixels }) {
		for _, bandwidth := range bandwidths {
			if !l.charge(len(all)) {
				return
			}
			limits := ReplayLimits{pixels, bandwidth}
			if rank := replayedPlayability(sets, rule, limits); rank > best {
				best, l.manifest.limits = rank, limits
			}
		}
	}
}

func candidateLimits(all []rendition, value func(rendition) int) []int {
	const most = 64 // far more than the steps of a real stream
	values := []int{math.MaxInt32}
	for _, r := range all {
		if value(r) > 0 && r.rareCodec() == "" {
			values = append(values, value(r))
		}
	}
	slices.Sort(values)
	slices.Reverse(values)
	values = slices.Compact(values)
	return values[:min(len(values), most)]
}

func replayedPlayability(sets [][]rendition, rule replayRule, limits ReplayLimits) (sum int) {
	for _, set := range sets {
		if kept := rule(set, limits); kept >= 0 {
			sum += set[kept].playability()
		} else if len(set) > 0 {
			sum += slices.MaxFunc(set, compareRenditions).playability() // the player chooses
		}
	}
	return sum
}
