package cluster

import (
	"context"
	"time"
)

const (
	// A lost worker loses what it has not uploaded, and workers deduplicate only against uploaded files.
	// So the first file goes soon, with a site's common resources, and later ones hold more.
	firstUploadInterval = 2 * time.Second
	maxUploadInterval   = 2 * time.Minute
	pagesPerFile        = 2000
	bytesPerFile        = 200e6

	// storeTimeout is how long uploads may fail before the worker gives up the pages in its files.
	storeTimeout = 10 * time.Second
)

// An uploadTimer doubles its interval each time that it runs out.
type uploadTimer struct {
	interval time.Duration
	last     time.Time
}

func (t *uploadTimer) due(now time.Time) bool { return now.Sub(t.last) > t.interval }

func (t *uploadTimer) restart(now time.Time) {
	if t.due(now) {
		t.interval = min(2*t.interval, maxUploadInterval)
	}
	t.last = now
}

type uploadFailure struct {
	err   error
	since time.Time
}

// upload moves the session's files to the store, and sends their manifests to the coordinator.
func (s *crawlSession) upload() {
	s.uploading.Lock()
	defer s.uploading.Unlock()
	s.pages.Store(0)
	ctx := context.WithoutCancel(s.ctx) // the store has deadlines of its own
	err := s.collection.Load().Upload(ctx, func(manifest []byte) {
		if redis := s.worker.redis.Load(); redis != nil {
			_ = redis.SendResult(ctx, s.crawl, manifestID, manifest) // without it, the coordinator finds the file in the store
		}
	})
	if err == nil {
		s.uploadFailure.Store(nil)
		return
	}
	if s.uploadFailure.CompareAndSwap(nil, &uploadFailure{err, time.Now()}) {
		s.worker.log.Warn("capturing no more of a crawl's pages until its store is back", "error", err)
	}
}

// pendingUploads returns the files that the worker still expects to upload, and why uploads fail, if they do.
func (s *crawlSession) pendingUploads() (files []string, uploadErr error) {
	if failure := s.uploadFailure.Load(); failure != nil {
		uploadErr = failure.err
		if time.Since(failure.since) >= storeTimeout {
			return nil, uploadErr
		}
	}
	if collection := s.collection.Load(); collection != nil {
		files = collection.NotUploaded()
	}
	return files, uploadErr
}
