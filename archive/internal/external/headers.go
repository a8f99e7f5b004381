package external

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/copal-archive/copal/archive/internal/warc"
	"github.com/copal-archive/copal/internal/net/http1"
)

var chunkStart = regexp.MustCompile(`^\s*[0-9A-Fa-f]{1,16}[ \t]*(;.*)?\r?\n`)

// fixHeaders corrects the headers of resp if the tool that wrote p has evidently stored the body without
// its chunks or its coding, as those do that record from within a browser.
func (p *warcSource) fixHeaders(resp *warc.Response, blockSize int64) {
	start, _ := resp.Rest.Peek(resp.Rest.Size())
	if p.fromCopal || len(start) == 0 || resp.BodyFraming == 0 {
		return
	}
	h, size, chunked := resp.Header, blockSize-resp.HeaderSize, resp.BodyFraming == http1.Chunked
	unframed := chunked && !chunkStart.Match(start)
	if chunked && !unframed {
		start, _ = io.ReadAll(http1.Chunked.Body(bufio.NewReader(bytes.NewReader(start))))
	}
	// The bytes of a range do not decode by themselves.
	decoded := len(h.Codings()) > 0 && h.Get("Content-Range") == "" && !decodes(start, h)
	if decoded {
		h = h.Without("Content-Encoding")
	}
	// Some rename the field that no longer holds, and leave the length that went with it.
	renamed := slices.ContainsFunc(h, func(f http1.Field) bool { return strings.HasSuffix(strings.ToLower(f.Name), "-content-encoding") })
	if unframed || !chunked && (decoded || renamed && len(h.Codings()) == 0) {
		h, resp.BodyFraming = h.Without("Transfer-Encoding").With("Content-Length", strconv.FormatInt(size, 10)), http1.Framing(size)
	} else if !decoded {
		return
	}
	resp.Header, resp.Raw = h, resp.FormatHeaders(h)
}

// decodes reports whether start may be that of a body with the codings of h.
func decodes(start []byte, h http1.Header) bool {
	if codings := h.Codings(); len(start) >= 2 && strings.HasSuffix(codings[len(codings)-1], "gzip") {
		return bytes.HasPrefix(start, []byte("\x1f\x8b"))
	}
	_, err := io.CopyN(io.Discard, http1.Decode(bytes.NewReader(start), h), 1<<20)
	// Brotli has no mark, and can take the first bytes of a text for a stream that wants more.
	return err == nil || err == io.EOF || errors.Is(err, io.ErrUnexpectedEOF) && !isText(start)
}

func isText(b []byte) bool {
	return !slices.ContainsFunc(b, func(c byte) bool { return c < '\t' || c > '\r' && c < ' ' })
}
