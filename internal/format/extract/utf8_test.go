package extract

import (
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

func TestDecodingInBulkAgreesWithTheLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"plain ", "é", "語", "😀", "\ufffd", "\x80", "\xe8\xaa", "\xf0", "\xff"}
	for range 300 {
		var text strings.Builder
		kinds := 1 + random.IntN(len(pieces))
		for range random.IntN(5000) {
			text.WriteString(pieces[random.IntN(kinds)])
		}
		want, _ := unicode.UTF8.NewDecoder().String(text.String())
		got, err := io.ReadAll(transform.NewReader(strings.NewReader(text.String()), utf8Decoder{}))
		if string(got) != want || err != nil {
			t.Fatalf("%.200q is decoded as %.200q, %v", text.String(), got, err)
		}
	}
}
