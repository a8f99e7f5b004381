package main

import (
	"cmp"
	"context"
	"errors"

	"github.com/copal-archive/copal/archive"
)

type exportCommand struct {
	Dir    string `arg:"" help:"The collection."`
	Output string `short:"o" required:"" placeholder:"FILE.wacz" help:"The file to write."`
}

func (*exportCommand) Help() string {
	return "Needs no network. Example:\n\n\tcopal export harvest -o harvest.wacz"
}

func (c *exportCommand) Run(ctx context.Context, out *output) error {
	exportErr := export(ctx, c.Dir, c.Output, out)
	if exportErr != nil && !errors.Is(exportErr, errIncomplete) {
		return exportErr
	}
	return cmp.Or(auditCollections(ctx, []string{c.Dir}, out), exportErr)
}

func export(ctx context.Context, dir, file string, out *output) error {
	out.setStatus("Writing the WACZ...")
	err := archive.Export(ctx, dir, file)
	if errors.Is(err, archive.ErrDamaged) {
		out.say("%v", err)
		err = errIncomplete
	} else if err != nil {
		return err
	}
	out.say("WACZ:   %s", file)
	return err
}
