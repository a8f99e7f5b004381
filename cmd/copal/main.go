// Copal captures web pages, as a browser loads them, into WARC files.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/alecthomas/kong"

	"github.com/copal-archive/copal/internal/config"
	"github.com/copal-archive/copal/internal/storage/sqlitedb"
	"github.com/copal-archive/copal/internal/sys/version"
)

// The exit statuses.
const (
	exitOK          = 0
	exitCouldNotRun = 1
	exitUsage       = 2
	exitIncomplete  = 3
	exitInterrupted = 130
)

// errIncomplete means that a command ran to its end, and has said what is failed, partial or missing.
var errIncomplete = errors.New("incomplete")

type commandLine struct {
	Capture    captureCommand    `cmd:"" help:"Capture single pages, each as completely as it can be."`
	Crawl      crawlCommand      `cmd:"" help:"Crawl sites from their seeds. The same command resumes."`
	Serve      serveCommand      `cmd:"" help:"Serve the curators' console and its API."`
	Login      loginCommand      `cmd:"" help:"Log in to a site, and save the session as a profile."`
	Worker     workerCommand     `cmd:"" help:"Capture pages for the crawls that share a Redis."`
	QA         qaCommand         `cmd:"" name:"qa" help:"Replay an archive with no network, list its gaps, and patch them."`
	View       viewCommand       `cmd:"" help:"Browse an archive in ReplayWeb.page, with no network."`
	Check      checkCommand      `cmd:"" help:"Verify every record, digest, revisit and index line."`
	Export     exportCommand     `cmd:"" help:"Write a collection as a WACZ, an index, one WARC file or a BagIt bag."`
	Extract    extractCommand    `cmd:"" help:"Write an archive's documents, pictures or pages as ordinary files."`
	Report     reportCommand     `cmd:"" help:"Write a collection's report again."`
	Setup      setupCommand      `cmd:"" help:"Say what is installed, and fetch the Flash emulator and the viewer."`
	Completion completionCommand `cmd:"" help:"Print the completion for a shell."`

	JSON      bool             `help:"Print one result per line on standard output, as JSON."`
	LogFormat string           `enum:"text,json" default:"text" help:"Of what goes to standard error: text or json."`
	Verbose   bool             `short:"v" help:"Log more."`
	Version   kong.VersionFlag `help:"Print the version."`
}

func main() {
	ctx, signals := watchSignals()
	os.Exit(run(ctx, signals, os.Args[1:]))
}

func run(ctx context.Context, signals *signals, args []string) int {
	var line commandLine
	parser := kong.Must(&line,
		kong.Name("copal"), kong.Description("Copal captures web pages, as a browser loads them, into WARC files."),
		kong.Vars{"version": "copal " + version.String()}, kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.BindTo(ctx, (*context.Context)(nil)))
	if len(args) == 0 {
		args = []string{"--help"}
	}
	command, err := parser.Parse(args)
	if err != nil {
		fmt.Fprintf(os.Stderr, "copal: %v\nSee `copal --help`, or `copal COMMAND --help`.\n", err)
		return exitUsage
	}
	out := newOutput(line.JSON, line.Verbose, line.LogFormat == "json")
	err = command.Run(out, signals)
	out.setStatus("")
	switch _, misused := errors.AsType[config.UsageError](err); {
	case err == nil:
		return exitOK
	case errors.Is(err, errIncomplete):
		return exitIncomplete
	case errors.Is(err, context.Canceled) && ctx.Err() != nil:
		return exitInterrupted
	case misused:
		out.say("copal: %v", err)
		return exitUsage
	}
	out.say("copal: %v", err)
	if sqlitedb.IsDamage(err) {
		out.say("The database is damaged. `copal check DIR --reindex` keeps it, and makes a new one with all that can be saved.")
	}
	return exitCouldNotRun
}
