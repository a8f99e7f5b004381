package swftest

import (
	"encoding/binary"
	"slices"
	"strconv"
)

// Code is ActionScript 1 bytecode. An expression leaves one value on the stack, a statement none.
type Code []byte

// Action encodes one instruction. Only those from 0x80 up have operands.
func Action(op byte, operands ...[]byte) Code {
	if op < 0x80 {
		return Code{op}
	}
	all := slices.Concat(operands...)
	return slices.Concat([]byte{op}, U16(len(all)), all)
}

// Block joins statements.
func Block(statements ...Code) Code { return slices.Concat(statements...) }

func push(kind byte, value []byte) Code { return Action(0x96, []byte{kind}, value) }

// String is a string literal.
func String(s string) Code { return push(0, CString(s)) }

// Int is an integer literal.
func Int(n int) Code { return push(7, binary.LittleEndian.AppendUint32(nil, uint32(n))) }

// Pool declares the strings to which Constant refers.
func Pool(constants ...string) Code {
	operands := U16(len(constants))
	for _, s := range constants {
		operands = append(operands, CString(s)...)
	}
	return Action(0x88, operands)
}

// Constant is a string of the latest Pool.
func Constant(index int) Code { return push(9, U16(index)) }

// Get is the value of a variable.
func Get(name string) Code { return Block(String(name), Action(0x1c)) }

// Set is the statement name = value.
func Set(name string, value Code) Code { return Block(String(name), value, Action(0x1d)) }

// Add is first + rest[0] + rest[1]..., worked out at run time.
func Add(first Code, rest ...Code) Code {
	for _, next := range rest {
		first = Block(first, next, Action(0x47))
	}
	return first
}

// Func is the expression function () { body }.
func Func(body ...Code) Code {
	code := Block(body...)
	return Block(Action(0x9b, CString(""), U16(0), U16(len(code))), code)
}

// Call is the statement object.method(args...).
func Call(object, method string, args ...Code) Code {
	code := Block(Int(len(args)), Get(object), String(method), Action(0x52), Action(0x17))
	for _, arg := range args {
		code = Block(arg, code) // the last argument is pushed first
	}
	return code
}

// LoadMovie is loadMovieNum(url, level).
func LoadMovie(url Code, level int) Code { return GetURL(url, "_level"+strconv.Itoa(level)) }

// LoadVariables is loadVariablesNum(url, 0).
func LoadVariables(url Code) Code { return Block(url, String("_level0"), Action(0x9a, []byte{0x80})) }

// GetURL is getURL(url, window).
func GetURL(url Code, window string) Code { return Block(url, String(window), Action(0x9a, []byte{0})) }

// GetConstantURL is the older instruction, which holds its URL and its window or level itself.
func GetConstantURL(url, target string) Code { return Action(0x83, CString(url), CString(target)) }
