package swf

import (
	"encoding/binary"
	"io"
	"math"
)

const (
	tagEnd              = 0
	tagDefineButton     = 7
	tagDoAction         = 12
	tagPlaceObject2     = 26
	tagDefineButton2    = 34
	tagDefineEditText   = 37
	tagDefineSprite     = 39
	tagImportAssets     = 57
	tagDoInitAction     = 59
	tagPlaceObject3     = 70
	tagImportAssets2    = 71
	tagDoABC1           = 72
	tagDoABC            = 82
	tagDefineBinaryData = 87
)

const noEnd = math.MaxInt64

// parserOf returns nil for a tag that has no strings of interest.
func parserOf(code int) func(*movie, *cursor) {
	switch code {
	case tagDoAction:
		return (*movie).actions
	case tagDoInitAction:
		return func(m *movie, c *cursor) { c.take(2); m.actions(c) }
	case tagDefineButton:
		return (*movie).button
	case tagDefineButton2:
		return (*movie).button2
	case tagPlaceObject2:
		return func(m *movie, c *cursor) { m.placement(c, c.u8(), 0) }
	case tagPlaceObject3:
		return func(m *movie, c *cursor) { m.placement(c, c.u8(), c.u8()) }
	case tagDefineEditText:
		return (*movie).editText
	case tagImportAssets, tagImportAssets2:
		return func(m *movie, c *cursor) { m.addString(c.text(), Load) }
	case tagDoABC1:
		return (*movie).abc
	case tagDoABC:
		return func(m *movie, c *cursor) { c.take(4); c.text(); m.abc(c) }
	default:
		return nil
	}
}

// tags reads a timeline, which stops at its End tag or at the given offset.
// It reports false if the body ran out first.
func (m *movie) tags(end int64, depth int) bool {
	for m.offset < end {
		code, length, ok := m.tagHeader()
		if !ok || code == tagEnd {
			return ok
		}
		next := min(m.offset+length, end)
		switch code {
		case tagDefineSprite:
			const idAndFrames = 4
			if m.mayEnter(depth) && m.skipTo(min(m.offset+idAndFrames, next)) {
				m.tags(next, depth+1)
			}
		case tagDefineBinaryData:
			m.binaryData(next, depth)
		default:
			if parse := parserOf(code); parse != nil {
				parse(m, m.readTag(next))
			}
		}
		if !m.skipTo(next) {
			return false
		}
	}
	return true
}

func (m *movie) tagHeader() (code int, length int64, ok bool) {
	const long = 0x3f
	header, _ := m.body.Peek(6) // a short result is checked below
	if len(header) < 2 {
		return 0, 0, false
	}
	word, size := binary.LittleEndian.Uint16(header), int64(2)
	if length = int64(word & long); length == long {
		if len(header) < 6 {
			return 0, 0, false
		}
		length, size = int64(binary.LittleEndian.Uint32(header[2:])), 6
	}
	// Tags by the million cost time even when they are empty.
	const overhead = 8
	return int(word >> 6), length, m.charge(overhead) && m.skipTo(m.offset+size)
}

// readTag reads as much of a tag as there is. Memory grows with what arrives, not with what is claimed.
func (m *movie) readTag(end int64) *cursor {
	length := max(end-m.offset, 0)
	var data []byte
	if length <= int64(m.body.Size()) {
		data, _ = m.body.Peek(int(length)) // a short tag is parsed as far as it goes
	} else if data, _ = io.ReadAll(io.LimitReader(m, min(length, maxTagBytes))); len(data) == maxTagBytes {
		m.fail(ErrTooLarge)
	}
	m.charge(len(data))
	return &cursor{rest: data}
}

func (m *movie) mayEnter(depth int) bool {
	if depth == maxDepth {
		m.fail(ErrTooLarge)
	}
	return depth < maxDepth
}

// binaryData reads the movie that a preloader carries within it.
func (m *movie) binaryData(end int64, depth int) {
	const idAndReserved = 6
	if m.offset+idAndReserved >= end || !m.skipTo(m.offset+idAndReserved) {
		return
	}
	if start, _ := m.body.Peek(4); !HasSignature(start) || !m.mayEnter(depth) {
		return
	}
	m.innerMovies++
	if m.innerMovies > maxInnerMovies {
		m.fail(ErrTooLarge)
		return
	}
	m.movie(io.LimitReader(m, end-m.offset), depth+1)
}
