package main

import (
	"context"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/crawl/frontier"
	"github.com/copal-archive/copal/internal/server"
)

// rebuildCollection makes the index anew. Of a damaged database, it keeps the file, and what can be read of the crawl's queue.
func rebuildCollection(ctx context.Context, dir string, out *output) error {
	return archive.Rebuild(ctx, dir, func(keptIn string) {
		out.say("The database is damaged. It is kept in %s, and a new one is made.", keptIn)
		if err := frontier.Salvage(ctx, dir, keptIn); err != nil {
			out.say("A crawl's queue could not be saved (%v). The crawl's command makes it again, from the seeds and the stored pages.", err)
		}
	})
}

func rebuildServer(ctx context.Context, dir string, out *output) error {
	saved, err := server.Rebuild(ctx, dir)
	if err != nil {
		return err
	}
	if saved.KeptIn == "" {
		out.say("The server's database is whole. Its collections are checked one by one.")
		return nil
	}
	out.say("The database was damaged, and is kept in %s. The new one has %s and %s.",
		saved.KeptIn, count(saved.Jobs, "job"), count(saved.Tokens, "token"))
	for _, id := range saved.Recreated {
		out.say("The settings of job %s are lost. Its pages can be read, and a resume would use the default ones.", id)
	}
	if !saved.IsWhole {
		return errIncomplete
	}
	return nil
}
