package browser

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
)

const (
	tabsPerInstance = 4 // one Chrome's main thread serves no more without delay
	// pagesPerInstance bounds what Chrome's slow leaks can add up to.
	pagesPerInstance = 400
	urgentTabs       = 2
	defaultMaxMemory = 6 << 30
)

// Options holds a Pool's settings.
type Options struct {
	Chrome     string // the program's path or name; "" finds one
	Tabs       int    // how many may be open at once; at least 1
	TrustedKey string // the base64 SHA-256 of the public key that the proxies show
	MaxMemory  int64  // bytes beyond which an instance is replaced, on Linux; 0 for 6 GiB
	Visible    bool   // tabs are windows on the screen, for a person to use
}

// A Pool opens tabs in long-lived Chrome instances, and replaces those that fail or age.
type Pool struct {
	options     Options
	version     string
	slots       chan struct{}
	urgentSlots chan struct{}
	launching   chan struct{} // held while choosing an instance, which may take a launch

	mu        sync.Mutex
	instances []*instance
	closed    bool
}

// NewPool starts the first Chrome. The caller must Close the pool.
func NewPool(ctx context.Context, options Options) (*Pool, error) {
	var err error
	find := Find
	if options.Visible {
		find = findVisible
	}
	if options.Chrome, err = find(options.Chrome); err != nil {
		return nil, err
	}
	options.MaxMemory = cmp.Or(options.MaxMemory, defaultMaxMemory)
	first, err := launch(ctx, options)
	if err != nil {
		return nil, err
	}
	return &Pool{
		options: options, version: first.version, instances: []*instance{first},
		slots: make(chan struct{}, max(1, options.Tabs)), urgentSlots: make(chan struct{}, urgentTabs), launching: make(chan struct{}, 1),
	}, nil
}

// Version returns Chrome's version, such as "156.0.8078.73".
func (p *Pool) Version() string { return p.version }

// Close ends every instance.
func (p *Pool) Close() {
	p.launching <- struct{}{}
	defer func() { <-p.launching }()
	p.mu.Lock()
	instances := p.instances
	p.instances = nil
	p.closed = true
	p.mu.Unlock()
	for _, in := range instances {
		in.stop()
	}
}

// Open waits for room, and opens a blank tab in a context of its own. The caller must Close it.
func (p *Pool) Open(ctx context.Context, options TabOptions) (*Tab, error) {
	slots, extra := p.slots, p.urgentSlots
	if !options.Urgent {
		extra = nil
	}
	select {
	case slots <- struct{}{}:
	case extra <- struct{}{}:
		slots = extra
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	in, err := p.lease(ctx)
	if err != nil {
		<-slots
		return nil, err
	}
	return openTab(ctx, in, options, func() { p.release(in); <-slots })
}

func (p *Pool) lease(ctx context.Context) (*instance, error) {
	select {
	case p.launching <- struct{}{}:
		defer func() { <-p.launching }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	if in, err := p.leaseRunning(); in != nil || err != nil {
		return in, err
	}
	in, err := launch(ctx, p.options)
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	in.open, in.served = 1, 1
	p.instances = append(p.instances, in)
	return in, nil
}

func (p *Pool) leaseRunning() (*instance, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return nil, errors.New("the browser pool is closed")
	}
	for _, in := range p.instances {
		if in.open < tabsPerInstance && !in.exhausted() {
			in.open++
			in.served++
			return in, nil
		}
	}
	return nil, nil
}

// release gives back a tab's place, and ends the instances that have no more use.
func (p *Pool) release(in *instance) {
	var retired []*instance
	p.mu.Lock()
	in.open--
	p.instances = slices.DeleteFunc(p.instances, func(in *instance) bool {
		if in.open > 0 || !in.exhausted() {
			return false
		}
		retired = append(retired, in)
		return true
	})
	p.mu.Unlock()
	for _, in := range retired {
		in.stop()
	}
}

func (in *instance) exhausted() bool { return in.served >= pagesPerInstance || in.alive.Err() != nil }
