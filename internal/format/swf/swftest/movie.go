// Package swftest assembles small Flash movies for tests.
package swftest

import (
	"cmp"
	"image"
	"image/color"
	"slices"
)

// A Movie plays at 12 frames a second on a white stage, and loops unless a script stops it.
type Movie struct {
	Width, Height int // in pixels; 320 by 240 if zero
	Version       int // 8 if zero
	Frames        []Frame
}

// A Frame adds to what the earlier ones show.
type Frame struct {
	Clear  bool // it first removes what they show
	Boxes  []Box
	Script Code
	Tags   [][]byte // any others, from Tag
}

// A Box is a coloured rectangle. With OnRelease it is a button.
type Box struct {
	At        image.Rectangle // in pixels
	Color     color.RGBA
	OnRelease Code
}

const (
	tagEnd           = 0
	tagShowFrame     = 1
	tagDefineShape   = 2
	tagBackground    = 9
	tagDoAction      = 12
	tagPlaceObject2  = 26
	tagRemoveObject2 = 28
	tagDefineButton2 = 34
)

// Script returns a movie of one frame that runs the statements.
func Script(statements ...Code) []byte {
	return Movie{Frames: []Frame{{Script: Block(statements...)}}}.Bytes()
}

// Bytes returns the movie uncompressed; see Zlib and LZMA.
func (m Movie) Bytes() []byte {
	stage := image.Rect(0, 0, cmp.Or(m.Width, 320), cmp.Or(m.Height, 240))
	body := slices.Concat(bounds(stage), U16(12<<8), U16(len(m.Frames)), Tag(tagBackground, []byte{0xff, 0xff, 0xff}))
	placed, removed := 0, 0
	for _, frame := range m.Frames {
		for frame.Clear && removed < placed {
			removed++
			body = append(body, Tag(tagRemoveObject2, U16(removed))...)
		}
		for _, box := range frame.Boxes {
			placed++
			body = append(body, box.tags(placed)...)
		}
		body = append(body, slices.Concat(frame.Tags...)...)
		if frame.Script != nil {
			body = append(body, Tag(tagDoAction, frame.Script, []byte{0})...)
		}
		body = append(body, Tag(tagShowFrame)...)
	}
	body = append(body, Tag(tagEnd)...)
	return slices.Concat([]byte{'F', 'W', 'S', byte(cmp.Or(m.Version, 8))}, U32(8+len(body)), body)
}

// tags define the box and put it on the stage.
func (b Box) tags(depth int) []byte {
	const (
		allStates             = 0x0f
		released              = 0x08
		hasCharacterAndMatrix = 0x06
		identity              = 0 // as a matrix or a colour transform
	)
	id := 2 * depth
	out := Tag(tagDefineShape, U16(id), rectangle(b.At, b.Color))
	if b.OnRelease != nil {
		looks := slices.Concat([]byte{allStates}, U16(id), U16(1), []byte{identity, identity, 0})
		id++
		out = append(out, Tag(tagDefineButton2, U16(id), []byte{0}, U16(2+len(looks)), looks,
			U16(0), U16(released), b.OnRelease, []byte{0})...)
	}
	return append(out, Tag(tagPlaceObject2, []byte{hasCharacterAndMatrix}, U16(depth), U16(id), []byte{identity})...)
}
