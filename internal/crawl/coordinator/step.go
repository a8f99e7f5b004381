package coordinator

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/capture"
	"github.com/copal-archive/copal/internal/cluster"
	"github.com/copal-archive/copal/internal/crawl/frontier"
	"github.com/copal-archive/copal/internal/crawl/politeness"
)

// step is one transaction: it stores results, follows links and, if asked to, leases the pages that may start.
func (c *coordinator) step(ctx context.Context, results []taskResult, dispatch bool) (pages []*archive.Page, tasks []task, err error) {
	results, files := c.registerUploads(context.WithoutCancel(ctx), results)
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
		if c.nextDue, err = tx.QueueDue(ctx, time.Now()); err != nil {
			return err
		}
		if err := c.checkPageLimit(ctx, tx); err != nil {
			return err
		}
		if !dispatch {
			return nil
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
		lease, ok := c.running[result.TaskID]
		if !ok {
			c.cfg.Log.DebugContext(ctx, "dropped a stale result", "task", result.TaskID)
			continue
		}
		c.endLease(result.TaskID)
		reply := result.Reply
		if reply.Declined != "" {
			c.warn("a worker has handed pages back", reply.Declined)
		}
		if result.notStarted || reply.Declined != "" {
			if err := tx.Release(ctx, lease, false); err != nil {
				return nil, err
			}
			continue
		}
		if reply.Probed {
			c.noteProbe(lease, &reply.Result)
			if err := tx.Release(ctx, lease, false); err != nil {
				return nil, err
			}
			continue
		}
		done, err := c.storeReply(ctx, tx, lease, reply)
		if err != nil {
			return nil, err
		}
		hasPageRecord := lease.Role != frontier.Index && !reply.Resource || reply.Broken
		if done && hasPageRecord {
			pages = append(pages, &reply.Page)
		}
	}
	return pages, nil
}

// storeReply reports whether the page is done, or else queued again.
func (c *coordinator) storeReply(ctx context.Context, tx *frontier.Tx, lease frontier.Lease, reply *cluster.Reply) (done bool, err error) {
	c.resultCount++
	c.log.add(lease, &reply.Result)
	isHostsFault, err := c.noteAvailability(ctx, tx, lease, &reply.Result)
	if err != nil {
		return false, err
	}
	c.adaptPace(lease, &reply.Result)
	if err := tx.ApplyCookies(ctx, lease.URL.Site(), reply.Result.Cookies); err != nil {
		return false, err
	}
	if err := tx.AddFacts(ctx, lease.URL.Site(), reply.Learned); err != nil {
		return false, err
	}
	if reply.SessionLost != "" && !c.cfg.Single {
		return false, c.pauseSite(ctx, tx, lease, reply.SessionLost)
	}
	if isHostsFault {
		return false, tx.Release(ctx, lease, false)
	}
	if reply.Postponed {
		if _, err := tx.Identify(ctx, lease, false); err != nil {
			return false, err
		}
		return false, tx.Release(ctx, lease, false)
	}
	mayDoBetter := reply.Retry || reply.Flawed && lease.Failures == 0
	if mayDoBetter && lease.Failures < c.cfg.Retries {
		c.cfg.Log.InfoContext(ctx, "a page is to be tried again", "url", reply.Page.URL, "reason", reply.Page.Reason)
		return false, tx.Release(ctx, lease, true)
	}
	return true, c.finishPage(ctx, tx, lease, reply)
}

func (c *coordinator) finishPage(ctx context.Context, tx *frontier.Tx, lease frontier.Lease, reply *cluster.Reply) error {
	lease, err := tx.Identify(ctx, lease, reply.Resource)
	if err != nil {
		return err
	}
	result := frontier.Result{
		Page: &reply.Page, Links: reply.Links, Withheld: reply.Withheld, Indexes: reply.Indexes, Modified: reply.Modified,
		Alternates: reply.Alternates, Known: reply.Known, Content: reply.Content,
		NoNewContent: reply.Novelty < frontier.MinNovelty && lease.Attempt == 1, // another attempt finds nothing that the first did not
		Evidence:     evidenceOf(&reply.Result, lease),
		IsUnread:     isUnread(lease, &reply.Result),
	}
	if reply.AwaitsFile != "" && c.remote.AwaitFile(reply.AwaitsFile) {
		result.AwaitsFile = reply.AwaitsFile
	}
	for _, fetch := range reply.Fetches {
		result.Bytes += fetch.Length
	}
	c.bytes += result.Bytes
	if lease.Version > 0 {
		c.retries = max(0, c.retries-1)
	}
	if reply.Page.Route == string(capture.Classic) && lease.Role == "" && !reply.Unchanged {
		result.Group = reply.Group
	}
	if err := tx.Finish(ctx, lease, result); err != nil {
		return err
	}
	if !reply.Disproved {
		return nil
	}
	c.cfg.Log.InfoContext(ctx, "similar pages that were captured without a browser are captured again with one", "like", reply.Page.URL)
	return tx.RequeueGroup(ctx, reply.Group)
}

