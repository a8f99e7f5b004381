package capture

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"regexp"
	"runtime"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/behaviors"
	"github.com/copal-archive/copal/capture/internal/profile"
	"github.com/copal-archive/copal/internal/format/blocklist"
	"github.com/copal-archive/copal/internal/net/httpclient"
)

// A Mode says which pages go to the browser. What is no web page is always just fetched.
type Mode string

// The modes.
const (
	Browser Mode = "browser" // every page
	Classic Mode = "classic" // none
	Auto    Mode = "auto"    // those that have something to run
)

// A Media says which renditions of a stream are fetched.
type Media string

// The choices of media.
const (
	BestMedia Media = "best" // with every audio track and all subtitles
	AllMedia  Media = "all"
	NoMedia   Media = "none" // no sound or video at all
)

// Options holds a Capturer's settings. The zero value is what `copal capture` uses.
type Options struct {
	Mode    Mode
	Workers int    // pages in the browser at once
	Chrome  string // the program's path; "" finds one
	Visible bool   // show Chrome on the screen, for Login and CaptureByHand

	PageTimeout     time.Duration // for a page, once it has its turn; downloads that make progress may outlast it
	ResponseTimeout time.Duration // for a response to begin, and for a body to move on
	MaxSize         int64         // bytes of one response

	Width, Height int // of the viewport
	Mobile        bool
	Language      string // a tag such as "nb-NO", or several with commas
	UserAgent     string
	Contact       string      // a URL or a mailto: address for site owners, which is added to the user agent
	Header        http.Header // Authorization and Cookie go only to the origins of seeds

	Profiles            []string // files from Login, or in the cookies.txt format
	Unmasked            bool     // record the profiles' cookies and tokens as they are sent
	InsecureCredentials bool     // send credentials to a server whose certificate is broken
	// AllowDoubtful lets requests go with the credentials though they might change something.
	// Each is found in the URL, or is the same text as the Pattern of an archive.Problem.
	AllowDoubtful []*regexp.Regexp

	Proxy        string           // upstream: http://, https:// or socks5://
	AllowPrivate bool             // permit private, loopback and link-local addresses
	OwnListeners []netip.AddrPort // that no page may reach all the same
	Block        []*regexp.Regexp // URLs not to request
	BlockLists   []string         // hosts files and Adblock Plus lists of more such, which never block a page itself

	Behaviors     behaviors.Options
	NoLinkedFiles bool // leave the documents, media and images that a page links to

	Media    Media
	MaxMedia int64         // bytes of one file of sound or video, and of a page's streams together
	LiveTime time.Duration // of a live stream
	MaxTiles int           // of a page's zoomable images

	FullPage, PDF, DOM bool // keep these renditions too

	Archive archive.Options // its Info comes on top of what Copal says of the capture
	Watch   func(Progress)  `json:"-"` // hears how pages in the browser are getting on, concurrently
	Log     *slog.Logger    `json:"-"`

	// Tests put a network of their own here.
	resolve func(ctx context.Context, host string) ([]netip.Addr, error)
	dial    func(ctx context.Context, network, address string) (net.Conn, error)
}

// What cannot be set.
const (
	beforeScreenshot = 5 * time.Second  // of page time, before the screenshot
	idleTime         = 30 * time.Second // of page time, in all, for a page left alone
	redirectTime     = 3 * time.Second  // of page time, in which a page may still send its reader elsewhere
	lookAhead        = 2 * time.Second  // for a compressed page to come whole, before the browser gets it anyway
	shareFor         = time.Hour
)

// Validate reports the first setting that Open would refuse. It starts nothing.
func (o Options) Validate() error {
	o, err := o.WithDefaults()
	if err != nil {
		return err
	}
	if _, err := o.network(); err != nil {
		return err
	}
	if _, err := behaviors.New(o.Behaviors); err != nil {
		return err
	}
	if _, err := profile.Load(o.Profiles...); err != nil {
		return err
	}
	if _, err := blocklist.Read(o.BlockLists...); err != nil {
		return err
	}
	if err := archive.CheckFilePrefix(o.Archive.FilePrefix); err != nil {
		return err
	}
	device, err := o.device("")
	if err == nil {
		_, err = o.clientHeaders(device)
	}
	return err
}

func (o Options) network() (config httpclient.Config, err error) {
	config = httpclient.Config{AllowPrivate: o.AllowPrivate, Resolve: o.resolve, Dial: o.dial}
	if o.Proxy != "" {
		config.Proxy, err = httpclient.ParseProxy(o.Proxy)
	}
	return config, err
}

// WithDefaults returns the options with what is not set filled in.
func (o Options) WithDefaults() (Options, error) {
	o.Mode = cmp.Or(o.Mode, Browser)
	if o.Mode != Browser && o.Mode != Classic && o.Mode != Auto {
		return o, fmt.Errorf("there is no mode %q: use browser, classic or auto", o.Mode)
	}
	o.Workers = cmp.Or(o.Workers, min(2*runtime.GOMAXPROCS(0), 16))
	o.PageTimeout = cmp.Or(o.PageTimeout, 2*time.Minute)
	o.ResponseTimeout = cmp.Or(o.ResponseTimeout, 30*time.Second)
	o.MaxSize = cmp.Or(o.MaxSize, 20e9)
	o.Media, o.MaxMedia = cmp.Or(o.Media, BestMedia), cmp.Or(o.MaxMedia, 10e9)
	if o.Media != BestMedia && o.Media != AllMedia && o.Media != NoMedia {
		return o, fmt.Errorf("there is no choice of media %q: use best, all or none", o.Media)
	}
	o.LiveTime, o.MaxTiles = cmp.Or(o.LiveTime, 30*time.Second), cmp.Or(o.MaxTiles, 5000)
	o.Behaviors.Media = behaviors.MediaLimits{None: o.Media == NoMedia, MaxBytes: o.MaxMedia, LiveTime: o.LiveTime}
	if o.Mobile {
		o.Width, o.Height = cmp.Or(o.Width, 412), cmp.Or(o.Height, 915)
	}
	o.Width, o.Height = cmp.Or(o.Width, 1280), cmp.Or(o.Height, 720)
	o.Language = cmp.Or(o.Language, "en-US")
	o.Log = cmp.Or(o.Log, slog.New(slog.DiscardHandler))
	shortest := min(o.PageTimeout, o.ResponseTimeout, o.LiveTime)
	if shortest < 0 || min(o.MaxSize, o.MaxMedia) < 0 || min(o.Workers, o.MaxTiles, o.Width, o.Height) < 0 {
		return o, fmt.Errorf("workers, timeouts and sizes must be above zero")
	}
	return o, nil
}
