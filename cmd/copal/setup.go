package main

import (
	"cmp"
	"context"
	"errors"

	"github.com/copal-archive/copal/browser"
	"github.com/copal-archive/copal/internal/sys/npmassets"
	"github.com/copal-archive/copal/queue"
)

type setupCommand struct {
	Tarball []string `sep:"none" placeholder:"FILE" help:"Unpack this file, made by npm pack, and fetch nothing."`
	Chrome  string   `placeholder:"PATH" env:"COPAL_CHROME" help:"The Chrome to look for."`
}

func (*setupCommand) Help() string {
	return "Fetches through the npm client, into your cache directory. Examples:\n\n" +
		"\tcopal setup\n\tcopal setup --tarball ruffle-rs-ruffle-0.6.0.tgz"
}

func (c *setupCommand) Run(ctx context.Context, out *output) (verdict error) {
	show := func(name, path string, err error) {
		line := struct {
			Name    string `json:"name"`
			Path    string `json:"path,omitempty"`
			Problem string `json:"problem,omitempty"`
		}{Name: name, Path: path}
		if err != nil {
			line.Path, line.Problem, verdict = "", err.Error(), errIncomplete
		}
		out.result(line)
		out.say("%-15s %s", name, cmp.Or(line.Problem, line.Path))
	}
	for _, tarball := range c.Tarball {
		if _, err := npmassets.Unpack(tarball, npmassets.All...); err != nil {
			return err
		}
	}
	chrome, err := browser.Find(c.Chrome)
	if err == nil {
		err = tryChrome(ctx, chrome)
	}
	show("Chrome", chrome, err)
	redis, err := queue.FindServer()
	show("Redis", redis, err)
	for _, addon := range npmassets.All {
		dir, installed := addon.Dir()
		switch {
		case installed:
			show(addon.Name, dir, nil)
		case len(c.Tarball) > 0:
			show(addon.Name, "", errors.New("not installed: give the file of `npm pack "+addon.Spec()+"`"))
		default:
			out.say("Fetching %s...", addon.Spec())
			show(addon.Name, dir, addon.Fetch(ctx))
		}
	}
	return cmp.Or(ctx.Err(), verdict)
}

// tryChrome starts it, since one that is installed may still have no sandbox.
func tryChrome(ctx context.Context, path string) error {
	pool, err := browser.NewPool(ctx, browser.Options{Chrome: path, Tabs: 1})
	if err == nil {
		pool.Close()
	}
	return err
}
