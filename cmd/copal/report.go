package main

import (
	"context"
	"path/filepath"

	"github.com/copal-archive/copal/internal/report"
)

type reportCommand struct {
	Dir string `arg:"" help:"The collection."`
}

func (*reportCommand) Help() string {
	return "It may be run while a crawl is. Example:\n\n\tcopal report harvest"
}

func (c *reportCommand) Run(ctx context.Context, out *output) error {
	summary, err := report.Write(ctx, c.Dir)
	if err != nil {
		return err
	}
	out.result(pageCountsOf(summary))
	out.say("%v.\nEach version of a page is counted.\nReport: %s", pageCountsOf(summary), filepath.Join(c.Dir, report.FileName))
	return nil
}
