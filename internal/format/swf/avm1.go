package swf

import "bytes"

const (
	opGetVariable  = 0x1c
	opStringAdd    = 0x21
	opAdd          = 0x47
	opGetMember    = 0x4e
	opCallMethod   = 0x52
	opGetURL       = 0x83
	opConstantPool = 0x88
	opPush         = 0x96
	opGetURL2      = 0x9a

	opFirstWithOperands = 0x80
)

// A script follows ActionScript 1 and 2 just far enough to see which constant is an argument of what.
type script struct {
	*movie
	pool  [][]byte
	stack [][]byte // nil stands for anything but a constant string
}

// actions goes straight through the code, in which the bodies of functions lie too.
func (m *movie) actions(c *cursor) {
	s := script{movie: m}
	for c.more() {
		op, operands := c.u8(), cursor{}
		if op >= opFirstWithOperands {
			length := c.u16()
			if operands.rest = c.take(length); op != opConstantPool && (length == 0 || len(operands.rest) < length) {
				continue // half an instruction would be misread
			}
		}
		s.step(op, &operands)
	}
}

func (s *script) step(op int, c *cursor) {
	switch op {
	case opConstantPool:
		s.pool = s.pool[:0]
		for n := c.u16(); n > 0 && c.more(); n-- {
			text := c.text()
			s.pool = append(s.pool, text)
			s.addString(text, Mention)
		}
	case opPush:
		for c.more() {
			s.push(s.value(c))
		}
	case opGetVariable:
		s.pop()
		s.push(nil)
	case opGetMember, opAdd, opStringAdd:
		s.pop()
		left := s.pop()
		if !isLevel(left) { // "_level" + n is still known to be a level
			left = nil
		}
		s.push(left)
	case opGetURL:
		url, target := c.text(), c.text()
		s.addString(url, useOf(target, 0))
	case opGetURL2:
		target, url := s.pop(), s.pop()
		s.addString(url, useOf(target, c.u8()))
	case opCallMethod:
		method, _, _, first := s.pop(), s.pop(), s.pop(), s.pop() // between them, the object and the count of arguments
		if use, ok := methodUses[string(method[:min(len(method), 32)])]; ok {
			s.addString(first, use)
		}
		s.stack = s.stack[:0]
	default:
		s.stack = s.stack[:0]
	}
}

// methodUses leaves out names such as load and play, which any class may have.
var methodUses = map[string]Use{
	"loadMovie": Load, "loadVariables": Load, "loadClip": Load, "loadSound": Load, "getURL": Open, "sendAndLoad": Send,
}

func useOf(target []byte, flags int) Use {
	// The specification lists these bits in the opposite order to that of real movies.
	const intoClip, asVariables, method, post = 0x40, 0x80, 0x03, 2
	switch {
	case flags&method == post:
		return Send
	case flags&(intoClip|asVariables) != 0 || isLevel(target):
		return Load
	default:
		return Open
	}
}

func isLevel(target []byte) bool { return bytes.HasPrefix(target, []byte("_level")) }

// value reads one operand of a push.
func (s *script) value(c *cursor) []byte {
	const text, float, register, boolean, double, integer, constant8, constant16 = 0, 1, 4, 5, 6, 7, 8, 9
	switch kind := c.u8(); kind {
	case text:
		value := c.text()
		s.addString(value, Mention)
		return value
	case constant8, constant16:
		if i := c.integer(1 + kind - constant8); i < len(s.pool) {
			return s.pool[i]
		}
	case register, boolean:
		c.take(1)
	case float, integer:
		c.take(4)
	case double:
		c.take(8)
	}
	return nil
}

func (s *script) push(value []byte) {
	const deepest, kept = 64, 16
	if len(s.stack) == deepest {
		s.stack = append(s.stack[:0], s.stack[deepest-kept:]...)
	}
	s.stack = append(s.stack, value)
}

func (s *script) pop() []byte {
	if len(s.stack) == 0 {
		return nil
	}
	top := s.stack[len(s.stack)-1]
	s.stack = s.stack[:len(s.stack)-1]
	return top
}
