package coordinator

import (
	"context"
	"time"

	"github.com/copal-archive/copal/capture"
	"github.com/copal-archive/copal/internal/crawl/frontier"
	"github.com/copal-archive/copal/internal/crawl/politeness"
)

// notablePause is the length above which a host's pause is logged.
const notablePause = 10 * time.Second

// A HostWait says why a host's pages do not start.
type HostWait = politeness.Wait

// noteAvailability reports whether a page has failed by its host's fault, and is to wait for it. Only a URL that is
// known to work can tell that: on a host that has none, pages fail one by one, and the next run tries them again.
func (c *coordinator) noteAvailability(ctx context.Context, tx *frontier.Tx, lease frontier.Lease, result *capture.Result) (bool, error) {
	if result.Unasked {
		return false, nil
	}
	if result.Unavailable == "" {
		c.noteAnswer(lease.Host)
		return false, nil
	}
	knownGood, err := tx.KnownGood(ctx, lease)
	if err != nil {
		return false, err
	}
	canProbe := knownGood != "" && !c.cfg.Single && c.cfg.patch == nil
	if canProbe && result.Private {
		c.hosts.Hold(lease.Host, result.Unavailable)
		return true, nil
	}
	result.Retry = result.Retry || canProbe
	c.hosts.NoteFailure(lease.Host, canProbe, lease.Failures+1 >= c.cfg.Retries)
	return c.hosts.IsDown(lease.Host), nil
}

func (c *coordinator) noteProbe(lease frontier.Lease, result *capture.Result) {
	c.resultCount++
	if result.Unavailable == "" {
		c.noteAnswer(lease.Host)
		return
	}
	isNews := !c.hosts.IsDown(lease.Host)
	wait := c.hosts.NoteFailedProbe(lease.Host, time.Now(), result.Unavailable, result.RetryAfter)
	if isNews || time.Until(wait.Until) > notablePause && !wait.GivenUp {
		c.logWait(wait)
	}
}

func (c *coordinator) noteAnswer(host string) {
	if wasDown := c.hosts.NoteAnswer(host, time.Now()); wasDown > 0 {
		c.cfg.Log.Warn("a host answers again", "host", host, "after", wasDown.Round(time.Second))
	}
}

func (c *coordinator) logWait(wait HostWait) {
	c.cfg.Log.Warn("a host's pages are waiting", "host", wait.Host, "reason", wait.Reason, "until", wait.Until.Format(time.RFC3339))
}
