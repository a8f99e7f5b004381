package behaviors

import (
	"context"
	"slices"
	"time"

	"github.com/copal-archive/copal/browser"
)

const (
	popupTime     = 30 * time.Second // of virtual time, as the page itself is given
	maxPopupDepth = 3
	maxDryPopups  = 3 // in a row, in which no action loaded anything; later ones are only loaded
)

// popupState is what a session knows of the windows that its page has opened.
type popupState struct {
	open     []*browser.Frame // that are being explored, outermost first
	explored map[string]bool  // by URL
	dry      int
}

// explorePopups takes the new popups on the page's own site as part of the page, and closes all new ones.
func (s *Session) explorePopups(ctx context.Context, opener *browser.Frame) error {
	for _, popup := range s.tab.Popups() {
		if slices.ContainsFunc(s.popups.open, popup.InWindowOf) {
			continue
		}
		if isOnPageSite(s.tab, popup) {
			if err := s.explorePopup(ctx, popup); err != nil && !browser.IsRecoverable(err) {
				return err
			}
		}
		s.tab.ClosePopup(ctx, popup)
	}
	if opener == nil {
		s.tab.ClosePopups(ctx) // those with no document yet
	}
	return nil
}

func (s *Session) explorePopup(ctx context.Context, popup *browser.Frame) error {
	state := &s.popups
	document, err := popup.Document(ctx)
	if err != nil {
		return err
	}
	s.report.Glimpses = append(s.report.Glimpses, document)
	if state.explored[document.Location] || state.dry >= maxDryPopups || len(state.open) == maxPopupDepth {
		return nil
	}
	if state.explored == nil {
		state.explored = map[string]bool{}
	}
	state.explored[document.Location] = true
	state.open = append(state.open, popup)
	defer func() { state.open = state.open[:len(state.open)-1] }()

	s.log(Action{Behavior: explore.name, Verb: "enter", Target: document.Location, Result: "a popup"})
	before, _ := s.network.Tally()
	err = s.runInPopup(ctx, popup)
	state.dry++
	if after, _ := s.network.Tally(); after > before {
		state.dry = 0
	}
	return err
}

func (s *Session) runInPopup(ctx context.Context, popup *browser.Frame) error {
	if err := s.tab.HoldPopup(ctx, popup); err != nil {
		return err
	}
	if err := s.tab.Settle(ctx, popupTime); err != nil {
		return err
	}
	if err := s.run(ctx, popup, consent, customBehavior, scroll, play, flash, explore, flash, play); err != nil {
		return err
	}
	for _, frame := range s.tab.Frames() {
		if !frame.InWindowOf(popup) {
			continue
		}
		document, err := frame.Document(ctx)
		if err != nil {
			return err
		}
		s.report.Glimpses = append(s.report.Glimpses, document)
	}
	return nil
}
