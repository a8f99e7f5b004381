package browser

import (
	"slices"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	cdpruntime "github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"
)

// maxWindows bounds a page's popups, its own window included.
const maxWindows = 10

// attachTarget prepares a window or a worker that Chrome is holding, and lets it run.
func (t *Tab) attachTarget(attached target.EventAttachedToTarget) {
	s := t.instance.root.devtools.attach(attached.SessionID, t.onEvent)
	// Only to know what the page waits for: the proxy has the bodies.
	send(s, network.Enable, network.EnableParams{
		MaxTotalBufferSize: new(int64(1)), MaxResourceBufferSize: new(int64(1)), MaxPostDataSize: new(int64(1)),
	})
	send(s, target.SetAutoAttach, autoAttach("worker"))
	t.requests.markActive()

	t.mu.Lock()
	defer t.mu.Unlock()
	if attached.TargetInfo.Type != "page" {
		s.serviceWorker = attached.TargetInfo.Type == "service_worker"
		t.workers = append(slices.DeleteFunc(t.workers, (*session).isGone), s)
		t.options.Device.setWorkerIdentity(s)
		send(s, cdpruntime.RunIfWaitingForDebugger, cdp.Empty{})
		return
	}
	w := &window{s, attached.TargetInfo.TargetID}
	t.windows[s] = w
	send(s, page.Enable, page.EnableParams{})
	send(s, cdpruntime.Enable, cdp.Empty{})
	if t.main != nil { // the tab's own window gets it from Navigate, so that the blank page does not parse it too
		t.addScript(s)
	}
	send(s, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true}) // or a popup hides its opener
	if t.options.BypassCSP {
		send(s, page.SetBypassCSP, page.SetBypassCSPParams{Enabled: true})
	}
	t.addSecrets(s)
	if !t.instance.visible { // a person sizes the window
		t.options.Device.setScreen(s)
	}
	t.options.Device.setIdentity(s)
	running := send(s, cdpruntime.RunIfWaitingForDebugger, cdp.Empty{})
	switch {
	case t.main == nil:
		t.main = w
		t.prepared <- running
	case len(t.windows) > maxWindows && !t.instance.visible:
		t.closeWindow(w)
	}
}

func (t *Tab) addScript(s *session) {
	send(s, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: t.script})
}

func (s *session) isGone() bool {
	select {
	case <-s.gone:
		return true
	default:
		return false
	}
}

func (t *Tab) onEvent(s *session, event *cdproto.Message) {
	switch event.Method.Domain() {
	case "Network":
		t.requests.onEvent(event)
	case "Target":
		if event.Method == cdproto.EventTargetAttachedToTarget {
			t.attachTarget(decode[target.EventAttachedToTarget](event))
		}
	default:
		t.mu.Lock()
		defer t.mu.Unlock()
		if w := t.windows[s]; w != nil {
			t.onWindowEvent(w, event)
		}
	}
}

func (t *Tab) onWindowEvent(w *window, event *cdproto.Message) {
	switch event.Method {
	case cdproto.EventInspectorTargetCrashed:
		t.crash(ErrCrashed)
	case cdproto.EventRuntimeExecutionContextCreated, cdproto.EventRuntimeExecutionContextDestroyed,
		cdproto.EventRuntimeExecutionContextsCleared:
		t.trackFrames(w, event)
	case cdproto.EventPageJavascriptDialogOpening:
		if !t.instance.visible {
			t.answerDialog(w, decode[page.EventJavascriptDialogOpening](event))
		}
	case cdproto.EventRuntimeBindingCalled:
		t.onBinding(event)
	case cdproto.EventPageWindowOpen:
		t.addEvent(PageEvent{Kind: Popup, URL: decode[page.EventWindowOpen](event).URL})
		t.requests.markActive()
	case cdproto.EventRuntimeExceptionThrown:
		t.recordException(event)
	case cdproto.EventFetchRequestPaused:
		t.onNavigation(w, event)
	}
}
