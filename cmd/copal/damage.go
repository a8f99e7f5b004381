package main

import (
	"context"

	"github.com/copal-archive/copal/archive"
)

// sayDamage returns errIncomplete if there is any.
func (o *output) sayDamage(damage archive.Damage) error {
	const shown = 10
	if len(damage.Files) == 0 {
		return nil
	}
	for _, file := range damage.Files[:min(len(damage.Files), shown)] {
		o.say("Damaged: %s: %s.", file.Name, file.Problem)
	}
	if len(damage.Files) > shown {
		o.say("`copal check` lists the other %s.", count(len(damage.Files)-shown, "file"))
	}
	o.sayLostPages(damage.Pages, shown)
	return errIncomplete
}

func (o *output) sayLostPages(urls []string, shown int) {
	const otherwise = "`copal check DIR --accept-loss` stops this warning."
	if len(urls) == 0 {
		o.say("No page's latest capture is known to be affected. Restore the file from a backup if you can; if not, %s", otherwise)
		return
	}
	o.say("That has cost %s:", count(len(urls), "page"))
	for _, url := range urls[:min(len(urls), shown)] {
		o.say("  %.300s", url)
	}
	if len(urls) > shown {
		o.say("  and %d more, which `copal check` lists", len(urls)-shown)
	}
	o.say("Restore the file from a backup, or resume the crawl, which captures them again. Failing that, %s", otherwise)
}

// auditCollections says what damage there is in those of the paths that are collections.
func auditCollections(ctx context.Context, paths []string, out *output) (verdict error) {
	for _, path := range paths {
		if !archive.IsCollection(path) {
			continue
		}
		damage, err := archive.AuditCollection(ctx, path)
		if err != nil {
			return err
		}
		if err := out.sayDamage(damage); err != nil {
			verdict = err
		}
	}
	return verdict
}
