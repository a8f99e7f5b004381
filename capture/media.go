package capture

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

// A mediaState is how far a page's streams and zoomable images have been fetched out.
type mediaState struct {
	waiting   []segment
	running   map[*recorder.Exchange]bool
	known     map[string]bool      // segments, and the playlists of renditions that are not wanted
	spare     map[string]bool      // in replay: the segments that no archive of this stream need have
	liveSince map[string]time.Time // by manifest
	bytes     int64
	tiles     int
}

type segment struct {
	want recorder.FetchRequest
	lead lead
}

// readIndex fetches out x if it is a stream's manifest or a zoomable image's descriptor, and reports whether it was.
// Players ask for a little of one rendition, and would take as long as the film to ask for more.
func (c *completion) readIndex(x *recorder.Exchange, l lead) bool {
	state := x.State()
	fromPlayer := state.Kind == recorder.Data || state.Kind == recorder.Media || state.Kind == recorder.File
	if state.Head.Status != http.StatusOK || l.segment || !fromPlayer && !streams.Suspect(x.Request.URL, state.Head.Header.MediaType()) {
		return false
	}
	body, err := x.Body(c.ctx)
	if err != nil {
		return false
	}
	defer body.Close()
	in := bufio.NewReader(body)
	start, _ := in.Peek(2048) // as much as there is
	if !state.Own {
		l.like = x
	}
	switch {
	case streams.Is(start) && c.job.options.Media != NoMedia:
		err = c.readManifest(x, in, l)
	case tiles.Is(start):
		err = c.readPyramid(x, in, l)
	default:
		return false
	}
	if errors.Is(err, streams.ErrNoManifest) || errors.Is(err, tiles.ErrNoPyramid) {
		return false
	} else if err != nil {
		c.job.fallShort(fmt.Sprintf("%s could not be read: %v", x.Request.URL, err))
	}
	return true
}

func (c *completion) readManifest(x *recorder.Exchange, body io.Reader, l lead) error {
	url := x.Request.URL
	text, _ := io.ReadAll(io.LimitReader(body, streams.MaxManifest+1)) // the exchange keeps its own account of errors
	options := streams.Options{All: c.job.options.Media == AllMedia, Now: time.Now(), Variables: l.variables}
	if c.job.original != nil {
		options.Now = c.job.original.Time
		c.markSpare(text, url, options)
	}
	if c.media.known[url.String()] { // the playlist of a rendition that is not wanted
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
		c.job.fallShort(fmt.Sprintf("%s is under %s DRM, so it was not fetched out and will not play from the archive", url, m.DRM))
		return nil
	}
	if m.Cut {
		c.job.fallShort(url.String() + " has more segments than Copal fetches")
	}
	l.linked, l.variables = false, m.Variables
	for _, playlist := range m.Playlists {
		wanted := l
		wanted.depth++
		delete(c.media.known, playlist.String())
		c.fetchAs(playlist, recorder.Media, wanted)
	}
	for _, other := range m.Others {
		c.media.known[other.String()] = true
		c.fetchAs(other, recorder.Media, lead{referer: l.referer, like: l.like, optional: true})
	}
	for _, file := range m.Files {
		c.media.spare[file.String()] = m.Live
		if !c.media.known[file.String()] {
			c.media.known[file.String()] = true
			part := lead{referer: l.referer, like: l.like, optional: l.optional || m.Live, segment: true}
			c.media.waiting = append(c.media.waiting, segment{c.want(file, recorder.Media, part), part})
		}
	}
	if m.Live && c.job.original == nil {
		c.reloadLive(x, m.Reload, l)
	}
	return nil
}

// markSpare takes every segment of a manifest for spare, until it turns out to be wanted.
func (c *completion) markSpare(manifest []byte, url *weburl.URL, options streams.Options) {
	options.All = true
	if m, err := streams.Read(bytes.NewReader(manifest), url, options); err == nil {
		for _, file := range m.Files {
			if !c.media.known[file.String()] {
				c.media.spare[file.String()] = true
			}
		}
	}
}

// reloadLive asks for a live stream's manifest again, until its time is up.
func (c *completion) reloadLive(x *recorder.Exchange, after time.Duration, l lead) {
	url := x.Request.URL.Origin() + x.Request.URL.Path()
	since, following := c.media.liveSince[url]
	if !following {
		since = time.Now()
		c.media.liveSince[url] = since
		c.job.note(fmt.Sprintf("A live stream was recorded for %v (--live-time changes that).", c.job.options.LiveTime))
	} else if !l.reload {
		return // one of the player's own reloads
	}
	want := c.want(x.Request.URL, recorder.Media, l)
	want.Again, want.NotBefore = true, time.Now().Add(max(after, time.Second/2))
	if l.reload, l.optional = true, true; want.NotBefore.Sub(since) <= c.job.options.LiveTime {
		c.leads[c.job.visit.Get(want)] = l
	}
}

// fetchSegments accounts for x, which has ended, and starts the next segments.
func (c *completion) fetchSegments(x *recorder.Exchange) {
	m := &c.media
	if m.running[x] {
		delete(m.running, x)
		if entry := x.State().Entry; entry != nil {
			m.bytes += entry.Length
		}
	}
	if limit := c.job.options.MaxMedia; m.bytes > limit && len(m.waiting) > 0 {
		c.job.fallShort(fmt.Sprintf("its streams are over the limit of %s (--max-media raises it)", humanize.Bytes(uint64(limit))))
		m.waiting = nil
	}
	for len(m.waiting) > 0 && len(m.running) < segmentsAtOnce {
		next := m.waiting[0]
		m.waiting = m.waiting[1:]
		started := c.job.visit.Get(next.want)
		if _, known := c.leads[started]; !known && started.State().Own {
			c.leads[started], m.running[started] = next.lead, true
		}
	}
}

func (c *completion) readPyramid(x *recorder.Exchange, body io.Reader, l lead) error {
	limit := c.job.options.MaxTiles
	asked := map[string]bool{} // viewers spell a tile's URL in more than one way
	for _, other := range c.job.visit.Exchanges(0) {
		asked[other.Request.URL.String()] = true
	}
	pyramid, err := tiles.Read(body, x.Request.URL, limit-c.media.tiles, func(u *weburl.URL) bool { return asked[u.String()] })
	if err != nil || c.media.known[x.Request.URL.String()] {
		return err
	}
	c.media.known[x.Request.URL.String()] = true
	if c.media.tiles += len(pyramid.Tiles); pyramid.Total > len(pyramid.Tiles) {
		c.job.fallShort(fmt.Sprintf("its zoomable images have over %d tiles (--max-tiles raises that)", limit))
	}
	for _, tile := range pyramid.Tiles {
		c.fetchAs(tile, recorder.Image, lead{referer: l.referer, optional: l.optional, tile: true})
	}
	return nil
}
