package capture

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/behaviors"
	"github.com/copal-archive/copal/browser"
	"github.com/copal-archive/copal/capture/internal/automode"
	"github.com/copal-archive/copal/capture/internal/facts"
	"github.com/copal-archive/copal/capture/internal/login"
	"github.com/copal-archive/copal/capture/internal/profile"
	"github.com/copal-archive/copal/capture/internal/resources"
	"github.com/copal-archive/copal/capture/internal/robotsrules"
	"github.com/copal-archive/copal/internal/classify/novelty"
	"github.com/copal-archive/copal/internal/format/blocklist"
	"github.com/copal-archive/copal/internal/net/httpclient"
	"github.com/copal-archive/copal/internal/net/proxy"
	"github.com/copal-archive/copal/internal/net/recorder"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// A Capturer captures pages into one collection. It is safe for concurrent use.
type Capturer struct {
	options          Options
	device           browser.Device
	behaviors        *behaviors.Set
	collection       *archive.Collection
	client           *httpclient.Client
	recorder         *recorder.Recorder
	identity         *proxy.Identity
	pool             *browser.Pool // nil in classic mode
	borrowed         bool          // the pool is another Capturer's
	profile          *profile.Profile
	router           *automode.Router
	robots           *robotsrules.Cache
	novelty          novelty.Meter
	parsed           *resources.ParseCache
	pagePaths        *resources.PagePaths
	facts            *facts.Cache
	sessions         login.SessionChecker
	credentialHeader bool     // the operator has given one
	trusted          sync.Map // the origins that may see the operator's credentials
}

// Open opens the collection in dir for writing, making it if need be, and
// starts Chrome unless the mode is Classic. With no dir, it can only Replay. The caller must Close the Capturer.
func Open(ctx context.Context, dir string, options Options) (*Capturer, error) {
	return new(Capturer).OpenSharingBrowser(ctx, dir, options)
}

// OpenSharingBrowser is like Open, but shares c's Chrome, if it has one. It must be closed before c is.
func (c *Capturer) OpenSharingBrowser(ctx context.Context, dir string, options Options) (*Capturer, error) {
	options, err := options.WithDefaults()
	if err != nil {
		return nil, err
	}
	opened := &Capturer{
		options: options, pool: c.pool, identity: c.identity, borrowed: c.pool != nil,
		parsed: resources.NewParseCache(), pagePaths: resources.NewPagePaths(),
		router: automode.New(), robots: robotsrules.NewCache(), facts: facts.NewCache(),
	}
	if err := opened.open(ctx, dir); err != nil {
		return nil, errors.Join(err, opened.Close())
	}
	return opened, nil
}

func (c *Capturer) open(ctx context.Context, dir string) (err error) {
	o := c.options
	network, err := o.network()
	if err != nil {
		return err
	}
	c.client = httpclient.New(network)
	for _, listener := range o.OwnListeners {
		c.client.BlockOwnListener(listener)
	}
	if c.profile, err = profile.Load(o.Profiles...); err != nil {
		return err
	}
	if c.behaviors, err = behaviors.New(o.Behaviors); err != nil {
		return err
	}
	chromeVersion, err := c.startBrowser(ctx)
	if err != nil {
		return err
	}
	if c.device, err = o.device(chromeVersion); err != nil {
		return err
	}
	headers, err := o.clientHeaders(c.device)
	if err != nil {
		return err
	}
	c.credentialHeader = headers.HasCredentials()
	blockList, err := blocklist.Read(o.BlockLists...)
	if err != nil {
		return err
	}
	if blockList != nil && blockList.Skipped > 0 {
		o.Log.Info("some rules of the block lists are for what a crawler does not do, and are skipped", "rules", blockList.Skipped)
	}
	if dir != "" {
		o.Archive.Info, o.Archive.Log = o.warcinfo(c.device, chromeVersion), o.Log
		o.Archive.Info["login"] = fmt.Sprint(c.credentialHeader || len(o.Profiles) > 0)
		if c.collection, err = archive.Open(dir, o.Archive); err != nil {
			return err
		}
	}
	c.recorder = recorder.New(c.client, c.collection, recorder.Options{
		ClientHeaders: headers, Block: o.Block, BlockList: blockList,
		ResponseTimeout: o.ResponseTimeout, MaxSize: o.MaxSize, ShareFor: shareFor,
		NoMedia: o.Media == NoMedia, MaxMedia: o.MaxMedia, LiveTime: o.LiveTime,
		Credentials: recorder.Credentials{
			Covers: c.profile.Covers, Authorization: c.profile.Authorization, Unmasked: o.Unmasked, Insecure: o.InsecureCredentials,
		},
	})
	c.sessions.Prober, c.sessions.Profile = login.Prober{Recorder: c.recorder, Timeout: o.ResponseTimeout}, c.profile
	return nil
}

