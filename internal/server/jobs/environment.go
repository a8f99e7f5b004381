package jobs

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/copal-archive/copal/capture"
	"github.com/copal-archive/copal/internal/config"
	"github.com/copal-archive/copal/internal/server/access"
	"github.com/copal-archive/copal/internal/server/harvests"
	"github.com/copal-archive/copal/internal/server/search"
)

// Environment is what the operator gives to every job. No web user can change it.
type Environment struct {
	Machine      config.Machine
	Cluster      config.Cluster // each collection's store is within Store
	AllowPrivate bool
	Index        *search.Index // has each job's collection
	Harvests     *harvests.History
	Withheld     *access.Withheld
	OnDelete     func(job string) // is called before a job's files go
	Now          func() time.Time // by which repeats are due
	Log          *slog.Logger

	opening sync.Mutex
	browser *capture.Capturer
}

// Browser returns the Capturer whose Chrome all jobs and their QA share. The first call starts it.
func (e *Environment) Browser(ctx context.Context) (_ *capture.Capturer, err error) {
	e.opening.Lock()
	defer e.opening.Unlock()
	if e.browser == nil {
		e.browser, err = capture.Open(context.WithoutCancel(ctx), "", e.Machine.Options(e.Log))
	}
	return e.browser, err
}

// Close ends that Chrome. No job may be running.
func (e *Environment) Close() error {
	if e.browser == nil {
		return nil
	}
	return e.browser.Close()
}
