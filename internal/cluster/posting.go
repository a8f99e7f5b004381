package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/capture"
	"github.com/copal-archive/copal/internal/sys/tempdir"
)

const (
	// A lost worker loses what it has not shipped, and workers deduplicate only against what has been.
	// So the first file goes soon, when a site's common resources are met, and later ones hold more.
	firstUploadInterval = 2 * time.Second
	maxUploadInterval   = 2 * time.Minute
	pagesPerFile        = 2000
	bytesPerFile        = 200e6

	pollInterval = 200 * time.Millisecond
	// storeTimeout is how long shipping may fail before the worker gives its pages up.
	storeTimeout = 10 * time.Second
)

var errRunOver = errors.New("the page's crawl has stopped, or this worker is stopping")

// A crawlSession is a worker's part in one run of a crawl.
type crawlSession struct {
	worker       *worker
	crawl, runID string
	alive        context.Context // ends when it retires
	stop         context.CancelCauseFunc
	opened       chan struct{}
	inUse        sync.RWMutex // shared by the captures

	dir        *tempdir.Dir
	capturer   *capture.Capturer
	collection atomic.Pointer[archive.Outpost]
	pages      atomic.Int64 // since the last shipping

	uploading sync.Mutex
	failing   atomic.Pointer[failure] // nil if the last shipping went well
}

type failure struct {
	error
	since time.Time
}

func newCrawlSession(w *worker, crawl, run string) *crawlSession {
	p := &crawlSession{worker: w, crawl: crawl, runID: run, opened: make(chan struct{})}
	p.alive, p.stop = context.WithCancelCause(context.Background())
	return p
}

// readConfig returns errRunOver once the coordinator has gone, or has begun anew.
func (p *crawlSession) readConfig() (*CrawlConfig, error) {
	redis := p.worker.redis.Load()
	if redis == nil {
		return nil, errRunOver
	}
	notice, err := redis.Registry(CrawlRegistry).Get(p.alive, p.crawl)
	var order CrawlConfig
	if err != nil || json.Unmarshal(notice, &order) != nil || order.RunID != p.runID {
		return nil, errRunOver
	}
	return &order, nil
}

// serve is the posting's whole life.
func (p *crawlSession) serve() {
	if err := p.open(); err != nil {
		p.stop(err)
	}
	close(p.opened)
	for interval, last := firstUploadInterval, time.Now(); p.alive.Err() == nil; {
		select {
		case <-time.After(pollInterval):
		case <-p.alive.Done():
		}
		order, err := p.readConfig()
		if err != nil {
			p.stop(err)
		} else if order.Flush || time.Since(last) > interval || p.pages.Load() >= pagesPerFile || p.failing.Load() != nil {
			if time.Since(last) > interval {
				interval = min(2*interval, maxUploadInterval)
			}
			last = time.Now()
			p.upload()
		}
	}
	p.close()
}

func (p *crawlSession) open() error {
	order, err := p.readConfig()
	if err != nil {
		return err
	}
	if p.dir, err = tempdir.New(); err != nil {
		return err
	}
	options, err := order.options(p.worker.Options, p.dir.Path)
	if err != nil {
		return err
	}
	options.Archive.MaxFileSize, options.Archive.LazyIndex = bytesPerFile, true
	options.Archive.Home = func(question []byte) []byte {
		if redis := p.worker.redis.Load(); redis != nil {
			return redis.Ask(p.alive, p.crawl, question)
		}
		return nil
	}
	if p.capturer, err = p.worker.browser.Sibling(p.alive, filepath.Join(p.dir.Path, "outpost"), options); err != nil {
		return err
	}
	p.collection.Store(p.capturer.Collection().Outpost())
	p.worker.log.Info("working for a crawl", "crawl", p.crawl, "store", options.Archive.Store)
	return p.capturer.Trust(p.alive, order.Trusted...)
}

func (p *crawlSession) capture(ctx context.Context, request capture.Request) (Reply, error) {
	<-p.opened
	p.inUse.RLock()
	defer p.inUse.RUnlock()
	if f := p.failing.Load(); p.alive.Err() != nil || f != nil {
		return Reply{}, cmp.Or(context.Cause(p.alive), error(f))
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(p.alive, func() { cancel(context.Cause(p.alive)) })()

	outpost := p.collection.Load()
	unreadable := outpost.Unreadable()
	result, err := p.capturer.Capture(ctx, request)
	if err != nil {
		if ctx.Err() == nil { // a disk or a Chrome that has failed: the next page gets a new posting
			p.stop(err)
		}
		return Reply{}, err
	} else if outpost.Unreadable() != unreadable {
		return Reply{}, errors.New("a record could not be read back from the store")
	}
	if p.pages.Add(1); request.Urgent {
		p.upload()
	}
	reply := Reply{Result: *result}
	if files := outpost.Unshipped(); len(files) > 0 {
		reply.AwaitsFile = files[len(files)-1]
	}
	return reply, nil
}

func (p *crawlSession) upload() {
	p.uploading.Lock()
	defer p.uploading.Unlock()
	p.pages.Store(0)
	ctx := context.WithoutCancel(p.alive) // the store has deadlines of its own
	err := p.collection.Load().Ship(ctx, func(receipt []byte) {
		if redis := p.worker.redis.Load(); redis != nil {
			_ = redis.SendResult(ctx, p.crawl, UploadManifestID, receipt) // without it, the coordinator finds the file in the store
		}
	})
	if err == nil {
		p.failing.Store(nil)
	} else if p.failing.CompareAndSwap(nil, &failure{err, time.Now()}) {
		p.worker.log.Warn("taking no more of a crawl's pages until its store is back", "error", err)
	}
}

// pendingUploads returns the files that the worker still expects to ship.
func (p *crawlSession) pendingUploads() (files []string, trouble error) {
	f := p.failing.Load()
	if outpost := p.collection.Load(); outpost != nil && (f == nil || time.Since(f.since) < storeTimeout) {
		files = outpost.Unshipped()
	}
	if f != nil {
		trouble = f
	}
	return files, trouble
}

func (p *crawlSession) close() {
	p.inUse.Lock()
	defer p.inUse.Unlock()
	var err error
	if cause := context.Cause(p.alive); !errors.Is(cause, errRunOver) {
		err = cause
	}
	if p.capturer != nil {
		if p.upload(); p.failing.Load() != nil {
			err = fmt.Errorf("its unshipped pages will be taken again: %w", p.failing.Load())
		}
		err = cmp.Or(err, p.capturer.Close())
	}
	if p.dir != nil {
		err = cmp.Or(err, p.dir.Remove())
	}
	if err != nil {
		p.worker.log.Warn("could not work for a crawl", "crawl", p.crawl, "error", err)
	}
}
