package capture

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/browser"
	"github.com/copal-archive/copal/capture/internal/viewercheck"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// A ViewerCheck is what came of opening a page in the readers' viewer.
type ViewerCheck struct {
	Faults     []string // what fails there, and did not in the Replay
	Screenshot []byte   // a PNG
}

// CheckViewer opens the address at which a server of Copal's shows page, and compares that with its replay. Chrome reaches no other server.
func (c *Capturer) CheckViewer(ctx context.Context, address string, page *archive.Page, replay *Replay) (*ViewerCheck, error) {
	u, err := weburl.Parse(address)
	if err != nil {
		return nil, err
	}
	if c.pool == nil {
		return nil, errors.New("the viewer needs a browser, which the classic mode has not")
	}
	relay := viewercheck.NewRelay(u.Origin())
	defer relay.Close()
	tab, closeTab, err := c.openTab(ctx, relay.Serve, browser.TabOptions{Traffic: relay, Scripts: []string{viewercheck.Script}})
	if err != nil {
		return nil, err
	}
	defer closeTab()
	shown, err := viewercheck.Show(ctx, tab, address, time.Now().Add(c.options.PageTimeout))
	if ctx.Err() != nil {
		return nil, ctx.Err()
	} else if err != nil {
		return &ViewerCheck{Faults: []string{"it cannot be read: " + err.Error()}}, nil
	}
	expected := viewercheck.Expected{Page: page, Text: replay.Text, ScriptErrors: slices.Concat(page.ScriptErrors, replay.Page.ScriptErrors)}
	for _, finding := range replay.Findings {
		if finding.Kind != Fuzzy {
			expected.Unanswered = append(expected.Unanswered, finding.URL)
		}
	}
	return &ViewerCheck{Faults: shown.Faults(expected), Screenshot: shown.Screenshot}, nil
}
