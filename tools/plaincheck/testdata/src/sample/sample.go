package sample

import (
	"cmp"
	"errors"
	"io"
)

func step() error { return nil }

func sample(file io.Closer, n int, ok bool) (text string, err error) {
	if n++; ok { // want "write two statements"
		text = map[bool]string{true: "yes"}[ok] // want "write an if"
	}
	if err = step(); n == 0 { // want "write two statements"
		return text, cmp.Or(step(), step()) // want "return at the first error"
	}
	if err := step(); err != nil {
		return cmp.Or(text, "none"), errors.Join(err, file.Close())
	}
	return text, errors.Join(err, step()) // want "return at the first error"
}
