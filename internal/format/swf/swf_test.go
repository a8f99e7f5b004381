package swf

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"
	"testing"

	st "github.com/copal-archive/copal/internal/format/swf/swftest"
)

func spell(file []byte) (string, error) {
	found, err := Strings(bytes.NewReader(file))
	var words []string
	for _, s := range found {
		words = append(words, fmt.Sprint([]string{"mention", "load", "open", "send", "html"}[s.Use], ":", s.Text))
	}
	return strings.Join(words, " "), err
}

func withTags(tags ...[]byte) []byte { return st.Movie{Frames: []st.Frame{{Tags: tags}}}.Bytes() }

func load(url string) st.Code { return st.GetConstantURL(url, "_level1") }

func sprite(tags ...[]byte) []byte {
	return st.Tag(tagDefineSprite, st.U16(1), st.U16(1), slices.Concat(tags...), st.Tag(tagEnd))
}

func carried(movie []byte) []byte { return st.Tag(tagDefineBinaryData, make([]byte, 6), movie) }

func handler(events int, code []byte) []byte {
	return slices.Concat(st.U32(events), st.U32(len(code)), code)
}

var (
	// A scale of two 3-bit fields, no rotation, and a move of two 2-bit fields.
	matrix = []byte{0b1_00011_11, 0b1111_0_000, 0b10_1111_00}
	// One integer, no others, three strings, and a package named by the second.
	abc = []byte("\x10\x00\x2e\x00" + "\x02\x80\x01\x00\x00" + "\x04\x05a.xml\x07zip.xml\x04name" + "\x02\x16\x02")
)

var samples = map[string]struct {
	file []byte
	want string
}{
	"targets": {st.Script(load("a"), st.GetConstantURL("b", "_blank"), st.LoadVariables(st.String("c")), st.GetURL(st.String("d"), "")),
		"load:a open:b load:c open:d"},
	"flags": {st.Script(
		st.String("a"), st.Get("clip"), st.Action(opGetURL2, []byte{0x40}),
		st.String("b.cgi"), st.String(""), st.Action(opGetURL2, []byte{0x82}),
		st.String("c"), st.Add(st.String("_level"), st.Get("n")), st.Action(opGetURL2, []byte{0})), "load:a send:b.cgi load:c"},
	"pool": {st.Script(st.Pool("name", "a.swf", "b.xml"), st.LoadMovie(st.Constant(1), 1), st.LoadMovie(st.Constant(9), 1)),
		"mention:b.xml load:a.swf"},
	"run time": {st.Script(st.LoadMovie(st.Add(st.Get("dir"), st.String("a.swf")), 1)), "mention:a.swf"},
	"function": {st.Script(st.Set("f", st.Func(st.Call("clip", "loadMovie", st.String("a"), st.String("GET")),
		st.Call("x", "load", st.String("b"))))), "load:a"},
	"sprite": {withTags(sprite(st.Tag(tagDoAction, load("a"))), st.Tag(tagDoInitAction, st.U16(0x96), load("b"))), "load:a load:b"},
	"box": {st.Movie{Frames: []st.Frame{{}, {Clear: true, Boxes: []st.Box{{At: image.Rect(0, 0, 9, 9), OnRelease: load("a")}}}}}.Bytes(),
		"load:a"},
	"buttons": {withTags(
		st.Tag(tagDefineButton, st.U16(1), []byte{0x0f, 1, 0, 1, 0}, matrix, []byte{0}, load("a")),
		st.Tag(tagDefineButton2, st.U16(2), []byte{0}, st.U16(3), []byte{0}, st.U16(4+len(load("b"))), st.U16(0x96), load("b"),
			st.U16(0), st.U16(0x96), load("c"))),
		"load:a load:b load:c"},
	"clip events": {withTags(
		st.Tag(tagPlaceObject2, []byte{0xae}, st.U16(1), st.U16(1), matrix, []byte{0b01_0001_11, 0b11_000000},
			st.CString("name"), make([]byte, 6),
			handler(1, load("a")), handler(1<<17, slices.Concat([]byte{0x96}, load("b"))), st.U32(0)),
		st.Tag(tagPlaceObject3, []byte{0x80, 0x03}, st.U16(1), []byte{2, 1}, make([]byte, 9), []byte{4, 1}, make([]byte, 24),
			[]byte{3}, make([]byte, 6),
			handler(1, load("c")), st.U32(0))), "load:a load:b load:c"},
	"old clip events": {st.Movie{Version: 5, Frames: []st.Frame{{Tags: [][]byte{
		st.Tag(tagPlaceObject2, []byte{0x80}, make([]byte, 6), st.U16(1), st.U32(len(load("a"))), load("a"), st.U16(0))}}}}.Bytes(), "load:a"},
	"imports": {withTags(st.Tag(tagImportAssets, st.CString("a")), st.Tag(tagImportAssets2, st.CString("b"))), "load:a load:b"},
	"text field": {withTags(st.Tag(tagDefineEditText, st.U16(1), []byte{0, 0x85, 0x22}, make([]byte, 2+2+4+9),
		st.CString("v"), st.CString("<p>"))),
		"html:<p>"},
	"AVM2":      {withTags(st.Tag(tagDoABC, st.U32(1), st.CString("frame"), abc)), "mention:a.xml"},
	"preloader": {withTags(carried(st.LZMA(st.Script(load("a")))), carried([]byte("other")), st.Tag(tagDoAction, load("b"))), "load:a load:b"},
}

var compressions = map[string]func([]byte) []byte{"plain": slices.Clone[[]byte], "zlib": st.Zlib, "LZMA": st.LZMA}

func TestStrings(t *testing.T) {
	for name, c := range samples {
		for method, compress := range compressions {
			if got, err := spell(compress(c.file)); got != c.want || err != nil {
				t.Errorf("%s, %s: got %q, %v; want %q", name, method, got, err, c.want)
			}
		}
	}
}

func FuzzStrings(f *testing.F) {
	for _, c := range samples {
		f.Add(c.file)
	}
	f.Add(st.Zlib(samples["pool"].file))
	f.Fuzz(func(t *testing.T, file []byte) {
		found, err := Strings(bytes.NewReader(file))
		if err != nil && !errors.Is(err, ErrDamaged) && !errors.Is(err, ErrTooLarge) {
			t.Errorf("unknown error %v", err)
		}
		seen := map[String]bool{}
		for _, s := range found {
			if s.Text == "" || seen[s] {
				t.Errorf("%+v is empty or repeated", s)
			}
			seen[s] = true
		}
	})
}
