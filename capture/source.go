package capture

import (
	"bytes"
	"io"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/behaviors"
	"github.com/copal-archive/copal/capture/internal/verdict"
	"github.com/copal-archive/copal/internal/net/recorder"
	"github.com/copal-archive/copal/internal/replay/lookup"
)

// A pageSource is where a page comes from: the live web, or an archive. All other code is the same for both.
type pageSource interface {
	responses() recorder.Source
	isLive() bool
	// capturedAt returns the time that the page's scripts are to take for now: the zero time for the real one.
	capturedAt() time.Time
	// recordedActions returns what the behaviors are to repeat, and whether that is all they are to do.
	recordedActions() (_ []behaviors.Action, finished bool)
	// keep stores a rendition of a page, such as its screenshot.
	keep(page *archive.Page, name, mediaType string, body []byte) error
}

// A liveSource is the web. Its renditions go into the collection, as the records urn:NAME:URL.
type liveSource struct{ collection *archive.Collection }

func (liveSource) responses() recorder.Source { return recorder.LiveWeb{} }
func (liveSource) isLive() bool               { return true }
func (liveSource) capturedAt() time.Time      { return time.Time{} }

func (liveSource) recordedActions() ([]behaviors.Action, bool) { return nil, false }

func (s liveSource) keep(page *archive.Page, name, mediaType string, body []byte) error {
	if len(body) == 0 {
		return nil
	}
	_, err := s.collection.WriteAsset(archive.Asset{
		URL: "urn:" + name + ":" + page.URL, PageID: page.ID, MIME: mediaType, Time: time.Now(),
		Body: io.NewSectionReader(bytes.NewReader(body), 0, int64(len(body))),
	})
	if err != nil {
		return fatalError{err}
	}
	return nil
}

// An archiveSource replays a page. Of the renditions, it holds only the screenshot.
type archiveSource struct {
	ReplayRequest
	isBrowsed  bool // by a person, who may go on to other pages
	screenshot []byte
}

func (s *archiveSource) responses() recorder.Source {
	source := &recorder.ArchiveSource{Lookup: lookup.New(s.Archive, s.Page), Withheld: verdict.Withheld(s.Page), FollowsLinks: s.isBrowsed}
	if s.Patch {
		source.Fallback = recorder.LiveWeb{}
	}
	return source
}

func (*archiveSource) isLive() bool            { return false }
func (s *archiveSource) capturedAt() time.Time { return s.Page.Time }

// recordedActions lets a patch go further than the capture did, since what it fetches may have controls of its own.
func (s *archiveSource) recordedActions() (actions []behaviors.Action, finished bool) {
	for _, action := range s.Page.Actions {
		actions = append(actions, behaviors.Action(action))
	}
	return actions, s.Page.Outcome == archive.Complete && !s.Patch
}

func (s *archiveSource) keep(_ *archive.Page, name, _ string, body []byte) error {
	if name == "view" {
		s.screenshot = body
	}
	return nil
}
