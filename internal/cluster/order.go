package cluster

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/capture"
)

// An CrawlConfig tells workers how to take a crawl's pages. It holds no credential.
type CrawlConfig struct {
	RunID string `json:"run"`   // new for each connection of the coordinator
	Flush bool   `json:"flush"` // the crawl waits only for files to be shipped

	Options   capture.Options `json:"options"`
	Behaviors []Behavior      `json:"behaviors,omitempty"`
	Trusted   []string        `json:"trusted,omitempty"`
	LoggedIn  bool            `json:"logged_in,omitempty"` // workers are to use their own copies of the profile
}

// A Behavior is a curator's file.
type Behavior struct {
	Name    string `json:"name"`
	Content []byte `json:"content"`
}

// NewCrawlConfig leaves out of options whatever belongs to this machine.
func NewCrawlConfig(options capture.Options, trusted []string) (*CrawlConfig, error) {
	if options.Header.Get("Authorization")+options.Header.Get("Cookie") != "" {
		return nil, errors.New("--header would put a credential in Redis: put it in a profile, and give each worker a copy with --profile")
	}
	order := &CrawlConfig{Trusted: trusted, LoggedIn: len(options.Profiles) > 0}
	for _, path := range options.Behaviors.Files {
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		order.Behaviors = append(order.Behaviors, Behavior{filepath.Base(path), content})
	}
	options.Chrome, options.Workers, options.Proxy, options.Profiles, options.Behaviors.Files = "", 0, "", nil, nil
	options.Archive = archive.Options{Info: options.Archive.Info}
	order.Options = options
	return order, nil
}

// options adds to the order what belongs to a worker, and writes its behaviors into dir.
func (order *CrawlConfig) options(own capture.Options, dir string) (capture.Options, error) {
	o := order.Options
	o.Chrome, o.Workers, o.Proxy, o.Log, o.Profiles, o.Behaviors.Files = own.Chrome, own.Workers, own.Proxy, own.Log, nil, nil
	if order.LoggedIn {
		if o.Profiles = own.Profiles; len(o.Profiles) == 0 {
			return o, errors.New("the crawl is logged in, and this worker has no --profile")
		}
	}
	for i, behavior := range order.Behaviors {
		path := filepath.Join(dir, fmt.Sprint(i, "-", filepath.Base(behavior.Name)))
		if err := os.WriteFile(path, behavior.Content, 0o600); err != nil {
			return o, err
		}
		o.Behaviors.Files = append(o.Behaviors.Files, path)
	}
	return o, nil
}
