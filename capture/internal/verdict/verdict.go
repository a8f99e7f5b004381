// Package verdict says how a page's capture ended, and what its replay lacks.
package verdict

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/capture/internal/guard"
	"github.com/copal-archive/copal/capture/internal/pagelog"
	"github.com/copal-archive/copal/capture/internal/resources"
	"github.com/copal-archive/copal/internal/classify/notice"
	"github.com/copal-archive/copal/internal/net/recorder"
	"github.com/copal-archive/copal/internal/net/weburl"
)

var blockingStatuses = []int{
	http.StatusUnauthorized, http.StatusPaymentRequired, http.StatusForbidden,
	http.StatusTooManyRequests, http.StatusUnavailableForLegalReasons,
}

// A Capture is all that a page's verdict is made from.
type Capture struct {
	Page      *archive.Page // which Judge completes
	URL       *weburl.URL
	Seed      bool               // a person asked for URL itself
	Main      *recorder.Exchange // the page itself, after redirects; nil if it was not asked for
	Exchanges []*recorder.Exchange
	Text      string
	Fetcher   *resources.Fetcher
	Guard     *guard.Guard
	Log       *pagelog.Log

	Failure     string // why there is no page, if Main does not say
	Refusal     string // why a rule kept the page from being asked for
	LoginWall   string // how the page asks for a login, if it does
	SessionLost bool

	Gate    string             // what an entry gate that could not be passed asks for
	Entered *recorder.Exchange // the request for the page that followed a gate or a check, if any

	Check []*recorder.Exchange // those of a check that the browser has passed, which are no part of the page
	View  *View                // of Main; nil if that has no response

	canPlay *bool // once hasMedia has looked
}

// Judge writes in the page's record what the page is, what it lacks, and how its capture ended.
func (c *Capture) Judge() {
	if c.Main == nil {
		c.Page.Problems = c.Log.Problems
	} else {
		c.listResources()
		c.describePage()
	}
	c.Page.Outcome, c.Page.Reason = c.outcome()
	c.Page.Notes = c.Log.Notes
}

func (c *Capture) describePage() {
	final := c.Main.Request.URL
	if final.String() != c.URL.String() {
		c.Page.FinalURL = final.String()
	}
	if response := c.Main.State().Response; response != nil {
		c.Page.Status, c.Page.MIME = response.Status, response.Header.MediaType()
	}
	if c.Seed && final.Site() != c.URL.Site() {
		c.Log.Note("The seed redirects to another site, " + final.Host + ". To crawl that, give it as a seed.")
	}
}

// isClosedWithoutLogin reports whether a page that was asked for without the login wants one.
func (c *Capture) isClosedWithoutLogin() bool {
	return c.Page.Anonymous && !c.SessionLost && (wantsLogin(c.Page.Status) || c.LoginWall != "")
}

func (c *Capture) outcome() (archive.Outcome, string) {
	if c.Failure != "" {
		return archive.Failed, c.Failure
	} else if c.Refusal != "" {
		return archive.Skipped, c.Refusal
	}
	main, status := c.Main.State(), c.Page.Status
	softError := c.View.SoftError(c.URL)
	switch wall := cmp.Or(c.View.Wall(), c.LoginWall); {
	case c.isClosedWithoutLogin():
		return archive.Skipped, "its link is doubtful, so it was asked for without the login, and the site wants one"
	case wall != "":
		return archive.Blocked, wall
	case c.Gate != "":
		return archive.Blocked, fmt.Sprintf("an entry gate (%s) could not be passed", c.Gate)
	case main.Response == nil && main.Failure.Deliberate:
		return archive.Skipped, main.Failure.Reason
	case main.Response == nil:
		return archive.Failed, main.Failure.Reason
	case slices.Contains(blockingStatuses, status):
		return archive.Blocked, pagelog.DescribeStatus(status)
	case (status == http.StatusNotFound || status == http.StatusGone) && !c.Seed:
		return archive.Skipped, "a dead link: " + pagelog.DescribeStatus(status)
	case status >= http.StatusBadRequest:
		return archive.Failed, pagelog.DescribeStatus(status)
	case softError == notice.NotFound && !c.Seed:
		return archive.Skipped, "a dead link: " + softErrorReasons[softError]
	case softError != "":
		return archive.Failed, softErrorReasons[softError]
	case main.Failure != nil && !main.Failure.Deliberate:
		return archive.Partial, main.Failure.Reason
	}
	c.Page.Decide(c.Log.PartialReasons...)
	return c.Page.Outcome, c.Page.Reason
}