func (c *Capturer) startBrowser(ctx context.Context) (chromeVersion string, err error) {
	if c.options.Mode == Classic {
		return "", nil
	}
	if !c.borrowed {
		if c.identity, err = proxy.NewIdentity(); err != nil {
			return "", err
		}
		o := c.options
		poolOptions := browser.Options{Chrome: o.Chrome, Tabs: o.Workers, TrustedKey: c.identity.KeyHash, Visible: o.Visible}
		if c.pool, err = browser.NewPool(ctx, poolOptions); err != nil {
			return "", err
		}
	}
	return c.pool.Version(), c.behaviors.Check(ctx, c.pool)
}

// Collection returns the collection being written.
func (c *Capturer) Collection() *archive.Collection { return c.collection }

// Concurrency returns how many calls of Capture at once keep the Capturer busy, in a mode or, for "", in its own.
func (c *Capturer) Concurrency(mode Mode) int {
	const classicPages = 32
	if cmp.Or(mode, c.options.Mode) == Browser {
		return 2 * c.options.Workers // some are being fetched, or completed
	}
	return max(classicPages, 2*c.options.Workers)
}

// Trust takes URLs for ones that the operator gave: the address and port that each
// resolves to now may be private, and its origin may see the operator's credentials.
func (c *Capturer) Trust(ctx context.Context, urls ...string) error {
	for _, url := range urls {
		u, err := weburl.Parse(url)
		if err != nil {
			return err
		}
		c.trusted.Store(u.Origin(), true)
		c.client.Exempt(ctx, u)
	}
	return nil
}

// Address returns the IP address at which a host is reached, or "" if there is none.
func (c *Capturer) Address(ctx context.Context, host string) string {
	u, err := weburl.Parse("http://" + host)
	if err != nil {
		return ""
	}
	return c.client.Address(ctx, u)
}

// hasLogin reports whether requests for u would carry the operator's credentials.
func (c *Capturer) hasLogin(u *weburl.URL) bool {
	if !c.credentialHeader {
		return c.profile.Covers(u)
	}
	_, trusted := c.trusted.Load(u.Origin())
	return trusted || c.profile.Covers(u)
}

// openTab opens one whose requests go to handler, through a proxy of its own. The function that it returns closes both.
func (c *Capturer) openTab(ctx context.Context, handler proxy.Handler, options browser.TabOptions) (*browser.Tab, func(), error) {
	listener, err := proxy.Listen(c.identity, handler)
	if err != nil {
		return nil, nil, err
	}
	unblock := c.client.BlockOwnListener(listener.Address())
	closeProxy := func() {
		listener.Close()
		unblock()
	}
	options.Proxy, options.Device = listener.Address().String(), c.device
	tab, err := c.pool.Open(ctx, options)
	if err != nil {
		closeProxy()
		return nil, nil, err
	}
	return tab, func() {
		tab.Close() // first, since it sends beacons as it closes
		closeProxy()
	}, nil
}

// Close ends Chrome and closes the collection. No Capture may be running.
func (c *Capturer) Close() error {
	if c.pool != nil && !c.borrowed {
		c.pool.Close()
	}
	if c.client != nil {
		c.client.Close()
	}
	if c.collection == nil {
		return nil
	}
	return c.collection.Close()
}
