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
	out.result(pageCountsOf(summary.Summary))
	out.say("%v.\nEach version of a page is counted.", pageCountsOf(summary.Summary))
	if summary.Replaced > 0 {
		out.say("Not counted: %s that a later one has replaced.", count(summary.Replaced, "incomplete capture"))
	}
	out.say("Report: %s", filepath.Join(c.Dir, report.FileName))
	return out.sayDamage(summary.Damage)
}
