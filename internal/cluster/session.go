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

// pollInterval is how often a session reads its crawl's config.
const pollInterval = 200 * time.Millisecond

var errRunOver = errors.New("the page's crawl has stopped, or this worker is stopping")

// A crawlSession is a worker's part in one run of a crawl.
type crawlSession struct {
	worker       *worker
	crawl, runID string
	ctx          context.Context
	stop         context.CancelCauseFunc
	opened       chan struct{}
	inUse        sync.RWMutex // shared by the captures

	dir        *tempdir.Dir
	capturer   *capture.Capturer
	collection atomic.Pointer[archive.WorkerCollection]

	uploading     sync.Mutex
	pages         atomic.Int64                  // since the last upload
	uploadFailure atomic.Pointer[uploadFailure] // nil if the last upload went well
}

func newCrawlSession(w *worker, crawl, runID string) *crawlSession {
	s := &crawlSession{worker: w, crawl: crawl, runID: runID, opened: make(chan struct{})}
	s.ctx, s.stop = context.WithCancelCause(context.Background())
	return s
}

// readConfig returns errRunOver once the coordinator has gone or has begun a new run, or Redis is lost.
func (s *crawlSession) readConfig() (*CrawlConfig, error) {
	redis := s.worker.redis.Load()
	if redis == nil {
		return nil, errRunOver
	}
	entry, err := redis.Registry(CrawlRegistry).Get(s.ctx, s.crawl)
	if err != nil {
		return nil, fmt.Errorf("%w: %v", errRunOver, err)
	}
	if entry == nil {
		return nil, errRunOver
	}
	var config CrawlConfig
	if err := json.Unmarshal(entry, &config); err != nil {
		return nil, fmt.Errorf("reading the crawl's config: %w", err)
	}
	if config.RunID != s.runID {
		return nil, errRunOver
	}
	return &config, nil
}

func (s *crawlSession) readBlockLists(config *CrawlConfig) error {
	redis := s.worker.redis.Load()
	if !config.HasBlockLists {
		return nil
	} else if redis == nil {
		return errRunOver
	}
	entry, err := redis.Registry(blockListRegistry).Get(s.ctx, s.crawl)
	if err != nil || entry == nil {
		return errors.Join(errRunOver, err)
	}
	return json.Unmarshal(entry, &config.BlockLists)
}

// run serves the crawl until it ends, or the session is stopped.
func (s *crawlSession) run() {
	defer s.close()
	if err := s.open(); err != nil {
		s.stop(err)
	}
	close(s.opened)
	timer := uploadTimer{interval: firstUploadInterval, last: time.Now()}
	for s.ctx.Err() == nil {
		select {
		case <-time.After(pollInterval):
		case <-s.ctx.Done():
		}
		config, err := s.readConfig()
		if err != nil {
			s.stop(err)
			return
		}
		now := time.Now()
		if config.Flush || timer.due(now) || s.pages.Load() >= pagesPerFile || s.uploadFailure.Load() != nil {
			timer.restart(now)
			s.upload()
		}
	}
}

func (s *crawlSession) open() error {
	config, err := s.readConfig()
	if err != nil {
		return err
	}
	if err := s.readBlockLists(config); err != nil {
		return err
	}
	if s.dir, err = tempdir.New(); err != nil {
		return err
	}
	options, err := config.workerOptions(s.worker.Options, s.dir.Path)
	if err != nil {
		return err
	}
	options.Archive.MaxFileSize = min(bytesPerFile, cmp.Or(options.Archive.MaxFileSize, bytesPerFile))
	options.Archive.LazyIndex = true
	options.Archive.Home = s.lookUpAtCoordinator
	if s.capturer, err = s.worker.browser.OpenSharingBrowser(s.ctx, filepath.Join(s.dir.Path, "collection"), options); err != nil {
		return err
	}
	s.collection.Store(s.capturer.Collection().Worker())
	s.worker.log.Info("working for a crawl", "crawl", s.crawl, "store", options.Archive.Store)
	return s.capturer.Trust(s.ctx, config.Trusted...)
}

// lookUpAtCoordinator returns nil if no response comes. The payload is then stored again, which is always safe.
func (s *crawlSession) lookUpAtCoordinator(request []byte) []byte {
	redis := s.worker.redis.Load()
	if redis == nil {
		return nil
	}
	response, err := redis.Call(s.ctx, s.crawl, request)
	if err != nil {
		s.worker.log.Debug("a deduplication lookup failed", "crawl", s.crawl, "error", err)
	}
	return response
}

func (s *crawlSession) capture(ctx context.Context, request capture.Request) (Reply, error) {
	<-s.opened
	s.inUse.RLock()
	defer s.inUse.RUnlock()
	if s.ctx.Err() != nil {
		return Reply{}, context.Cause(s.ctx)
	}
	if failure := s.uploadFailure.Load(); failure != nil {
		return Reply{}, failure.err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	unlink := context.AfterFunc(s.ctx, func() { cancel(context.Cause(s.ctx)) })
	defer unlink()

	collection := s.collection.Load()
	unreadableBefore := collection.Unreadable()
	result, err := s.capturer.Capture(ctx, request)
	if err != nil {
		if ctx.Err() == nil { // the disk or Chrome has failed: the next page gets a new session
			s.stop(err)
		}
		return Reply{}, err
	}
	if collection.Unreadable() != unreadableBefore {
		return Reply{}, errors.New("a record could not be read back from the store")
	}
	s.pages.Add(1)
	if request.Urgent {
		s.upload()
	}
	reply := Reply{Result: *result}
	if files := collection.NotUploaded(); len(files) > 0 {
		reply.AwaitsFile = files[len(files)-1]
	}
	return reply, nil
}

func (s *crawlSession) close() {
	s.inUse.Lock()
	defer s.inUse.Unlock()
	var err error
	if cause := context.Cause(s.ctx); !errors.Is(cause, errRunOver) {
		err = cause
	}
	if s.capturer != nil {
		s.upload()
		if failure := s.uploadFailure.Load(); failure != nil {
			err = fmt.Errorf("the pages that were not uploaded will be captured again: %w", failure.err)
		}
		err = cmp.Or(err, s.capturer.Close())
	}
	if s.dir != nil {
		err = cmp.Or(err, s.dir.Remove())
	}
	if err != nil {
		s.worker.log.Warn("could not work for a crawl", "crawl", s.crawl, "error", err)
	}
}
