// Package config holds what a person asks of Copal. Each setting is at once a flag and a key of a
// job file. One tagged `operator` reaches into this machine, and is for the operator alone to give.
package config

import (
	"log/slog"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/behaviors"
	"github.com/copal-archive/copal/capture"
)

// Machine holds the settings that each worker has for itself.
type Machine struct {
	Workers *int   `operator:"" group:"Browser" placeholder:"N" help:"Pages in the browser at once (default: two per core, 16 at most)."`
	Chrome  string `operator:"" group:"Browser" placeholder:"PATH" env:"COPAL_CHROME" help:"The Chrome to use (default: the best one installed)."`
	Proxy   string `operator:"" group:"Requests" placeholder:"URL" help:"An upstream proxy: http://, https:// or socks5://."`

	OwnListeners []netip.AddrPort `kong:"-"` // of the server that runs the job

	Profile []string `operator:"path" group:"Logins" sep:"none" placeholder:"FILE" help:"Be logged in, by a file from \"copal login\" or a cookies.txt."`
}

// Options leaves to package capture what is not set.
func (m *Machine) Options(log *slog.Logger) capture.Options {
	options := capture.Options{Chrome: m.Chrome, Proxy: m.Proxy, Profiles: m.Profile, OwnListeners: m.OwnListeners, Log: log}
	if m.Workers != nil {
		options.Workers = *m.Workers
	}
	return options
}

// Idle reports whether this machine is to capture no pages.
func (m *Machine) Idle() bool { return m.Workers != nil && *m.Workers == 0 }

// Page says how each page is captured.
type Page struct {
	Machine
	Viewport        Viewport      `group:"Browser" placeholder:"WxH" help:"The window's size (default: 1280x720)."`
	Mobile          bool          `group:"Browser" help:"Be a phone."`
	Behaviors       []string      `group:"Browser" placeholder:"NAME" help:"Which to run, of consent, scroll, play, flash and explore; or none (default: all)."`
	BehaviorFile    []string      `operator:"path" group:"Browser" sep:"none" placeholder:"FILE" help:"Your own behavior: rules in YAML, or a .js file."`
	BehaviorTimeout time.Duration `group:"Browser" placeholder:"TIME" help:"For each behavior on a page (default: 45s)."`
	Repeats         int           `group:"Browser" placeholder:"N" help:"How often one feed or control is asked for more (default: 100)."`

	Language        string        `group:"Requests" placeholder:"TAG" help:"The reader's languages, such as nb-NO,en (default: en-US)."`
	UserAgent       string        `group:"Requests" placeholder:"TEXT" help:"Instead of Chrome's with a Copal token."`
	Contact         string        `group:"Requests" placeholder:"URL" help:"Where a site's owner can reach you. It is added to the user agent."`
	Header          []string      `group:"Requests" short:"H" sep:"none" placeholder:"'NAME: VALUE'" help:"Send this too. Authorization and Cookie go only to the seeds' origins."`
	Block           []Pattern     `group:"Requests" sep:"none" placeholder:"REGEXP" help:"Do not request URLs that match."`
	BlockList       []string      `operator:"path" group:"Requests" sep:"none" placeholder:"FILE" help:"Do not request what this hosts file or Adblock Plus list blocks."`
	AllowPrivate    bool          `operator:"" group:"Requests" help:"Permit private, loopback and link-local addresses."`
	PageTimeout     time.Duration `group:"Requests" placeholder:"TIME" help:"For one page; downloads that make progress may outlast it (default: 2m)."`
	ResponseTimeout time.Duration `group:"Requests" placeholder:"TIME" help:"For a response to begin, or a body to move on (default: 30s)."`

	Mask                bool      `operator:"" group:"Logins" default:"true" negatable:"" help:"Mask a login's cookies and tokens in the records (default: on)."`
	InsecureCredentials bool      `operator:"" group:"Logins" help:"Send credentials even where the certificate is broken."`
	AllowDoubtful       []Pattern `operator:"" group:"Logins" sep:"none" placeholder:"PATTERN" help:"Send these doubtful links and requests with the login: a pattern from the summary, or a regular expression."`

	MaxSize     Bytes         `group:"What to keep" placeholder:"SIZE" help:"Of one response (default: 20GB)."`
	Media       capture.Media `group:"What to keep" enum:"best,all,none" default:"best" help:"Which renditions of video and audio: best, all or none."`
	MaxMedia    Bytes         `group:"What to keep" placeholder:"SIZE" help:"Of one media file, and of a page's streams together (default: 10GB)."`
	LiveTime    time.Duration `group:"What to keep" placeholder:"TIME" help:"How long a live stream is recorded (default: 30s)."`
	MaxTiles    int           `group:"What to keep" placeholder:"N" help:"Of a page's zoomable images (default: 5000)."`
	LinkedFiles bool          `group:"What to keep" default:"true" negatable:"" help:"Fetch the documents, media and images that a page links to (default: on)."`
	FullPage    bool          `group:"What to keep" help:"Keep a screenshot of the whole page."`
	PDF         bool          `group:"What to keep" help:"Keep the page as a PDF."`
	DOM         bool          `group:"What to keep" help:"Keep the page's markup as its scripts left it."`
	Operator    string        `group:"What to keep" placeholder:"NAME" help:"Who is archiving, for the WARC files' warcinfo."`
	DedupeFrom  []string      `operator:"path" group:"What to keep" sep:"none" placeholder:"DIR" help:"Store no payload that this other collection has, or that this CDXJ or CDX index lists."`

	WARCPrefix string `name:"warc-prefix" group:"Files" placeholder:"NAME" help:"With which the names of WARC files start (default: copal)."`
	WARCSize   Bytes  `name:"warc-size" group:"Files" placeholder:"SIZE" help:"At which a new WARC file is started (default: 1GB)."`
}

