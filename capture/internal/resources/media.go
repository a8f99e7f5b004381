package resources

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/copal-archive/copal/internal/format/streams"
	"github.com/copal-archive/copal/internal/format/tiles"
	"github.com/copal-archive/copal/internal/net/recorder"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// segmentsAtOnce keeps the recorder busy, and the size limit from being overshot by much.
const segmentsAtOnce = 12

// A mediaState is how far a page's streams and zoomable images have been fetched.
type mediaState struct {
	waiting   []segment
	running   map[*recorder.Exchange]bool
	known     map[string]bool      // segments, and the playlists of renditions that are not wanted
	unneeded  map[string]bool      // in replay: the segments that no archive of this stream need have
	liveSince map[string]time.Time // by manifest
	bytes     int64
	tiles     int
}

func newMediaState() mediaState {
	return mediaState{
		running: map[*recorder.Exchange]bool{}, known: map[string]bool{}, unneeded: map[string]bool{}, liveSince: map[string]time.Time{},
	}
}

// IsUnneededSegment reports whether, in replay, url is of a live stream or of a quality that replay tools do not play.
func (f *Fetcher) IsUnneededSegment(url string) bool { return f.media.unneeded[url] }

type segment struct {
	request recorder.FetchRequest
	why     Reason
}

// readMediaManifest fetches all parts of x if it is a stream's manifest or a zoomable image's descriptor, and reports whether it was.
// Players ask for a little of one rendition, and would take as long as the film to ask for more.
func (f *Fetcher) readMediaManifest(x *recorder.Exchange, why Reason) bool {
	state := x.State()
	fromPlayer := state.Kind == recorder.Data || state.Kind == recorder.Media || state.Kind == recorder.File
	mayBeManifest := fromPlayer || streams.Suspect(x.Request.URL, state.Response.Header.MediaType())
	if state.Response.Status != http.StatusOK || why.Role == Segment || !mayBeManifest {
		return false
	}
	body, err := x.Body(f.ctx)
	if err != nil {
		return false
	}
	defer body.Close()
	in := bufio.NewReader(body)
	start, _ := in.Peek(2048) // as much as there is
	if !state.Own {
		why.like = x
	}
	switch {
	case streams.Is(start) && !f.NoMedia:
		err = f.readManifest(x, in, why)
	case tiles.Is(start):
		err = f.readPyramid(x, in, why)
	default:
		return false
	}
	if errors.Is(err, streams.ErrNoManifest) || errors.Is(err, tiles.ErrNoPyramid) {
		return false
	} else if err != nil {
		f.Log.MarkPartial(fmt.Sprintf("%s could not be read: %v", x.Request.URL, err))
	}
	return true
}

func (f *Fetcher) readManifest(x *recorder.Exchange, body io.Reader, why Reason) error {
	url := x.Request.URL
	text, _ := io.ReadAll(io.LimitReader(body, streams.MaxManifest+1)) // the exchange keeps its own account of errors
	options := streams.Options{All: f.AllMedia, Now: time.Now(), Variables: why.variables}
	if !f.CapturedAt.IsZero() {
		options.Now = f.CapturedAt
		f.markUnneeded(text, url, options)
	}
	if f.media.known[url.String()] { // the playlist of a rendition that is not wanted
		return nil
	}
	m, err := streams.Read(bytes.NewReader(text), url, options)
	if err == nil && m.Uncut && !options.All {
		options.All = true // since in replay the player may choose any
		m, err = streams.Read(bytes.NewReader(text), url, options)
	}
	if err != nil {
		return err
	}
	if m.DRM != "" {
		f.Log.MarkPartial(fmt.Sprintf("%s is under %s DRM, so it was not fetched out and will not play from the archive", url, m.DRM))
		return nil
	}
	if m.Cut {
		f.Log.MarkPartial(url.String() + " has more segments than Copal fetches")
	}
	if m.RareCodec != "" {
		f.Log.Note(fmt.Sprintf("ReplayWeb.page will play %s in the codec %s, which many browsers lack.", url, m.RareCodec))
	}
	why.variables = m.Variables
	if why.Role == LinkedFile {
		why.Role = Embedded
	}
	for _, playlist := range m.Playlists {
		wanted := why
		wanted.depth++
		delete(f.media.known, playlist.String())
		f.fetch(playlist, recorder.Media, wanted)
	}
	for _, other := range m.Others {
		f.media.known[other.String()] = true
		f.fetch(other, recorder.Media, Reason{Referer: why.Referer, like: why.like, Need: Optional})
	}
	for _, file := range m.Files {
		f.media.unneeded[file.String()] = m.Live
		if !f.media.known[file.String()] {
			f.media.known[file.String()] = true
			part := Reason{Referer: why.Referer, like: why.like, Need: min(why.Need, Optional), Role: Segment}
			if m.Live {
				part.Need = Optional
			}
			f.media.waiting = append(f.media.waiting, segment{f.requestFor(file, recorder.Media, part), part})
		}
	}
	if m.Live && f.CapturedAt.IsZero() {
		f.reloadLive(x, m.Reload, why)
	}
	return nil
}

// markUnneeded takes every segment of a manifest as not needed, until it turns out to be wanted.
func (f *Fetcher) markUnneeded(manifest []byte, url *weburl.URL, options streams.Options) {
	options.All = true
	if m, err := streams.Read(bytes.NewReader(manifest), url, options); err == nil {
		for _, file := range m.Files {
			if !f.media.known[file.String()] {
				f.media.unneeded[file.String()] = true
			}
		}
	}
}

// reloadLive asks for a live stream's manifest again, until its time is up.
func (f *Fetcher) reloadLive(x *recorder.Exchange, after time.Duration, why Reason) {
	url := x.Request.URL.Origin() + x.Request.URL.Path()
	since, following := f.media.liveSince[url]
	if !following {
		since = time.Now()
		f.media.liveSince[url] = since
		f.Log.Note(fmt.Sprintf("A live stream was recorded for %v (--live-time changes that).", f.LiveTime))
	} else if why.Role != LiveManifest {
		return // one of the player's own reloads
	}
	request := f.requestFor(x.Request.URL, recorder.Media, why)
	request.Again, request.NotBefore = true, time.Now().Add(max(after, time.Second/2))
	why.Role, why.Need = LiveManifest, max(why.Need, Optional)
	if request.NotBefore.Sub(since) <= f.LiveTime {
		f.reasons[f.Recording.Get(request)] = why
	}
}

// fetchSegments accounts for x, which has ended, and starts the next segments.
func (f *Fetcher) fetchSegments(x *recorder.Exchange) {
	m := &f.media
	if m.running[x] {
		delete(m.running, x)
		if entry := x.State().Entry; entry != nil {
			m.bytes += entry.Length
		}
	}
	if limit := f.MaxMedia; m.bytes > limit && len(m.waiting) > 0 {
		f.Log.MarkPartial(fmt.Sprintf("its streams are over the limit of %s (--max-media raises it)", humanize.Bytes(uint64(limit))))
		m.waiting = nil
	}
	for len(m.waiting) > 0 && len(m.running) < segmentsAtOnce {
		next := m.waiting[0]
		m.waiting = m.waiting[1:]
		started := f.Recording.Get(next.request)
		if _, known := f.reasons[started]; !known && started.State().Own {
			f.reasons[started], m.running[started] = next.why, true
		}
	}
}
