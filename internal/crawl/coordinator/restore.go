package coordinator

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"iter"
	"os"
	"path/filepath"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/crawl/frontier"
	"github.com/copal-archive/copal/internal/crawl/scope"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// hasLostFrontier reports whether there is a log of a crawl that the frontier does not know.
func (c *coordinator) hasLostFrontier(ctx context.Context) (bool, error) {
	hasSeeds, err := c.frontier.HasSeeds(ctx)
	info, noLog := os.Stat(filepath.Join(c.dir, LogFile))
	return !hasSeeds && noLog == nil && info.Size() > 0, err
}

// restoreFrontier begins the crawl again, from the log's seeds unless it has been given some.
func (c *coordinator) restoreFrontier(ctx context.Context) error {
	c.cfg.Log.WarnContext(ctx, "the crawl's queue is lost, so it is made again from the seeds and the stored pages")
	hasSeeds, err := c.frontier.HasSeeds(ctx)
	if err == nil && !hasSeeds {
		err = c.frontier.AddSeeds(ctx, seedsInLog(c.dir), c.cfg.Scope)
	}
	if err != nil {
		return err
	}
	return c.frontier.Update(ctx, func(tx *frontier.Tx) error { return tx.SetRestoring(ctx, !c.cfg.Recrawl) })
}

func seedsInLog(dir string) iter.Seq2[scope.Seed, error] {
	return func(yield func(scope.Seed, error) bool) {
		file, err := os.Open(filepath.Join(dir, LogFile))
		if err != nil {
			yield(scope.Seed{}, err)
			return
		}
		defer file.Close()
		for lines := bufio.NewReader(file); err == nil; {
			var text []byte
			var line logLine
			text, err = lines.ReadBytes('\n')
			if json.Unmarshal(text, &line) != nil || line.Outcome == "" || line.Via != "" || line.Revised {
				continue
			}
			if u, badURL := weburl.Parse(line.URL); badURL == nil && !yield(scope.Seed{URL: u}, nil) {
				return
			}
		}
		if !errors.Is(err, io.EOF) {
			yield(scope.Seed{}, err)
		}
	}
}

// retakeLostPages queues the pages that a missing or damaged file has cost.
func (c *coordinator) retakeLostPages(ctx context.Context) (err error) {
	if c.damage, err = c.readDamage(); err != nil {
		return err
	}
	return c.frontier.Update(ctx, func(tx *frontier.Tx) error {
		pages, err := tx.RequeueURLs(ctx, c.damage.Pages)
		c.reopened["their records are lost"] = pages
		c.retries += pages
		return err
	})
}

// acceptMendedLoss lets later commands succeed again, if every page that the loss had cost has been captured anew.
func (c *coordinator) acceptMendedLoss() error {
	if len(c.damage.Pages) == 0 { // then what it cost is older versions, or is unknown, and the operator must decide
		return nil
	}
	if now, err := c.readDamage(); err != nil || len(now.Pages) > 0 {
		return err
	}
	return c.collection.AcceptLosses()
}

func (c *coordinator) readDamage() (archive.Damage, error) {
	if !c.collection.HasDamage() {
		return archive.Damage{}, nil
	}
	reader, err := archive.Read(c.collection.Dir())
	if err != nil {
		return archive.Damage{}, err
	}
	defer reader.Close()
	return reader.Audit(context.Background())
}
