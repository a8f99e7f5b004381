package capture

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/behaviors"
	"github.com/copal-archive/copal/browser"
	"github.com/copal-archive/copal/capture/internal/automode"
	"github.com/copal-archive/copal/capture/internal/profile"
	"github.com/copal-archive/copal/internal/classify/novelty"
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
	robots           *robotsCache
	novelty          novelty.Meter
	parsed           *parseCache
	facts            *factCache
	sessions         sessionSigns
	credentialHeader bool     // the operator has given one
	trusted          sync.Map // the origins that may see the operator's credentials
}

// Open opens the collection in dir for writing, making it if need be, and
// starts Chrome unless the mode is Classic. With no dir, it can only Replay. The caller must Close the Capturer.
func Open(ctx context.Context, dir string, options Options) (*Capturer, error) {
	return new(Capturer).Sibling(ctx, dir, options)
}

// Sibling is like Open, but shares c's Chrome, if it has one. It must be closed before c is.
func (c *Capturer) Sibling(ctx context.Context, dir string, options Options) (*Capturer, error) {
	options, err := options.withDefaults()
	if err != nil {
		return nil, err
	}
	sibling := &Capturer{
		options: options, pool: c.pool, identity: c.identity, borrowed: c.pool != nil,
		parsed: newParseCache(), router: automode.New(), robots: newRobotsCache(), facts: newFactCache(),
	}
	if err := sibling.open(ctx, dir); err != nil {
		return nil, errors.Join(err, sibling.Close())
	}
	return sibling, nil
}

func (c *Capturer) open(ctx context.Context, dir string) (err error) {
	o := c.options
	network, err := o.network()
	if err != nil {
		return err
	}
	c.client = httpclient.New(network)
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
	visitor, err := o.visitor(c.device)
	if err != nil {
		return err
	}
	c.credentialHeader = visitor.HasCredentials()
	if dir != "" {
		o.Archive.Info, o.Archive.Log = o.warcinfo(c.device, chromeVersion), o.Log
		if c.collection, err = archive.Open(dir, o.Archive); err != nil {
			return err
		}
	}
	c.recorder = recorder.New(c.client, c.collection, recorder.Options{
		ClientHeaders: visitor, Block: o.Block, ResponseTimeout: o.ResponseTimeout, MaxSize: o.MaxSize, ShareFor: shareFor,
		NoMedia: o.Media == NoMedia, MaxMedia: o.MaxMedia, LiveTime: o.LiveTime,
		Credentials: recorder.Credentials{Covers: c.profile.Covers, Authorization: c.profile.Authorization, Unmasked: o.Unmasked, Insecure: o.InsecureCredentials},
	})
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
		if c.pool, err = browser.NewPool(ctx, browser.Options{Chrome: o.Chrome, Tabs: o.Workers, TrustedKey: c.identity.KeyHash, Visible: o.Visible}); err != nil {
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

func (j *job) storage() map[string]browser.Storage {
	byOrigin := map[string]browser.Storage{}
	if j.page.Anonymous {
		return byOrigin
	}
	for origin, stored := range j.profile.Storage() {
		byOrigin[origin] = browser.Storage(stored)
	}
	return byOrigin
}

// Capture takes one page. Whatever goes wrong with the page is in the Result.
// An error means that ctx ended, that r.URL is none, or that no page can be captured.
func (c *Capturer) Capture(ctx context.Context, r Request) (*Result, error) {
	if c.collection == nil {
		return nil, errors.New("a capture needs a collection to go into")
	}
	j, err := c.newJob(r)
	if err != nil {
		return nil, err
	}
	if err := j.run(ctx, recorder.Page{}); err != nil {
		return nil, err
	}
	result := j.conclude()
	if r.OnFetched != nil {
		r.OnFetched(result)
	}
	if r.Index && !result.Broken || result.Unchanged {
		return result, c.collection.Sync()
	}
	return result, c.collection.WritePage(&result.Page)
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
