package capture

import (
	"context"
	"net/http"
	"slices"

	"github.com/copal-archive/copal/behaviors"
	"github.com/copal-archive/copal/browser"
	"github.com/copal-archive/copal/internal/format/extract"
	"github.com/copal-archive/copal/internal/net/recorder"
)

// mayBeGate reports whether a page's markup may be that of an entry gate.
func mayBeGate(document *extract.Document) bool {
	links := 0
	for _, ref := range document.Refs {
		if ref.Kind == extract.Link {
			links++
		}
	}
	return behaviors.MayBeGate(document.Title+"\n"+document.Text, document.Buttons, links)
}

func (r *rendering) mainFrame() *browser.Frame {
	frames := r.tab.Frames()
	if at := slices.IndexFunc(frames, (*browser.Frame).Main); at >= 0 {
		return frames[at]
	}
	return nil
}

// enter accepts consent and passes gates. A gate may then lead to the site's front page, so the page is asked for again.
func (r *rendering) enter(ctx context.Context) error {
	if r.isAtWall {
		return nil
	}
	before, asked := r.mainFrame(), len(r.requestsForPage())
	if err := r.explorer.AcceptConsent(ctx); err != nil {
		return err
	}
	if r.mainFrame() == before || !r.explorer.Acted() || r.post != nil {
		return nil
	}
	if len(r.requestsForPage()) == asked {
		if err := r.reload(ctx); err != nil {
			return err
		}
	}
	if requests := r.requestsForPage(); len(requests) > asked {
		r.entered = requests[len(requests)-1]
	}
	return nil
}

func (r *rendering) reload(ctx context.Context) error {
	r.tab.AllowNavigation()
	if err := r.tab.Navigate(ctx, r.url.WithFragment(), r.request.Referer); err != nil {
		return err
	}
	if err := r.tab.Settle(ctx, beforeScreenshot); err != nil {
		return err
	}
	if err := r.tab.BlockNavigation(ctx); err != nil {
		return err
	}
	return r.explorer.AcceptConsent(ctx)
}

// requestsForPage returns the answered GETs of the page's own URL.
func (p *pageCapture) requestsForPage() []*recorder.Exchange {
	return slices.DeleteFunc(p.loadsOf(p.url.String()), func(x *recorder.Exchange) bool { return x.Request.Method != http.MethodGet })
}

// checkGate notes a gate that still stands after the consent behavior.
func (r *rendering) checkGate(ctx context.Context) (err error) {
	r.gate, err = r.explorer.StandingGate(ctx, r.mainFrame())
	return err
}
