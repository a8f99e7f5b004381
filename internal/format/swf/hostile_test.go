package swf

import (
	"bytes"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	st "github.com/copal-archive/copal/internal/format/swf/swftest"
)

func TestCutMovieGivesWhatCameBefore(t *testing.T) {
	var script st.Code
	for i := range 200 {
		script = append(script, load(fmt.Sprintf("%d.swf", i*7919))...)
	}
	whole, _ := spell(st.Script(script))
	for method, compress := range compressions {
		file := compress(st.Script(script))
		for length := range len(file) * 9 / 10 {
			got, err := spell(file[:length])
			if !errors.Is(err, ErrDamaged) || got != "" && !strings.HasPrefix(whole, got+" ") || got == "" && length > len(file)/2 {
				t.Fatalf("%s, %d of %d bytes: %q, %v", method, length, len(file), got, err)
			}
		}
	}
}

func TestHostileMoviesCostLittle(t *testing.T) {
	after := func(tags ...[]byte) []byte {
		return withTags(st.Tag(tagDoAction, load("first")), slices.Concat(tags...))
	}
	endless := func(code int) []byte { return slices.Concat(st.U16(code<<6|0x3f), st.U32(-1)) }
	sprites, movies := sprite(), st.Script()
	for range 100 {
		sprites, movies = sprite(sprites), withTags(carried(movies))
	}
	greedy := st.LZMA(after())
	copy(greedy[13:], st.U32(-1))
	lying := after()
	copy(lying[4:], st.U32(9))
	repeated := st.Block(st.Pool(strings.Repeat("a", 60_000)), bytes.Repeat(st.LoadMovie(st.Constant(0), 1), 50_000))

	for name, c := range map[string]struct {
		file []byte
		want error
	}{
		"false file length": {lying, nil},
		"false tag length":  {after(endless(tagDoAction)), ErrDamaged},
		"false counts":      {after(st.Tag(tagDoABC1, st.U32(0), bytes.Repeat([]byte{0xff, 0xff, 0xff, 0xff, 0x07}, 9))), nil},
		"bomb":              {st.Zlib(after(endless(tagDoABC), make([]byte, MaxBytes))), ErrTooLarge},
		"huge dictionary":   {greedy, nil},
		"many dictionaries": {after(bytes.Repeat(carried(greedy), 1000)), ErrTooLarge},
		"deep sprites":      {after(sprites), ErrTooLarge},
		"deep movies":       {after(carried(movies)), ErrTooLarge},
		"repeated constant": {after(st.Tag(tagDoAction, repeated)), ErrTooLarge},
	} {
		var start, end runtime.MemStats
		runtime.ReadMemStats(&start)
		got, err := spell(c.file)
		runtime.ReadMemStats(&end)
		if spent := end.TotalAlloc - start.TotalAlloc; !errors.Is(err, c.want) || !strings.HasPrefix(got, "load:first") || spent > MaxBytes {
			t.Errorf("%s: %.40q, %v, %d bytes allocated", name, got, err, spent)
		}
	}
}
