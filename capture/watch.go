package capture

import (
	"crypto/sha256"
	"io"
	"net/http"
	"regexp"

	"github.com/copal-archive/copal/internal/classify/trackers"
	"github.com/copal-archive/copal/internal/net/recorder"
)

// A watch tells the behaviors which of their moves brought the page something new.
type watch struct {
	*guard
	visit *recorder.Recording

	counted, gains int
	asked          map[[sha256.Size]byte]bool
	answers        map[string]bool // by path and payload
	polls          map[string]int  // how often each path was asked while the page was left alone
}

func newWatch(visit *recorder.Recording, guard *guard) *watch {
	guard.Restrain(0) // the page may be loading for the second time
	return &watch{guard: guard, visit: visit, asked: map[[sha256.Size]byte]bool{}, answers: map[string]bool{}, polls: map[string]int{}}
}

// learnPolls takes what the page asks for again and again, until stop is called, for no move's doing.
func (w *watch) learnPolls() (stop func()) {
	w.Tally()
	from := w.counted
	return func() {
		for _, x := range w.visit.Exchanges(from) {
			w.polls[pathOf(x)]++
		}
	}
}

// Tally implements behaviors.Network.
func (w *watch) Tally() (gains, refusals int) {
	before := w.gains
	for _, x := range w.visit.Exchanges(w.counted) {
		w.counted++
		if w.isGain(x) {
			w.gains++
		}
	}
	return w.gains, w.endMove(w.gains > before)
}

// cacheBuster matches a time or a random number in a query.
var cacheBuster = regexp.MustCompile(`[?&](_|t|ts|r|rnd|rand|random|cb|nocache|time|timestamp)?=?(0\.\d{6,}|\d{10,})`)

func (w *watch) isGain(x *recorder.Exchange) bool {
	const largestPixel = 50 // bytes
	state := x.State()
	if state.Kind == recorder.Beacon || trackers.Match(x.Request.URL) || state.Head == nil && state.Failure != nil {
		return false
	}
	if head := state.Head; head != nil {
		length := head.Framing(x.Request.Method)
		if head.Status >= http.StatusBadRequest || length == 0 || state.Kind == recorder.Image && length > 0 && length < largestPixel {
			return false
		}
	}
	hash := sha256.New()
	_, _ = io.WriteString(hash, cacheBuster.ReplaceAllString(x.Request.URL.String(), ""))
	_, _ = io.Copy(hash, x.Request.BodyReader())
	request := [sha256.Size]byte(hash.Sum(nil))
	isNew := !w.asked[request]
	w.asked[request] = true
	if state.Kind != recorder.Data || state.Entry == nil {
		return isNew
	}
	// A feed may keep its cursor on the server, and a log answers every question alike.
	answer := pathOf(x) + state.Entry.Digest
	isNew = !w.answers[answer] && (isNew || !x.Request.Repeatable()) && w.polls[pathOf(x)] < 2
	w.answers[answer] = true
	return isNew
}

func pathOf(x *recorder.Exchange) string { return x.Request.URL.Origin() + x.Request.URL.Path() }
