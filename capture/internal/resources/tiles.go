package resources

import (
	"fmt"
	"io"

	"github.com/copal-archive/copal/internal/format/tiles"
	"github.com/copal-archive/copal/internal/net/recorder"
	"github.com/copal-archive/copal/internal/net/weburl"
)

func (f *Fetcher) readPyramid(x *recorder.Exchange, body io.Reader, why Reason) error {
	limit := f.MaxTiles
	asked := map[string]bool{} // viewers spell a tile's URL in more than one way
	for _, other := range f.Recording.Exchanges(0) {
		asked[other.Request.URL.String()] = true
	}
	wasAsked := func(u *weburl.URL) bool { return asked[u.String()] }
	pyramid, err := tiles.Read(body, x.Request.URL, limit-f.media.tiles, wasAsked)
	if err != nil || f.media.known[x.Request.URL.String()] {
		return err
	}
	f.media.known[x.Request.URL.String()] = true
	f.media.tiles += len(pyramid.Tiles)
	if pyramid.Total > len(pyramid.Tiles) {
		f.Log.MarkPartial(fmt.Sprintf("its zoomable images have over %d tiles (--max-tiles raises that)", limit))
	}
	for _, tile := range pyramid.Tiles {
		f.fetch(tile, recorder.Image, Reason{Referer: why.Referer, Need: min(why.Need, Optional), Role: Tile})
	}
	return nil
}
