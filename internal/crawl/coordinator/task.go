package coordinator

import (
	"fmt"
	"net/http"
	"time"

	"github.com/google/uuid"

	"github.com/copal-archive/copal/capture"
	"github.com/copal-archive/copal/internal/cluster"
	"github.com/copal-archive/copal/internal/crawl/frontier"
	"github.com/copal-archive/copal/internal/format/oaipmh"
	"github.com/copal-archive/copal/internal/net/formurl"
)

// changeLogOverlap is how late a change log's lines may come. A line that is read twice does no harm.
const changeLogOverlap = time.Hour

// A task is a leased page on its way to a dispatcher.
type task struct {
	cluster.Assignment
	host string
}

// newTask gives the page to other machines if this one has all that it can run.
func (c *coordinator) newTask(lease frontier.Lease, cookies []*http.Cookie, facts []string) task {
	t := task{host: lease.Host}
	t.ID = fmt.Sprintf("%d.%d", lease.ID, lease.Attempt)
	t.Request = c.newRequest(lease)
	t.Request.Cookies, t.Request.Facts = cookies, facts
	runningHere := len(c.running) - c.remote.TaskCount()
	if c.cfg.Cluster != nil && runningHere >= c.cfg.Concurrency+c.silent.count() {
		t.QueueName = cluster.QueueName(c.cfg.Cluster.Options.Mode, c.priorityOf(lease))
		c.remote.AddTask(t.ID, t.QueueName)
	}
	return t
}

func (c *coordinator) newRequest(lease frontier.Lease) capture.Request {
	isSeed := lease.Depth == 0
	request := capture.Request{
		URL: lease.URL.WithFragment(), ID: c.pageID(lease.ID, lease.Version), Referer: formurl.WithoutPayload(lease.Referer),
		Seed: isSeed, Urgent: c.cfg.Single, Alone: c.cfg.Single, Robots: c.cfg.Robots, Sitemaps: c.cfg.Sitemaps && isSeed,
		Index: lease.Role == frontier.Index, Redo: lease.Role == frontier.Redo, Known: lease.Known, Content: lease.Content, Fresh: lease.Fresh,
	}
	switch {
	case lease.IsChangeLog():
		request.Seed, request.Sitemaps, request.Robots = false, false, false
		request.ChangesSince = new(lease.Position.Add(-changeLogOverlap))
		if oaipmh.IsList(lease.URL) {
			request.Known = "" // its first part says nothing of the others
		}
		if oaipmh.IsList(lease.URL) && lease.Position.Unix() > 0 {
			request.URL = oaipmh.Since(lease.URL, *request.ChangesSince).String()
		}
	case lease.Role == frontier.Search:
		request.URL = lease.URL.String()
		request.Search = searchIn(lease.URL)
		request.Sitemaps, request.Known = false, ""
	case lease.MustBePage():
	case lease.OverLimit:
		request.Expect = capture.ExpectNoPage
	case lease.Role == frontier.Alternate:
		request.Expect = capture.ExpectAlternate
	case lease.Role == "":
		request.Expect = capture.ExpectLink
		request.Restore = c.isRestoring && lease.Attempt == 1
	}
	return request
}

// pageID is the same for every attempt at one version, so a page that is captured again after a kill is still one page.
func (c *coordinator) pageID(url int64, version int) string {
	return uuid.NewSHA1(uuid.NameSpaceOID, fmt.Appendf(nil, "%s/%d/%d", c.frontier.ID(), url, version)).String()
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
