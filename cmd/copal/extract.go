package main

import (
	"context"
	"path/filepath"

	"github.com/dustin/go-humanize"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/config"
	"github.com/copal-archive/copal/internal/replay/unpack"
)

type extractCommand struct {
	Paths  []string       `arg:"" name:"path" help:"A collection, or any tool's WARC, ARC or WACZ files."`
	Output string         `short:"o" required:"" placeholder:"FOLDER" help:"A new or empty folder."`
	Match  config.Pattern `placeholder:"REGEXP" help:"Only the files whose URL or media type matches."`
}

func (*extractCommand) Help() string {
	return `Writes the latest capture of each URL, in a folder for its host. Examples:

	copal extract harvest -o reports --match application/pdf
	copal extract harvest -o pictures --match '^image/'`
}

func (c *extractCommand) Run(ctx context.Context, out *output) error {
	from, err := archive.ReadAll(ctx, c.Paths, archive.ReadOptions{Log: out.log})
	if err != nil {
		return err
	}
	defer from.Close()
	damage, err := from.Audit(ctx)
	if err != nil {
		return err
	}
	files, failures, size := 0, 0, int64(0)
	err = unpack.Run(ctx, from, c.Output, unpack.Options{
		Match: c.Match.Regexp,
		OnFile: func(file unpack.File) {
			files, size = files+1, size+file.Size
			out.result(file)
			out.setStatus(count(files, "file") + "...")
		},
		OnError: func(url string, err error) {
			failures++
			out.say("Not written: %.200s: %v", url, err)
		},
	})
	if err != nil {
		return err
	}
	out.say("%s (%s). %s lists their URLs.", count(files, "file"), humanize.Bytes(uint64(size)), filepath.Join(c.Output, unpack.ListFile))
	if files == 0 {
		out.say("Nothing matched. --match is a regular expression, such as '\\.pdf$'.")
	}
	if out.sayDamage(damage) != nil || failures > 0 || files == 0 {
		return errIncomplete
	}
	return nil
}
