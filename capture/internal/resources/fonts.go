package resources

import (
	"slices"
	"unicode"

	"github.com/copal-archive/copal/internal/format/extract"
	"github.com/copal-archive/copal/internal/net/recorder"
)

// maxPendingFonts bounds the work that each new text causes. Further subsets are fetched at once.
const maxPendingFonts = 20_000

// ascii is taken to be on every page.
var ascii = func() (characters []rune) {
	for c := ' '; c <= '~'; c++ {
		characters = append(characters, c)
	}
	return characters
}()

// A fontState holds the font subsets for which the page has had no text so far.
type fontState struct {
	characters []rune // beyond ASCII, sorted
	pending    []pendingFont
}

type pendingFont struct {
	extract.Ref
	why Reason
}

// followFont fetches a font, unless it is a subset that the page's text cannot use yet.
func (f *Fetcher) followFont(ref extract.Ref, why Reason) {
	isUsable := ref.Subset == nil || ref.Subset.HasAny(ascii) || ref.Subset.HasAny(f.fonts.characters)
	if isUsable || len(f.fonts.pending) == maxPendingFonts {
		f.fetch(ref.URL, recorder.Font, why)
		return
	}
	f.fonts.pending = append(f.fonts.pending, pendingFont{ref, why})
}

// addCharacters takes note of a document's characters, and fetches the subsets that have waited for them.
func (f *Fetcher) addCharacters(characters []rune) {
	var added []rune
	for _, c := range characters {
		for _, form := range [...]rune{c, unicode.ToUpper(c), unicode.ToLower(c)} { // a style may change the case
			if _, known := slices.BinarySearch(f.fonts.characters, form); !known {
				added = append(added, form)
			}
		}
	}
	if added == nil {
		return
	}
	added = append(added, f.fonts.characters...)
	slices.Sort(added)
	f.fonts.characters = slices.Compact(added)

	pending := f.fonts.pending
	f.fonts.pending = nil
	for _, font := range pending {
		f.followFont(font.Ref, font.why)
	}
}
