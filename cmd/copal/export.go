package main

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/config"
)

type exportCommand struct {
	Dir    string `arg:"" help:"The collection."`
	Output string `short:"o" required:"" placeholder:"FILE" help:"What to write. Its ending says what: .wacz, .cdxj, .cdx or .warc.gz."`
	Sign   string `placeholder:"KEY" help:"Sign the WACZ with this ECDSA private key, in PEM."`
	Bag    bool   `aliases:"bagit" help:"Write a folder, as a BagIt bag."`
}

func (*exportCommand) Help() string {
	return `Needs no network. Examples:

	copal export harvest -o harvest.wacz --sign key.pem
	copal export harvest -o harvest.cdxj       # an index for pywb or OutbackCDX
	copal export harvest -o harvest.warc.gz    # one WARC file, restated for pywb
	copal export harvest -o deposit --bag`
}

func (c *exportCommand) Run(ctx context.Context, out *output) error {
	options, err := c.options(out)
	if err != nil {
		return err
	}
	exportErr := exportAs(ctx, c.Dir, c.Output, options, out)
	if exportErr != nil && !errors.Is(exportErr, errIncomplete) {
		return exportErr
	}
	return cmp.Or(auditCollections(ctx, []string{c.Dir}, out), exportErr)
}

func (c *exportCommand) options(out *output) (options archive.ExportOptions, err error) {
	switch name := strings.ToLower(c.Output); {
	case c.Bag:
		options.Format = archive.Bag
	case strings.HasSuffix(name, ".cdxj"):
		options.Format = archive.CDXJ
	case strings.HasSuffix(name, ".cdx"):
		options.Format = archive.CDX
	case strings.HasSuffix(name, ".warc.gz"):
		options.Format = archive.WARC
	}
	if c.Sign == "" {
		return options, nil
	}
	if options.Format != "" {
		return options, config.UsageErrorf("only a WACZ can be signed: leave out --sign, or write FILE.wacz")
	}
	if options.Key, err = archive.ReadSigningKey(c.Sign); err != nil {
		return options, config.UsageErrorf("%w", err)
	}
	if curve := options.Key.Params().Name; curve != "P-384" {
		out.say("The key is on the curve %s. ReplayWeb.page can verify only P-384.", curve)
	}
	return options, nil
}

func export(ctx context.Context, dir, file string, out *output) error {
	return exportAs(ctx, dir, file, archive.ExportOptions{}, out)
}

func exportAs(ctx context.Context, dir, path string, options archive.ExportOptions, out *output) error {
	name := strings.ToUpper(string(cmp.Or(options.Format, archive.WACZ)))
	out.setStatus("Writing the " + name + "...")
	err := archive.ExportAs(ctx, dir, path, options)
	if errors.Is(err, archive.ErrDamaged) {
		out.say("%v", err)
		err = errIncomplete
	} else if err != nil {
		return err
	}
	out.say("%-7s %s", name+":", path)
	return err
}