func evidenceOf(result *capture.Result, lease frontier.Lease) frontier.Evidence {
	hints := &result.Hints
	return frontier.Evidence{
		IsKnown: lease.Attempt == 1, Own: result.OwnContent, Words: result.Words, Passage: result.Passage,
		Canonical: hints.Canonical, NoIndex: hints.NoIndex, NoFollow: hints.NoFollow, NoFollowLinks: hints.NoFollowLinks,
		IsSitemap: hints.IsSitemap, IsFeed: hints.IsFeed, IsData: hints.IsData,
	}
}

// adaptPace slows down on a host as its responses ask.
func (c *coordinator) adaptPace(lease frontier.Lease, result *capture.Result) {
	throttled := result.Page.Status == http.StatusTooManyRequests || result.Page.Status == http.StatusServiceUnavailable
	wait := c.hosts.Adapt(lease.Host, time.Now(), politeness.Feedback{
		CrawlDelay: result.CrawlDelay, RetryAfter: result.RetryAfter, NoRequest: result.Unasked,
		Overloaded: result.Throttled || result.Retry && lease.Failures < c.cfg.Retries, Throttled: throttled,
		Reason: cmp.Or(result.Page.Reason, "it answered 429 or 503"),
	})
	if time.Until(wait.Until) > notablePause {
		c.logWait(wait)
	}
}

func (c *coordinator) lease(ctx context.Context, tx *frontier.Tx) (tasks []task, err error) {
	c.updateSlots()
	for c.freeSlots() > 0 {
		host, ok := c.hosts.Next(time.Now())
		if !ok {
			break
		}
		allowed, err := c.allowanceOf(ctx, tx, host)
		if err != nil {
			return nil, err
		}
		if allowed == allowNothing {
			c.hosts.Block(host)
			continue
		}
		if !c.hosts.AdmitByAddress(host, time.Now()) {
			continue
		}
		lease, err := c.leaseOn(ctx, tx, host, allowed)
		if errors.Is(err, frontier.ErrTooEarly) {
			c.hosts.Block(host)
			continue
		}
		if errors.Is(err, frontier.ErrDropped) {
			continue
		}
		if err != nil {
			return nil, err
		}
		c.hosts.Start(host, time.Now())
		cookies, err := tx.Cookies(ctx, lease.URL.Site())
		if err != nil {
			return nil, err
		}
		facts, err := tx.Facts(ctx, lease.URL.Site())
		if err != nil {
			return nil, err
		}
		t := c.newTask(lease, cookies, facts)
		if c.hosts.WantsProbe(host) { // it holds the page's lease, so that it travels and is lost as any task does
			if t.Request.Probe, err = tx.KnownGood(ctx, lease); err != nil {
				return nil, err
			}
		}
		c.running[t.ID] = lease
		tasks = append(tasks, t)
	}
	return tasks, nil
}

// pauseSite leaves a site that has logged Copal out, and the page that showed it, to a run with a new profile.
func (c *coordinator) pauseSite(ctx context.Context, tx *frontier.Tx, lease frontier.Lease, reason string) error {
	if site := lease.URL.Site(); c.paused[site] == "" {
		c.paused[site] = reason
		c.cfg.Log.WarnContext(ctx, "the session is lost, so the site is paused; log in again, and resume with the new profile",
			"site", site, "reason", reason)
	}
	return tx.Release(ctx, lease, false)
}

func (c *coordinator) endLease(taskID string) {
	c.hosts.End(c.running[taskID].Host, time.Now())
	delete(c.running, taskID)
	c.remote.RemoveTask(taskID)
}

// finishRun stores the last results of a dispatcher that has stopped, and releases the other leases.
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
