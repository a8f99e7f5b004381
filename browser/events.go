package browser

import (
	"context"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
)

const maxPageEvents = 1000 // between two calls of PageEvents

// A PageEventKind tells PageEvents apart.
type PageEventKind string

// The kinds of page event.
const (
	Dialog     PageEventKind = "dialog"     // an alert, confirm or prompt, which was answered
	Popup      PageEventKind = "popup"      // a window was opened
	Navigation PageEventKind = "navigation" // the page tried to leave while navigation was blocked
)

// A PageEvent is something that the page did besides loading.
type PageEvent struct {
	Kind   PageEventKind
	URL    string
	Method string // of a Navigation
	Body   string // of a Navigation by POST, if Chrome tells it
	Text   string // of a Dialog
}

// PageEvents returns those that have happened since it was last called.
func (t *Tab) PageEvents() []PageEvent {
	t.mu.Lock()
	defer t.mu.Unlock()
	events := t.events
	t.events = nil
	return events
}

// addEvent needs t.mu, as do the handlers below.
func (t *Tab) addEvent(event PageEvent) {
	if len(t.events) < maxPageEvents {
		t.events = append(t.events, event)
	}
}

// BlockNavigation keeps the tab on its document from now on. Where the page tries to go
// becomes a PageEvent, and its dialogs are answered with no.
func (t *Tab) BlockNavigation(ctx context.Context) error {
	t.mu.Lock()
	t.navigationBlocked = true
	t.mu.Unlock()
	ctx, done := t.withTimeout(ctx, responseTimeout)
	defer done()
	send(t.main.session, page.ResetNavigationHistory, cdp.Empty{}) // going back to the blank page takes no request
	return send(t.main.session, fetch.Enable, fetch.EnableParams{
		Patterns: []*fetch.RequestPattern{{ResourceType: network.ResourceTypeDocument}},
	}).wait(ctx)
}

// AllowNavigation lets the tab navigate again.
func (t *Tab) AllowNavigation() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.navigationBlocked = false
}

func (t *Tab) onNavigation(w *window, event *cdproto.Message) {
	paused := decode[struct {
		RequestID fetch.RequestID `json:"requestId"`
		FrameID   string          `json:"frameId"`
		Request   struct {
			URL      string `json:"url"`
			Fragment string `json:"urlFragment"`
			Method   string `json:"method"`
			Body     string `json:"postData"`
		} `json:"request"`
	}](event)
	if paused.FrameID != string(w.target) || !t.navigationBlocked {
		send(w.session, fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: paused.RequestID})
		return
	}
	request := paused.Request
	t.addEvent(PageEvent{Kind: Navigation, URL: request.URL + request.Fragment, Method: request.Method, Body: request.Body})
	// Of all the reasons, only this one leaves the document in place of an error page.
	send(w.session, fetch.FailRequest, fetch.FailRequestParams{RequestID: paused.RequestID, ErrorReason: network.ErrorReasonAborted})
}

// answerDialog says yes while the page loads, where a question guards the entrance, and
// no once navigation is blocked, where a question is "Delete this?".
func (t *Tab) answerDialog(w *window, dialog page.EventJavascriptDialogOpening) {
	leaving := dialog.Type == page.DialogTypeBeforeunload
	if !leaving {
		t.addEvent(PageEvent{Kind: Dialog, Text: dialog.Message})
	}
	send(w.session, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{
		Accept: leaving || !t.navigationBlocked, PromptText: dialog.DefaultPrompt,
	})
}
