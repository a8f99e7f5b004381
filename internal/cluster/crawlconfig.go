package cluster

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/capture"
)

// A CrawlConfig tells workers how to capture a crawl's pages. It holds no credential.
type CrawlConfig struct {
	RunID string `json:"run"`   // new for each connection of the coordinator
	Flush bool   `json:"flush"` // the crawl waits only for uploads

	Options       capture.Options `json:"options"`
	Behaviors     []Behavior      `json:"behaviors,omitempty"`
	BlockLists    []Behavior      `json:"-"` // which are large, and so are published apart and once
	Trusted       []string        `json:"trusted,omitempty"`
	HasBlockLists bool            `json:"has_block_lists,omitempty"`
	LoggedIn      bool            `json:"logged_in,omitempty"` // workers must use their own copies of the profile
}

// A Behavior is a curator's behavior file, or a block list.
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
	var err error
	if config.Behaviors, err = readFiles(options.Behaviors.Files); err != nil {
		return nil, err
	}
	if config.BlockLists, err = readFiles(options.BlockLists); err != nil {
		return nil, err
	}
	options.BlockLists = nil
	config.HasBlockLists = len(config.BlockLists) > 0
	options.Chrome, options.Workers, options.Proxy = "", 0, ""
	options.Profiles, options.Behaviors.Files = nil, nil
	options.Archive = archive.Options{
		Info: options.Archive.Info, FilePrefix: options.Archive.FilePrefix, MaxFileSize: options.Archive.MaxFileSize,
	}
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
	var err error
	if o.Behaviors.Files, err = writeFiles(dir, c.Behaviors); err != nil {
		return o, err
	}
	o.BlockLists, err = writeFiles(dir, c.BlockLists)
	return o, err
}

func readFiles(paths []string) (files []Behavior, err error) {
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		files = append(files, Behavior{filepath.Base(path), content})
	}
	return files, nil
}

// writeFiles keeps their names, which page records quote.
func writeFiles(dir string, files []Behavior) (paths []string, err error) {
	for _, file := range files {
		own, err := os.MkdirTemp(dir, "")
		if err != nil {
			return nil, err
		}
		paths = append(paths, filepath.Join(own, filepath.Base(file.Name)))
		if err := os.WriteFile(paths[len(paths)-1], file.Content, 0o600); err != nil {
			return nil, err
		}
	}
	return paths, nil
}
