package coordinator

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/capture"
	"github.com/copal-archive/copal/internal/cluster"
	"github.com/copal-archive/copal/internal/crawl/frontier"
	"github.com/copal-archive/copal/internal/crawl/politeness"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// step is one transaction: it stores results, follows links and, if asked to, leases the pages that may start.
func (c *coordinator) step(ctx context.Context, results []taskResult, dispatch bool) (pages []*archive.Page, tasks []task, err error) {
	results, files := c.adopt(context.WithoutCancel(ctx), results)
	err = c.frontier.Update(ctx, func(tx *frontier.Tx) (err error) {
		for _, file := range files {
			if err := tx.MarkUploaded(ctx, file); err != nil {
				return err
			}
		}
		if pages, err = c.store(ctx, tx, results); err != nil {
			return err
		}
		c.done = 0
		for _, pages := range c.frontier.Outcomes() {
			c.done += pages
		}
		if c.moreLinks, err = tx.Follow(ctx); err != nil {
			return err
		}
		if c.nextDue, err = tx.QueueDue(ctx, time.Now()); err != nil || !dispatch {
			return err
		}
		tasks, err = c.lease(ctx, tx)
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	return pages, tasks, c.log.flush()
}

func (c *coordinator) store(ctx context.Context, tx *frontier.Tx, results []taskResult) (pages []*archive.Page, err error) {
	for _, result := range results {
		lease, ok := c.running[result.taskID]
		if !ok {
			c.cfg.Log.DebugContext(ctx, "dropped a stale result", "task", result.taskID)
			continue
		}
		visit := result.reply
		if visit.Declined != "" {
			c.warn("a worker has handed pages back", visit.Declined)
		}
		if visit.Unstarted || visit.Declined != "" {
			c.endLease(result.taskID)
			if err := tx.Release(ctx, lease, false); err != nil {
				return nil, err
			}
			continue
		}
		c.resultCount++
		c.log.add(lease, &visit.Result)
		c.endLease(result.taskID)
		c.pace(lease, &visit.Result)
		if err := tx.ApplyCookies(ctx, lease.URL.Site(), visit.Result.Cookies); err != nil {
			return nil, err
		}
		if err := tx.AddFacts(ctx, lease.URL.Site(), visit.Learned); err != nil {
			return nil, err
		}
		if visit.SessionLost != "" && !c.cfg.Single {
			err = c.pauseSite(ctx, tx, lease, visit.SessionLost)
		} else if (visit.Retry || visit.Flawed && lease.Failures == 0) && lease.Failures < c.cfg.Retries {
			c.cfg.Log.InfoContext(ctx, "a page is to be tried again", "url", visit.Page.URL, "reason", visit.Page.Reason)
			err = tx.Release(ctx, lease, true)
		} else if err = c.finish(ctx, tx, lease, visit); lease.Role != frontier.Index || visit.Broken {
			pages = append(pages, &visit.Page)
		}
		if err != nil {
			return nil, err
		}
	}
	return pages, nil
}

func (c *coordinator) finish(ctx context.Context, tx *frontier.Tx, lease frontier.Lease, result *cluster.Reply) error {
	visit := frontier.Result{
		Page: &result.Page, Links: result.Links, Withheld: result.Withheld, Indexes: result.Indexes, Modified: result.Modified,
		Known: result.Known, Content: result.Content,
		NoNewContent: result.Novelty < frontier.MinNovelty && lease.Attempt == 1, // another attempt finds nothing that the first did not
	}
	if result.AwaitsFile != "" && !c.workers.adopted[result.AwaitsFile] {
		visit.AwaitsFile, c.workers.files[result.AwaitsFile] = result.AwaitsFile, 0
	}
	for _, fetch := range result.Fetches {
		visit.Bytes += fetch.Length
	}
	if c.bytes += visit.Bytes; result.Page.Route == string(capture.Classic) && lease.Role == "" && !result.Unchanged {
		visit.Group = result.Group
	}
	if err := tx.Finish(ctx, lease, visit); err != nil || !result.Disproved {
		return err
	}
	c.cfg.Log.InfoContext(ctx, "pages that went classic are to be taken again in the browser", "like", result.Page.URL)
	return tx.RequeueGroup(ctx, result.Group)
}

// pace slows down on a host as its answers ask.
func (c *coordinator) pace(lease frontier.Lease, result *capture.Result) {
	refused := result.Page.Status == http.StatusTooManyRequests || result.Page.Status == http.StatusServiceUnavailable
	c.hosts.Adapt(lease.Host, time.Now(), politeness.Feedback{
		CrawlDelay: result.CrawlDelay, RetryAfter: result.RetryAfter, NoRequest: result.Unasked,
		Overloaded: result.Throttled || result.Retry && lease.Failures < c.cfg.Retries, Throttled: refused,
	})
}

func (c *coordinator) lease(ctx context.Context, tx *frontier.Tx) (tasks []task, err error) {
	for c.freeSlots() > 0 {
		host, ok := c.hosts.Next(time.Now())
		if !ok {
			break
		}
		if barred, err := c.blockIfFull(ctx, tx, host); err != nil {
			return nil, err
		} else if barred || !c.hosts.AdmitByAddress(host, time.Now()) {
			continue
		}
		lease, err := tx.Lease(ctx, host, c.hosts.Started(host))
		if errors.Is(err, frontier.ErrDropped) {
			continue
		} else if err != nil {
			return nil, err
		}
		c.hosts.Start(host, time.Now())
		carried, err := tx.Cookies(ctx, lease.URL.Site())
		if err != nil {
			return nil, err
		}
		t := c.newTask(lease, carried)
		if t.request.Facts, err = tx.Facts(ctx, lease.URL.Site()); err != nil {
			return nil, err
		}
		c.running[t.id], tasks = lease, append(tasks, t)
	}
	return tasks, nil
}

// pauseSite leaves a site that has logged Copal out, and the page that showed it, to a run with a new profile.
func (c *coordinator) pauseSite(ctx context.Context, tx *frontier.Tx, lease frontier.Lease, reason string) error {
	if site := lease.URL.Site(); c.paused[site] == "" {
		c.paused[site] = reason
		c.cfg.Log.WarnContext(ctx, "the session is lost, so the site is paused; log in again, and resume with the new profile", "site", site, "reason", reason)
	}
	return tx.Release(ctx, lease, false)
}

// blockIfFull holds back a host that is paused, has reached its limit, or will with the pages that are running.
func (c *coordinator) blockIfFull(ctx context.Context, tx *frontier.Tx, host string) (bool, error) {
	if len(c.paused) > 0 {
		if u, err := weburl.Parse("http://" + host); err == nil && c.paused[u.Site()] != "" {
			c.hosts.Block(host)
			return true, nil
		}
	}
	if c.cfg.HostLimit == (Limits{}) {
		return false, nil
	}
	usage, err := tx.Usage(ctx, host)
	usage.Pages += c.hosts.Running(host)
	if err != nil || !c.cfg.HostLimit.reachedBy(usage) {
		return false, err
	}
	c.hosts.Block(host)
	return true, nil
}

func (c *coordinator) endLease(taskID string) {
	c.hosts.End(c.running[taskID].Host, time.Now())
	delete(c.running, taskID)
	delete(c.workers.tasks, taskID)
}

// finishRun stores the last results of a worker that has stopped, and gives the other leases back.
func (c *coordinator) finishRun(ctx context.Context, results []taskResult) error {
	if len(c.running) == 0 {
		return nil
	}
	pages, _, err := c.step(ctx, results, false)
	for taskID := range c.running {
		c.endLease(taskID)
	}
	if err == nil {
		err = c.frontier.Update(ctx, func(tx *frontier.Tx) error { return tx.ReleaseAll(ctx) })
	}
	c.reportPages(pages)
	return err
}
