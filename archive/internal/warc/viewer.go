package warc

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/copal-archive/copal/internal/net/http1"
)

// ReplayWeb.page is stricter than a browser. This file knows what it misreads.

var plainStatusLine = regexp.MustCompile(`^HTTP/1\.[01] [1-9]\d\d( |$)`)

func IncompatibleHeaders(head *http1.Response) bool {
	h := head.Header
	lines := strings.Split(string(head.Raw), "\r\n")
	if len(h) == 0 || len(lines) != len(h)+3 || !plainStatusLine.MatchString(lines[0]) ||
		slices.ContainsFunc(lines, func(line string) bool { return strings.ContainsAny(line, "\r\n\x00") }) {
		return true
	}
	for i, field := range h {
		if !strings.HasPrefix(lines[i+1], field.Name+":") {
			return true
		}
	}
	return incompatibleFraming(h) || IncompatibleCoding(h)
}

func incompatibleFraming(h http1.Header) bool {
	lengths, codings := h.Values("Content-Length"), h.Values("Transfer-Encoding")
	if len(lengths)+len(codings) > 1 {
		return true
	}
	if len(lengths) == 1 {
		_, err := strconv.ParseUint(lengths[0], 10, 63)
		return err != nil
	}
	return len(codings) == 1 && codings[0] != "chunked"
}

func IncompatibleCoding(h http1.Header) bool {
	coding := strings.Join(h.Values("Content-Encoding"), ",")
	return len(h.Codings()) > 0 && coding != "gzip" && coding != "br"
}

// A chunkWatcher is written a chunked body, and notes whether any chunk's
// framing is other than bare hex digits and CRLFs.
type chunkWatcher struct {
	incompatible, done bool
	data               uint64 // bytes left of the current chunk
	afterData          bool   // the next line is the empty one that ends a chunk
	line               []byte
}

func (w *chunkWatcher) Write(p []byte) (int, error) {
	const maxLine = 32
	for rest := p; len(rest) > 0 && !w.incompatible && !w.done; {
		if w.data > 0 {
			n := min(w.data, uint64(len(rest)))
			w.data, rest = w.data-n, rest[n:]
			continue
		}
		w.line = append(w.line, rest[0])
		if rest[0] == '\n' || len(w.line) > maxLine {
			w.endLine()
		}
		rest = rest[1:]
	}
	return len(p), nil
}

func (w *chunkWatcher) endLine() {
	text, hasCRLF := bytes.CutSuffix(w.line, []byte("\r\n"))
	if w.afterData {
		w.incompatible = !hasCRLF || len(text) > 0
	} else {
		size, err := strconv.ParseUint(string(text), 16, 63)
		w.incompatible, w.done, w.data = !hasCRLF || err != nil, size == 0, size
	}
	w.afterData, w.line = !w.afterData, w.line[:0]
}