// IsLoggedIn reports whether pages are captured with a login or a credential header.
func (p *Page) IsLoggedIn() bool {
	return len(p.Profile) > 0 || slices.ContainsFunc(p.Header, func(field string) bool {
		name, _, _ := strings.Cut(field, ":")
		return capture.IsCredentialHeader(strings.TrimSpace(name))
	})
}

// Options returns a UsageError for a setting that capture would refuse.
func (p *Page) Options(mode capture.Mode, log *slog.Logger) (capture.Options, error) {
	o := p.Machine.Options(log)
	o.Mode, o.Width, o.Height, o.Mobile = mode, p.Viewport.Width, p.Viewport.Height, p.Mobile
	o.Behaviors = behaviors.Options{Only: p.Behaviors, Timeout: p.BehaviorTimeout, Repeats: p.Repeats, Files: p.BehaviorFile}
	o.Language, o.UserAgent, o.Header, o.Block, o.AllowPrivate = p.Language, p.UserAgent, http.Header{}, regexps(p.Block), p.AllowPrivate
	o.PageTimeout, o.ResponseTimeout, o.Unmasked, o.InsecureCredentials = p.PageTimeout, p.ResponseTimeout, !p.Mask, p.InsecureCredentials
	o.AllowDoubtful = regexps(p.AllowDoubtful)
	o.MaxSize, o.NoLinkedFiles, o.FullPage, o.PDF, o.DOM = int64(p.MaxSize), !p.LinkedFiles, p.FullPage, p.PDF, p.DOM
	o.Media, o.MaxMedia, o.LiveTime, o.MaxTiles = p.Media, int64(p.MaxMedia), p.LiveTime, p.MaxTiles
	o.Contact, o.BlockLists = p.Contact, p.BlockList
	o.Archive = archive.Options{
		Info: map[string]string{"operator": p.Operator}, DedupeFrom: p.DedupeFrom, FilePrefix: p.WARCPrefix, MaxFileSize: int64(p.WARCSize),
	}
	if p.WARCSize > 0 && p.WARCSize < 1000 {
		return o, UsageErrorf("--warc-size is %d bytes: write it with a unit, as 500MB", p.WARCSize)
	}
	for i, field := range p.Header {
		name, value, ok := strings.Cut(field, ":")
		if !ok { // it may be a secret, so it is not quoted
			return o, UsageErrorf("--header number %d has no colon: write it as 'Name: value'", i+1)
		}
		o.Header.Add(strings.TrimSpace(name), strings.TrimSpace(value))
	}
	if err := o.Validate(); err != nil {
		return o, UsageError{err}
	}
	return o, nil
}
