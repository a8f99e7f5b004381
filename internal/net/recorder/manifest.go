package recorder

import (
	"bufio"
	"io"

	"github.com/copal-archive/copal/internal/format/streams"
	"github.com/copal-archive/copal/internal/net/http1"
	"github.com/copal-archive/copal/internal/storage/spool"
)

// replayLimits reads the manifest that x has just stored or, after a 304, the one that it confirms.
func (x *Exchange) replayLimits(stored *spool.Spool) streams.ReplayLimits {
	var block io.Reader = stored.Section()
	if x.confirms != nil {
		earlier, err := x.recording.collection.Open(*x.confirms)
		if err != nil {
			return streams.NoReplayLimits
		}
		defer earlier.Close()
		block = earlier
	}
	in := bufio.NewReader(block)
	response, err := http1.ReadResponse(in)
	if err != nil {
		return streams.NoReplayLimits
	}
	body := http1.Decode(response.Framing(x.Request.Method).Body(in), response.Header)
	return streams.ReadReplayLimits(body, x.Request.URL)
}
