package coordinator

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/crawl/frontier"
)

// A revision is a page's present verdict, where the frontier has another or the page is to be captured again.
type revision struct {
	frontier.Done
	page    *archive.Page
	requeue string // why, if it is
}

// reviseVerdicts makes the frontier count each incomplete page as the archive now does: a patch, or a later page,
// may have brought what it lacked. At a run's start, it also queues the pages whose links are yet to be had,
// and those that one of the reasons applies to.
func (c *coordinator) reviseVerdicts(ctx context.Context, atStart bool, reasons ...reason) (err error) {
	selected := frontier.Incomplete
	if len(reasons) > 0 {
		selected = reasons[len(reasons)-1].among
	}
	var revised []string
	if c.cfg.patch != nil && atStart {
		revised = c.cfg.patch.Revised
	}
	if err := c.collection.Flush(); err != nil {
		return err
	}
	var reader *archive.Reader
	for batch, err := range c.frontier.Pages(ctx, selected, revised) {
		if err != nil {
			return err
		}
		if reader == nil {
			if reader, err = archive.Read(c.collection.Dir()); err != nil {
				return err
			}
			defer reader.Close()
		}
		revisions, err := c.revisionsOf(reader, batch, atStart, reasons)
		if err != nil {
			return err
		}
		if err := c.frontier.Update(ctx, func(tx *frontier.Tx) error { return c.storeRevisions(ctx, tx, revisions) }); err != nil {
			return err
		}
	}
	return c.log.flush()
}

func (c *coordinator) revisionsOf(
	reader *archive.Reader, batch []frontier.Done, atStart bool, reasons []reason,
) (revisions []revision, err error) {
	for _, done := range batch {
		page, err := latestCapture(reader, c.pageID(done.ID, done.Version-1))
		if errors.Is(err, archive.ErrStore) {
			return nil, err
		}
		if err != nil || page == nil { // `copal check` reports a damaged record
			continue
		}
		why := slices.IndexFunc(reasons, func(r reason) bool { return r.applies(page) })
		isHadWithoutLinks := done.Outcome.LacksPage() && page.Outcome.HasPage()
		switch {
		case why >= 0:
			revisions = append(revisions, revision{Done: done, requeue: reasons[why].text})
		case isHadWithoutLinks && atStart && c.cfg.patch == nil:
			revisions = append(revisions, revision{Done: done, requeue: "their links are yet to be followed"})
		case isHadWithoutLinks: // the crawl's next run captures it
		case done.Outcome != page.Outcome:
			revisions = append(revisions, revision{Done: done, page: page})
			if err := c.keepVerdict(page); err != nil {
				return nil, err
			}
		}
	}
	return revisions, nil
}

func latestCapture(reader *archive.Reader, id string) (*archive.Page, error) {
	page, err := reader.Page(id)
	if err != nil || page == nil {
		return nil, err
	}
	replacement, err := reader.Replacement(page)
	return cmp.Or(replacement, page), err
}

// keepVerdict writes a page's record again if it says something else, so that other tools agree too.
func (c *coordinator) keepVerdict(page *archive.Page) error {
	stored, err := c.collection.Page(page.ID)
	if err != nil || stored == nil || stored.Outcome == page.Outcome {
		return err
	}
	return c.collection.WritePage(page)
}

func (c *coordinator) storeRevisions(ctx context.Context, tx *frontier.Tx, revisions []revision) error {
	for _, r := range revisions {
		if r.requeue != "" {
			c.reopened[r.requeue]++
			if r.Outcome != archive.Skipped {
				c.retries++
			}
			if err := tx.Retry(ctx, r.Done); err != nil {
				return err
			}
			continue
		}
		c.log.addRevision(r.page)
		if err := tx.SetOutcome(ctx, r.Done, r.page.Outcome); err != nil {
			return err
		}
	}
	return nil
}
