package coordinator

import (
	"cmp"
	"slices"
	"time"

	"github.com/copal-archive/copal/internal/cluster"
	"github.com/copal-archive/copal/internal/sys/disk"
)

// Status is how a crawl stands.
type Status struct {
	Progress
	Workers   int         // on other machines
	Unshipped int         // files of theirs that pages are waiting for
	Trouble   string      // why no page can start, if none can
	Hosts     []HostQueue // the longest
}

// A HostQueue counts a host's pages.
type HostQueue struct {
	Host    string `json:"host"`
	Queued  int    `json:"queued"`
	Running int    `json:"running"`
}

// checkDisk pauses the crawl before its disk is full, and lets it go on when there is room.
func (c *coordinator) checkDisk() {
	before := c.shortage
	switch c.shortage = disk.Shortage(c.collection.Dir(), c.cfg.MinFree); {
	case c.shortage != nil && before == nil:
		c.cfg.Log.Warn("the crawl is paused", "reason", c.shortage)
	case c.shortage == nil && before != nil:
		c.cfg.Log.Warn("there is room on the disk again, and the crawl goes on")
	}
}

// tell takes the trouble that only its caller knows of, if any.
func (c *coordinator) tell(trouble error) {
	status := Status{Progress: c.progress(), Workers: c.workers.count, Unshipped: len(c.workers.files)}
	if trouble = cmp.Or(trouble, c.shortage); trouble != nil {
		status.Trouble = trouble.Error()
	} else if c.hosts.slots == 0 {
		status.Trouble = "no worker takes this crawl's pages: start one with `copal worker --redis URL`"
		if time.Since(c.began) > cluster.Lifetime { // workers may be starting with it
			c.warn("the crawl is waiting", status.Trouble)
		}
	}
	if c.cfg.OnStatus != nil {
		status.Hosts = c.hosts.longest()
		c.cfg.OnStatus(status)
	}
}

// longest looks at only so many hosts, since it runs every second.
func (s *schedule) longest() (queues []HostQueue) {
	const looked, shown = 10_000, 20
	for _, h := range s.hosts {
		if queues = append(queues, HostQueue{h.name, h.queued, h.running}); len(queues) == looked {
			break
		}
	}
	slices.SortFunc(queues, func(a, b HostQueue) int { return cmp.Or(b.Queued-a.Queued, cmp.Compare(a.Host, b.Host)) })
	return slices.Clone(queues[:min(len(queues), shown)])
}
