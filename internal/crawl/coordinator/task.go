package coordinator

import (
	"fmt"
	"net/http"
	"time"

	"github.com/google/uuid"

	"github.com/copal-archive/copal/capture"
	"github.com/copal-archive/copal/internal/cluster"
	"github.com/copal-archive/copal/internal/crawl/frontier"
	"github.com/copal-archive/copal/queue"
)

type task struct {
	id        string
	host      string
	queueName string // "" if it is for this machine
	request   capture.Request
}

func (c *coordinator) newTask(lease frontier.Lease, carried []*http.Cookie) task {
	// Every attempt at one version has the same page id, so a page that is taken again after a kill is still one page.
	pageID := uuid.NewSHA1(uuid.NameSpaceOID, fmt.Appendf(nil, "%s/%d/%d", c.frontier.ID(), lease.ID, lease.Version))
	request := capture.Request{
		URL: lease.URL.WithFragment(), ID: pageID.String(), Referer: lease.Referer, Seed: lease.Depth == 0, Cookies: carried,
		Robots: c.cfg.Robots, Sitemaps: c.cfg.Sitemaps && lease.Depth == 0, Index: lease.Role == frontier.Index, Redo: lease.Role == frontier.Redo,
	}
	request.Known, request.Fresh, request.Urgent = lease.Known, lease.Fresh, c.cfg.Single
	if lease.IsChangeLog() {
		const disorder = time.Hour // lines may come this late; one that is read twice does no harm
		request.Seed, request.Sitemaps, request.Robots, request.ChangesSince = false, false, false, new(lease.Position.Add(-disorder))
	} else if lease.Role == frontier.Search {
		request.URL, request.Sitemaps, request.Known, request.Search = lease.URL.String(), false, "", searchIn(lease.URL)
	}
	t := task{id: fmt.Sprintf("%d.%d", lease.ID, lease.Attempt), host: lease.Host, request: request}
	if c.cfg.Cluster != nil && len(c.running)-len(c.workers.tasks) >= c.cfg.Concurrency { // this machine has all that it can take
		t.queueName = cluster.QueueName(c.cfg.Cluster.Options.Mode, c.priorityOf(lease))
		c.workers.tasks[t.id] = &errand{Task: queue.Task{ID: t.id, Lane: t.queueName}}
	}
	return t
}

func (c *coordinator) priorityOf(lease frontier.Lease) cluster.Priority {
	switch {
	case c.cfg.Single:
		return cluster.Curator
	case lease.Attempt > 1 && lease.Version == 0:
		return cluster.Patch
	}
	return cluster.Bulk
}
