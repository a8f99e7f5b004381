// Package documents finds the links in PDF, Office and OpenDocument files.
// It reads a file once, from its start, and uses none of the file's own tables
// of offsets. So no file can lead it in a loop, and a damaged one still gives links.
package documents

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/copal-archive/copal/internal/net/weburl"
)

// These limits bound the time and memory that one hostile file can cost.
const (
	maxFileBytes     = 256 << 20
	maxBinaryBytes   = 32 << 20  // of an old Office file, which is held in memory
	maxPartBytes     = 16 << 20  // of one part, unpacked
	maxUnpackedBytes = 128 << 20 // of all parts
	maxParts         = 20_000    // that are unpacked
	maxLinks         = 20_000
	maxURLBytes      = 4 << 10

	sniffBytes  = 1 << 10
	bufferBytes = 32 << 10
)

// ErrTooLarge reports that a limit was reached, so links may be missing.
var ErrTooLarge = errors.New("it is too large")

// Links returns a file's links, each once, or none for a file of another kind.
// With an error, it returns those that it has found.
func Links(r io.Reader, base *weburl.URL) ([]*weburl.URL, error) {
	file := &source{r: r, left: maxFileBytes}
	in := bufio.NewReaderSize(file, bufferBytes)
	start, _ := in.Peek(sniffBytes) // the source keeps any error
	found := &collector{base: base, seen: map[string]bool{}}
	switch {
	case isPackage(start):
		readPackage(in, found)
	case bytes.HasPrefix(start, compoundSignature), bytes.HasPrefix(start, rtfSignature):
		readBinary(in, found)
	case !bytes.HasPrefix(start, entrySignature) && bytes.Contains(start, pdfSignature):
		readPDF(in, found)
	}
	if file.err == nil && found.cut {
		return found.links, ErrTooLarge
	}
	return found.links, file.err
}

// A source ends cleanly at its size limit or at a read error, and keeps the cause.
type source struct {
	r    io.Reader
	left int
	err  error
}

func (s *source) Read(p []byte) (int, error) {
	if s.err == nil && s.left <= 0 {
		s.err = ErrTooLarge
	}
	if s.err != nil {
		return 0, io.EOF
	}
	n, err := s.r.Read(p)
	s.left -= n
	if err != nil && !errors.Is(err, io.EOF) {
		s.err = err
		return n, io.EOF
	}
	return n, err
}

// A collector gathers a file's links, within the limits.
type collector struct {
	base  *weburl.URL
	links []*weburl.URL
	seen  map[string]bool
	cut   bool

	part            bytes.Buffer // the latest that was unpacked
	parts, unpacked int
}

// add takes a link as the file spells it, if it leads to the web.
func (c *collector) add(target string) {
	target = strings.Trim(target, " \t\r\n\x00")
	isShare := strings.HasPrefix(target, `\\`) // a Windows path, which would pass for a host
	if target == "" || target[0] == '#' || isShare || len(target) > maxURLBytes || strings.ContainsFunc(target, isDamage) {
		return
	}
	if strings.HasPrefix(target, "www.") { // as viewers take it
		target = "http://" + target
	}
	u, err := c.base.Resolve(target)
	switch {
	case err != nil || c.seen[u.String()]:
	case len(c.links) == maxLinks:
		c.cut = true
	default:
		c.seen[u.String()] = true
		c.links = append(c.links, u)
	}
}

func isDamage(r rune) bool { return r == utf8.RuneError || unicode.IsControl(r) }

// mayUnpack counts one more part, and reports whether it is within the limits.
func (c *collector) mayUnpack() bool {
	c.parts++
	if c.parts > maxParts || c.unpacked >= maxUnpackedBytes {
		c.cut = true
		return false
	}
	return true
}

// unpack returns as much of a part as is sound and within the limit. That is valid until the next call.
func (c *collector) unpack(part io.Reader) []byte {
	c.part.Reset()
	n, _ := c.part.ReadFrom(io.LimitReader(part, maxPartBytes)) // the other parts may still be sound
	c.unpacked += int(n)
	c.cut = c.cut || n == maxPartBytes
	return c.part.Bytes()
}

// readPast gives use what stands before the next marker, piece by piece, and reports whether there was one.
func readPast(in *bufio.Reader, marker []byte, use func([]byte)) bool {
	for {
		window, _ := in.Peek(max(in.Buffered(), 2*len(marker))) // fails only by being short
		if at := bytes.Index(window, marker); at >= 0 {
			use(window[:at])
			_, _ = in.Discard(at + len(marker))
			return true
		}
		if len(window) < len(marker) {
			return false
		}
		before := window[:len(window)-len(marker)+1]
		use(before)
		_, _ = in.Discard(len(before))
	}
}
