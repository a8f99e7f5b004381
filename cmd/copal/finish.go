package main

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"github.com/copal-archive/copal/internal/crawl/frontier"
	"github.com/copal-archive/copal/internal/report"
)

// waczOf returns the path of the WACZ that is kept within a collection.
func waczOf(dir string) (string, error) {
	absolute, err := filepath.Abs(dir) // so that "." has a name
	return filepath.Join(dir, filepath.Base(absolute)+".wacz"), err
}

// sayLeftOut passes over the omissions that a crawl's summary has told of in more detail.
func (o *output) sayLeftOut(rows []*report.Row) {
	for _, row := range rows {
		if row.Omission == "" || row.Omission == frontier.Excluded || row.Omission == frontier.AtDepth {
			o.say("%s (%s, such as %.200s). %s", strings.TrimSuffix(row.Name, "."), count(row.URLs, "URL"), row.Examples[0], row.Next)
		}
	}
}

// finishCollection writes the report, even after Ctrl-C, and then the WACZ if it is wanted. Damage makes it errIncomplete.
func finishCollection(ctx context.Context, dir string, wacz bool, out *output) error {
	out.setStatus("Writing the report...")
	overview, err := report.Write(context.WithoutCancel(ctx), dir)
	if err != nil {
		return err
	}
	out.sayLeftOut(overview.LeftOut)
	out.say("Report: %s", filepath.Join(dir, report.FileName))
	verdict := out.sayDamage(overview.Damage)
	if !wacz {
		return verdict
	}
	file, err := waczOf(dir)
	if err != nil {
		return err
	}
	if ctx.Err() != nil {
		out.say("The WACZ was not written. For one of the pages so far: copal export %s -o %s", dir, file)
		return ctx.Err()
	}
	return cmp.Or(export(ctx, dir, file, out), verdict)
}
