package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/copal-archive/copal/capture"
	"github.com/copal-archive/copal/internal/sys/disk"
	"github.com/copal-archive/copal/queue"
)

// How often a Heartbeat or a CrawlConfig is renewed, and how long it lasts if it is not.
const (
	HeartbeatInterval = time.Second
	HeartbeatTimeout  = 6 * time.Second
)

// A Heartbeat says that a worker is alive, and what it holds.
type Heartbeat struct {
	Slots map[capture.Mode]int `json:"slots"`
	Held  []string             `json:"held"` // its running tasks, by taskKey, and the files that it has yet to upload
}

func taskKey(crawl, taskID string) string { return crawl + "/" + taskID }

// sendHeartbeats runs until ctx ends. It fails if a heartbeat has expired, since the worker's pages have then been reclaimed.
func (w *worker) sendHeartbeats(ctx context.Context, redis *queue.Redis) error {
	last := time.Now()
	for {
		if gap := time.Since(last); gap > HeartbeatTimeout {
			return fmt.Errorf("%w: this worker sent no heartbeat for %v", queue.ErrLost, gap.Round(time.Second))
		}
		last = time.Now()
		if err := w.sendHeartbeat(ctx, redis); err != nil {
			return err
		}
		select {
		case <-time.After(HeartbeatInterval):
		case <-ctx.Done():
			return nil
		}
	}
}

func (w *worker) sendHeartbeat(ctx context.Context, redis *queue.Redis) error {
	heartbeat, status := w.heartbeat()
	entry, err := json.Marshal(heartbeat)
	if err != nil {
		return err
	}
	// First, so that a crawl of another version can name the worker that it refuses.
	if err := redis.Registry(WorkerRegistry).Post(ctx, w.name, entry, HeartbeatTimeout); err != nil {
		return err
	}
	if err := checkCrawlVersions(ctx, redis); err != nil {
		return err
	}
	w.OnStatus(status)
	return nil
}

// checkCrawlVersions fails if there are crawls, and all are of another protocol version.
func checkCrawlVersions(ctx context.Context, redis *queue.Redis) error {
	crawls, incompatible, err := redis.Registry(CrawlRegistry).All(ctx)
	if err != nil {
		return err
	}
	if len(crawls) > 0 || len(incompatible) == 0 {
		return nil
	}
	name := slices.Min(slices.Collect(maps.Keys(incompatible)))
	return fmt.Errorf("this worker is refused by the crawl %s: %w", name, incompatible[name])
}

func (w *worker) heartbeat() (Heartbeat, Status) {
	w.mu.Lock()
	heartbeat := Heartbeat{Slots: w.slots, Held: slices.Collect(maps.Keys(w.running))}
	status := Status{Running: len(w.running), Crawls: len(w.sessions)}
	sessions := slices.Collect(maps.Values(w.sessions))
	w.mu.Unlock()

	for _, s := range sessions {
		files, uploadErr := s.pendingUploads()
		heartbeat.Held = append(heartbeat.Held, files...)
		status.PendingUploads += len(files)
		if uploadErr != nil {
			status.Trouble = uploadErr.Error()
		}
	}
	if err := disk.Shortage(os.TempDir(), w.MinFree); err != nil {
		status.Trouble = err.Error()
	}
	select {
	case <-w.Drain:
		heartbeat.Slots = nil
		status.Trouble = "draining"
	default:
	}
	return heartbeat, status
}

// A HeartbeatReport is what a coordinator learns from one check of the workers' heartbeats.
type HeartbeatReport struct {
	Workers, Slots int              // for the crawl's mode
	Refused        map[string]error // by the worker's name

	// What no worker holds any longer. It stays among the Leases until the coordinator has reclaimed it.
	LostTasks, LostFiles []string
}

// CheckHeartbeats is to be called once every HeartbeatInterval. With cancelPending, the tasks
// that no worker has started are cancelled, and reported as lost.
func (d *Dispatcher) CheckHeartbeats(ctx context.Context, cancelPending bool) (HeartbeatReport, error) {
	entries, incompatible, err := d.redis.Registry(WorkerRegistry).All(ctx)
	if err != nil {
		return HeartbeatReport{}, err
	}
	report := HeartbeatReport{Refused: incompatible}
	held := map[string]bool{}
	for name, entry := range entries {
		var heartbeat Heartbeat
		if err := json.Unmarshal(entry, &heartbeat); err != nil {
			report.Refused[name] = fmt.Errorf("reading its heartbeat: %w", err)
			continue
		}
		for _, key := range heartbeat.Held {
			held[key] = true
		}
		if slots := heartbeat.Slots[d.config.Options.Mode]; slots > 0 {
			report.Workers++
			report.Slots += slots
		}
	}
	report.LostFiles = d.leases.lostFiles(held)
	report.LostTasks, err = d.lostTasks(held, cancelPending)
	return report, err
}
