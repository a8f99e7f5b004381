package extract

import "testing"

func TestFontSubsets(t *testing.T) {
	const characters = "aéя日😀"
	for rules, want := range map[string]string{
		`src:url(a)`: characters,
		`src:url(a);unicode-range:U+0400-045F,U+E9`:                                "éя",
		`UNICODE-RANGE : u+65?? , /* faces */ u+1f600 ; src:url(a)`:                "日😀",
		`src:url(a);unicode-range:U+0-7F;unicode-range:U+1e3-4e2`:                  "я",
		`src:url(a);unicode-range:U+61}@font-face{src:url(a);unicode-range:U+44f`:  "aя",
		`src:url(a);unicode-range:U+61}@font-face{src:url(a)`:                      characters,
		`src:url(b);unicode-range:U+61}@font-face{src:url(a);unicode-range:U+100;`: "",
		`src:url(a);unicode-range:U+61,U+45F-400`:                                  characters,
		`src:url(a);unicode-range:U+61,latin`:                                      characters,
	} {
		refs := from(t, "@font-face{"+rules+"}", Source{Kind: Style}).Refs
		subset, got := refs[len(refs)-1].Subset, ""
		for _, c := range characters {
			if subset == nil || subset.HasAny([]rune{c}) {
				got += string(c)
			}
		}
		if got != want {
			t.Errorf("%s is for %q, want %q", rules, got, want)
		}
	}
}

func TestFontFaceLeftOpen(t *testing.T) {
	checkRefs(t, "text/css", []refCase{{`@font-face{src:url(a)`, "font:a"}})
}

func TestCharacters(t *testing.T) {
	doc := fromHTML(t, `<style>a::before{content:"\3b1 β"}</style><p>a&gamma;<p hidden>δ<input placeholder=ε><template>ζ</template>
		<script>"ω"</script><!-- ω --><iframe srcdoc="&amp;eta;"></iframe>`)
	if got := string(doc.Characters); got != "αβγδεζη" {
		t.Errorf("got %s", got)
	}
}
