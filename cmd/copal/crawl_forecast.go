package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/copal-archive/copal/internal/config"
	"github.com/copal-archive/copal/internal/crawl/coordinator"
	"github.com/copal-archive/copal/internal/report"
	"github.com/copal-archive/copal/internal/sys/tempdir"
)

// test runs the crawl within a small budget, and says what the real one would take.
func (c *crawlCommand) test(ctx context.Context, out *output) (err error) {
	dir, err := tempdir.New()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, dir.Remove()) }()
	progress, err := c.ForTest(dir.Path).Run(ctx, config.RunOptions{
		Log: out.log, OnBadSeed: out.badSeed,
		OnStatus: func(s coordinator.Status) {
			out.setStatus(fmt.Sprintf("Testing: %d pages tried, %d queued", s.Done, s.Queued))
		},
	})
	if err != nil {
		return err
	}
	forecast, err := report.ForecastFrom(ctx, dir.Path)
	if err != nil {
		return err
	}
	out.result(forecast)
	out.sayForecast(forecast)
	out.sayGivenUp(progress.GivenUp())
	if forecast.Total.Tried == 0 {
		return errIncomplete
	}
	return nil
}

func (o *output) sayForecast(f *report.Forecast) {
	for _, host := range f.Hosts {
		o.say("%s: %s", host.Host, describeCounts(host.PageCounts, host.Files))
		for _, p := range host.Patterns {
			o.say("  %s: %s, such as %s", strings.TrimPrefix(p.Pattern, host.Host), describeCounts(p.PageCounts, 0), p.Examples[0])
			which := "them"
			if p.Others > 0 {
				which += fmt.Sprintf(" and %d of other patterns", p.Others)
			}
			o.say("      to leave %s out: --exclude '%s'", which, strings.ReplaceAll(p.Regexp, "'", `\x27`))
		}
	}
	for _, row := range f.HeldBack {
		o.say("Held back or missed: %s (%s, such as %.200s)", strings.TrimSpace(row.Name+" "+row.Reason), count(row.URLs, "URL"), row.Examples[0])
	}
	if f.Total.Queued > 0 {
		o.say("The test ended with %s queued, which may lead to many more.", count(f.Total.Queued, "URL"))
	} else {
		o.say("The test reached the crawl's end.")
	}
	o.say("Nothing was kept. For the real crawl, leave out --test.")
}

func describeCounts(c report.PageCounts, files int) string {
	var parts []string
	add := func(n int, what string) {
		if n > 0 {
			parts = append(parts, fmt.Sprint(n, " ", what))
		}
	}
	add(c.Tried, "taken")
	add(c.Queued, "queued")
	add(c.Missed, "missed")
	add(c.Cut, "cut")
	add(c.Excluded, "excluded")
	add(files, "loaded by pages")
	return strings.Join(parts, ", ")
}
