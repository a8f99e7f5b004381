package cluster

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/capture"
)

// A CrawlConfig tells workers how to capture a crawl's pages. It holds no credential.
type CrawlConfig struct {
	RunID string `json:"run"`   // new for each connection of the coordinator
	Flush bool   `json:"flush"` // the crawl waits only for uploads

	Options   capture.Options `json:"options"`
	Behaviors []Behavior      `json:"behaviors,omitempty"`
	Trusted   []string        `json:"trusted,omitempty"`
	LoggedIn  bool            `json:"logged_in,omitempty"` // workers must use their own copies of the profile
}

// A Behavior is a curator's behavior file.
type Behavior struct {
	Name    string `json:"name"`
	Content []byte `json:"content"`
}

// NewCrawlConfig leaves out of options whatever belongs to this machine.
func NewCrawlConfig(options capture.Options, trusted []string) (*CrawlConfig, error) {
	if options.Header.Get("Authorization")+options.Header.Get("Cookie") != "" {
		return nil, errors.New("--header would put a credential in Redis: put it in a profile, and give each worker a copy with --profile")
	}
	config := &CrawlConfig{Trusted: trusted, LoggedIn: len(options.Profiles) > 0}
	for _, path := range options.Behaviors.Files {
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		config.Behaviors = append(config.Behaviors, Behavior{filepath.Base(path), content})
	}
	options.Chrome, options.Workers, options.Proxy = "", 0, ""
	options.Profiles, options.Behaviors.Files = nil, nil
	options.Archive = archive.Options{Info: options.Archive.Info}
	config.Options = options
	return config, nil
}

// workerOptions joins the crawl's options with a worker's own, and writes the behavior files into dir.
func (c *CrawlConfig) workerOptions(own capture.Options, dir string) (capture.Options, error) {
	o := c.Options
	o.Chrome, o.Workers, o.Proxy, o.Log = own.Chrome, own.Workers, own.Proxy, own.Log
	o.Profiles, o.Behaviors.Files = nil, nil
	if c.LoggedIn {
		if len(own.Profiles) == 0 {
			return o, errors.New("the crawl is logged in, and this worker has no --profile")
		}
		o.Profiles = own.Profiles
	}
	for i, behavior := range c.Behaviors {
		path := filepath.Join(dir, fmt.Sprint(i, "-", filepath.Base(behavior.Name)))
		if err := os.WriteFile(path, behavior.Content, 0o600); err != nil {
			return o, err
		}
		o.Behaviors.Files = append(o.Behaviors.Files, path)
	}
	return o, nil
}
