package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/server"
)

type checkCommand struct {
	Paths   []string `arg:"" name:"path" help:"A collection, or any tool's WARC, ARC or WACZ file."`
	Reindex bool     `help:"First rebuild a collection's index from its WARC files, or a server's database if it is damaged."`

	AcceptLoss bool `help:"Stop counting the collection's missing and damaged files as faults. The pages that they cost stay failed."`
}

func (*checkCommand) Help() string { return "Example:\n\n\tcopal check harvest old/*.warc.gz" }

func (c *checkCommand) Run(ctx context.Context, out *output) (verdict error) {
	unchecked := 0
	for _, path := range c.Paths {
		switch err := c.check(ctx, path, out); {
		case err == nil:
		case errors.Is(err, errIncomplete):
			verdict = err
		case ctx.Err() != nil, len(c.Paths) == 1:
			return err
		default: // one bad path must not end a night's checking
			out.say("copal: %v", err)
			unchecked++
		}
	}
	if unchecked > 0 {
		return fmt.Errorf("%d of %d paths could not be checked", unchecked, len(c.Paths))
	}
	return verdict
}

func (c *checkCommand) check(ctx context.Context, path string, out *output) error {
	out.setStatus("Checking " + path + "...")
	if c.Reindex && server.IsDir(path) {
		return rebuildServer(ctx, path, out)
	}
	if err := c.mend(ctx, path, out); err != nil {
		return err
	}
	summary, err := archive.Check(ctx, path, func(fault archive.Fault) {
		out.result(fault)
		out.say("%v", fault)
	})
	if err != nil {
		return err
	}
	out.result(struct {
		Path string `json:"path"`
		archive.CheckSummary
	}{path, summary})
	out.say("%s: %s in %s (%s), %s.", path,
		count(summary.Records, "record"), count(summary.Files, "file"), humanize.Bytes(uint64(summary.Bytes)), count(summary.Faults, "fault"))
	if summary.Elsewhere > 0 {
		out.say("Not checked: the originals of %s, which are in the archive of a --dedupe-from index.", count(summary.Elsewhere, "revisit"))
	}
	if summary.SignedBy != "" {
		out.say("Signed by %s.", summary.SignedBy)
	}
	if summary.Faults == 0 {
		return nil
	}
	if damage, err := archive.AuditCollection(ctx, path); err == nil && len(damage.Files) > 0 { // or the faults say all that is known
		out.sayLostPages(damage.Pages, len(damage.Pages))
	} else if archive.IsCollection(path) && !c.Reindex {
		out.say("If records are damaged, --reindex notes which, so that every command counts their pages as lost.")
	}
	return errIncomplete
}

func (c *checkCommand) mend(ctx context.Context, dir string, out *output) error {
	if !c.Reindex && !c.AcceptLoss {
		return nil
	}
	if err := rebuildCollection(ctx, dir, out); err != nil || !c.AcceptLoss {
		return err
	}
	collection, err := archive.Open(dir, archive.Options{Log: out.log})
	if err != nil {
		return err
	}
	acceptErr := collection.AcceptLosses()
	return errors.Join(acceptErr, collection.Close())
}
