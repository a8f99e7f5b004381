package swf

import (
	"bytes"
	"encoding/binary"
)

// A cursor reads the fields of a tag. Past the end it gives zeros, so that only loops need to ask.
type cursor struct {
	rest []byte
	bit  int // how many of the first byte's are used
}

func (c *cursor) more() bool { return len(c.rest) > 0 }

// take returns the next n bytes, or as many as there are.
func (c *cursor) take(n int) []byte {
	if n < 0 || n > len(c.rest) {
		n = len(c.rest)
	}
	taken := c.rest[:n]
	c.rest = c.rest[n:]
	return taken
}

func (c *cursor) part(n int) *cursor { return &cursor{rest: c.take(n)} }

func (c *cursor) integer(size int) int {
	var padded [4]byte
	copy(padded[:], c.take(size))
	return int(binary.LittleEndian.Uint32(padded[:]))
}

func (c *cursor) u8() int  { return c.integer(1) }
func (c *cursor) u16() int { return c.integer(2) }
func (c *cursor) u32() int { return c.integer(4) }

// varint reads AVM2's integer of one to five bytes.
func (c *cursor) varint() int {
	var n uint32
	for shift := 0; shift < 35; shift += 7 {
		b := c.u8()
		n |= uint32(b&0x7f) << shift
		if b < 0x80 {
			break
		}
	}
	return int(n)
}

// text returns nothing of a string that has no end: half a URL would be a wrong one.
func (c *cursor) text() []byte {
	text, rest, ended := bytes.Cut(c.rest, []byte{0})
	c.rest = rest
	if !ended {
		return nil
	}
	return text
}

func (c *cursor) bits(n int) int {
	value := 0
	for ; n > 0 && c.more(); n-- {
		value = value<<1 | int(c.rest[0]>>(7-c.bit)&1)
		c.bit++
		if c.bit == 8 {
			c.align()
		}
	}
	return value
}

func (c *cursor) align() {
	if c.bit > 0 {
		c.rest, c.bit = c.rest[1:], 0
	}
}

func (c *cursor) skipRectangle() {
	c.bits(4 * c.bits(5))
	c.align()
}

func (c *cursor) skipMatrix() {
	for range 2 { // scale, then rotation
		if c.bits(1) == 1 {
			c.bits(2 * c.bits(5))
		}
	}
	c.bits(2 * c.bits(5))
	c.align()
}

func (c *cursor) skipColorTransform() {
	const channels = 4
	terms := c.bits(1) + c.bits(1)
	c.bits(terms * channels * c.bits(4))
	c.align()
}

// skipIf skips an optional field.
func (c *cursor) skipIf(flag, size int) {
	if flag != 0 {
		c.take(size)
	}
}
