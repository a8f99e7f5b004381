package coordinator

import (
	"cmp"
	"time"

	"github.com/copal-archive/copal/internal/cluster"
	"github.com/copal-archive/copal/internal/crawl/politeness"
	"github.com/copal-archive/copal/internal/sys/disk"
)

// Status is the state of a running crawl.
type Status struct {
	Progress
	Workers        int         // on other machines
	PendingUploads int         // files of theirs that pages are waiting for
	Trouble        string      // why no page can start, if none can
	Hosts          []HostQueue // the longest
}

// A HostQueue counts a host's pages.
type HostQueue = politeness.HostQueue

// checkDisk pauses the crawl before its disk is full, and lets it go on when there is room.
func (c *coordinator) checkDisk() {
	before := c.diskFull
	c.diskFull = disk.Shortage(c.collection.Dir(), c.cfg.MinFree)
	switch {
	case c.diskFull != nil && before == nil:
		c.cfg.Log.Warn("the crawl is paused", "reason", c.diskFull)
	case c.diskFull == nil && before != nil:
		c.cfg.Log.Warn("there is room on the disk again, and the crawl goes on")
	}
}

// reportStatus calls OnStatus. Its caller may pass an error that keeps pages from starting.
func (c *coordinator) reportStatus(trouble error) {
	status := Status{Progress: c.progressWithWaits(), Workers: c.workerCount, PendingUploads: c.remote.FileCount()}
	trouble = cmp.Or(trouble, c.diskFull)
	if trouble != nil {
		status.Trouble = trouble.Error()
	} else if c.hosts.Slots() == 0 {
		status.Trouble = "no worker takes this crawl's pages: start one with `copal worker --redis URL`"
		if time.Since(c.began) > cluster.HeartbeatTimeout { // workers may be starting with it
			c.warn("the crawl is waiting", status.Trouble)
		}
	}
	if c.cfg.OnStatus != nil {
		status.Hosts = c.hosts.LongestQueues()
		c.cfg.OnStatus(status)
	}
}

// warn logs a message no more than once a minute.
func (c *coordinator) warn(message, reason string) {
	if time.Since(c.warnedAt[message]) > time.Minute {
		c.warnedAt[message] = time.Now()
		c.cfg.Log.Warn(message, "reason", reason)
	}
}
