package extract

import (
	"errors"
	"flag"
	"io"
	"os"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	"github.com/copal-archive/copal/internal/net/weburl"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // a default: the command line is parsed later
	os.Exit(m.Run())
}

const testDirectory = "http://site.test/d/"

var testURL = &weburl.URL{Scheme: "http", Host: "site.test", Port: 80, Target: "/d/page"}

func from(tb testing.TB, body string, src Source) *Document {
	tb.Helper()
	src.URL = testURL
	doc, err := From(strings.NewReader(body), src)
	if err != nil {
		tb.Fatal(err)
	}
	return doc
}

func fromHTML(tb testing.TB, body string) *Document {
	tb.Helper()
	return from(tb, body, Source{ContentType: "text/html; charset=utf-8"})
}

// spell writes references as "kind:url", with ? for a guess and ! for a download.
func spell(refs []Ref) string {
	var words []string
	for _, ref := range refs {
		word := string(ref.Kind)
		if ref.Guess {
			word += "?"
		}
		if ref.Alternate {
			word += "&"
		}
		if ref.Download {
			word += "!"
		}
		words = append(words, word+":"+strings.TrimPrefix(ref.URL.String(), testDirectory))
	}
	return strings.Join(words, " ")
}

func checkRefs(t *testing.T, contentType string, cases []refCase) {
	t.Helper()
	for _, c := range cases {
		if got := spell(from(t, c.body, Source{ContentType: contentType}).Refs); got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.body, got, c.want)
		}
	}
}

type refCase struct{ body, want string }

func TestReadErrorKeepsWhatWasFound(t *testing.T) {
	for contentType, body := range map[string]string{"text/html": `<img src=a><img src=ha`, "text/css": `a{b:url(a);c:url(ha`} {
		broken := io.MultiReader(strings.NewReader(body), iotest.ErrReader(io.ErrUnexpectedEOF))
		doc, err := From(broken, Source{URL: testURL, ContentType: contentType})
		if !errors.Is(err, io.ErrUnexpectedEOF) || spell(doc.Refs) != "image:a" {
			t.Errorf("%s: %s, %v", contentType, spell(doc.Refs), err)
		}
	}
}

func TestAnyMarkupGivesValidDistinctRefsHoweverItArrives(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"<img src=", "<a href=", " srcset=", " style=", " data-src=", "<base href=", "<iframe srcdoc=", "<svg>", "<style>", "</style>",
		"<title>", "<![CDATA[", "<meta http-equiv=refresh content=0;", "url(", `\75rl(`, "@import", "image-set(", "a.png", "../", "//",
		">", ">", `"`, "'", ")", "{", ",", " ", `\`, "?", "#", "é", "\xff", "\x00",
	})
	rapid.Check(t, func(t *rapid.T) {
		body := strings.Join(rapid.SliceOfN(pieces, 5, 40).Draw(t, "pieces"), "")
		for _, contentType := range []string{"text/html", "text/css", "image/svg+xml"} {
			src := Source{URL: testURL, ContentType: contentType}
			whole, _ := From(strings.NewReader(body), src)
			dribbled, _ := From(iotest.OneByteReader(strings.NewReader(body)), src)
			if !reflect.DeepEqual(whole, dribbled) {
				t.Fatalf("whole: %+v\nbyte by byte: %+v", whole, dribbled)
			}
			seen := map[string]bool{}
			for _, ref := range whole.Refs {
				key := string(ref.Kind) + ref.URL.String()
				if again, err := weburl.Parse(ref.URL.String()); err != nil || again.String() != ref.URL.String() || seen[key] {
					t.Fatalf("%s is invalid or repeated: %v", ref.URL, err)
				}
				seen[key] = true
			}
		}
	})
}
