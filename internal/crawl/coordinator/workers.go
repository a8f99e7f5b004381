package coordinator

import (
	"context"

	"github.com/copal-archive/copal/internal/cluster"
	"github.com/copal-archive/copal/internal/crawl/frontier"
)

func (c *coordinator) publishConfig(ctx context.Context, connection *cluster.Dispatcher) (err error) {
	config := *c.cfg.Cluster
	if config.Options.Archive.Store, err = c.collection.Store(); err != nil {
		return err
	}
	return connection.PublishConfig(ctx, config)
}

// checkHeartbeats counts the workers' slots, and reclaims the tasks and the files that none of them holds.
func (c *coordinator) checkHeartbeats(ctx context.Context, connection *cluster.Dispatcher) error {
	if c.cfg.Cluster == nil {
		return nil
	}
	report, err := connection.CheckHeartbeats(ctx, c.draining)
	if err != nil {
		c.setWorkers(0, 0)
		return err
	}
	c.setWorkers(report.Workers, report.Slots)
	for name, reason := range report.Refused {
		c.warn("a worker is refused", name+": "+reason.Error())
	}
	if len(report.LostTasks)+len(report.LostFiles) == 0 {
		return nil
	}
	return c.reclaim(ctx, report.LostTasks, report.LostFiles)
}

func (c *coordinator) setWorkers(count, slots int) {
	c.workerCount, c.workerSlots = count, slots
	c.updateSlots()
}

// reclaim queues again the pages of lost tasks, and those of lost files that did not reach the store.
func (c *coordinator) reclaim(ctx context.Context, tasks, files []string) (err error) {
	var uploaded map[string]bool
	if len(files) > 0 {
		if uploaded, err = c.collection.RegisterAll(ctx); err != nil {
			c.warn("the store cannot be read", err.Error())
			files = nil // they may well be there, so a later check decides
		}
	}
	lostPages := 0
	err = c.frontier.Update(ctx, func(tx *frontier.Tx) error {
		for _, id := range tasks {
			if err := tx.Release(ctx, c.running[id], false); err != nil {
				return err
			}
			c.endLease(id)
		}
		for _, file := range files {
			pages, err := c.reclaimFile(ctx, tx, file, uploaded[file])
			if err != nil {
				return err
			}
			lostPages += pages
		}
		return nil
	})
	if lostPages > 0 || len(tasks) > 0 && !c.draining {
		c.cfg.Log.WarnContext(ctx, "a worker is lost, and its pages are captured again", "running", len(tasks), "unshipped", lostPages)
	}
	return err
}

func (c *coordinator) reclaimFile(ctx context.Context, tx *frontier.Tx, file string, uploaded bool) (lostPages int, err error) {
	c.remote.RemoveFile(file)
	if uploaded {
		return 0, tx.MarkUploaded(ctx, file)
	}
	return tx.RequeueLost(ctx, file)
}

// registerUploads indexes the files whose manifests are among the results, and returns the other results.
func (c *coordinator) registerUploads(ctx context.Context, results []taskResult) (replies []taskResult, files []string) {
	for _, result := range results {
		if result.Reply != nil {
			replies = append(replies, result)
			continue
		}
		file, err := c.collection.Register(ctx, result.Manifest)
		if err != nil { // no heartbeat lists the file any longer, so reclaim will look for it
			c.warn("a worker's file could not be registered", err.Error())
			continue
		}
		c.remote.MarkUploaded(file)
		files = append(files, file)
	}
	return replies, files
}
