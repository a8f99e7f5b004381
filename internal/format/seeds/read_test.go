package seeds

import (
	"encoding/csv"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // a default: the command line is parsed later
	os.Exit(m.Run())
}

// readAll gives "LINE URL" for a seed and "LINE bad" for a bad line.
func readAll(r io.Reader) (got []string, err error) {
	for seed, err := range Read(r) {
		if bad, ok := errors.AsType[*BadLine](err); ok {
			got = append(got, fmt.Sprint(bad.Line, " bad"))
		} else if err != nil {
			return got, err
		} else {
			got = append(got, fmt.Sprint(seed.Line, " ", seed.URL.WithFragment()))
		}
	}
	return got, nil
}

func TestRead(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("name\turl\r\nCafé\ta.org/é\r\n")
	for name, c := range map[string]struct{ file, want string }{
		"empty":             {"", ""},
		"line ends":         {"\ufeffa.org\r\n\r\nb.org\rc.org\nd.org", "1 https://a.org/|3 https://b.org/|4 https://c.org/|5 https://d.org/"},
		"comments":          {"# x.org\na.org/#top # why\n  # y.org\nb.org\t# why", "2 https://a.org/#top|4 https://b.org/"},
		"title":             {"Seeds for a.org, May\na.org\nnonsense\nb.org", "2 https://a.org/|3 bad|4 https://b.org/"},
		"mistyped first":    {"htp://a.org\nb.org", "1 bad|2 https://b.org/"},
		"nothing but words": {"hello", "1 bad"},
		"remark":            {"a.org\nb.org/ home page\nc.org", "1 https://a.org/|2 bad|3 https://c.org/"},
		"fence":             {"```text\na.org\n```", "2 https://a.org/"},
		"commas in URLs":    {"url\na.org/7,1,x.html\nb.org/@1.5,2.5,3z", "2 https://a.org/7,1,x.html|3 https://b.org/@1.5,2.5,3z"},
		"semicolon in URL":  {"http://a.org/x;id=1", "1 http://a.org/x;id=1"},
		"long line":         {"a.org\n" + strings.Repeat("x", 3*maxLineBytes) + "\nb.org", "1 https://a.org/|2 bad|3 https://b.org/"},
		"UTF-16":            {utf16, "2 https://a.org/%C3%A9"},
		"header":            {"Title,URL\nA,a.org\n,\n\"B, \"\"b\"\"\",\"b.org/1,2\"\nC,", "2 https://a.org/|4 https://b.org/1,2|5 bad"},
		"other header":      {"Seite,Name\nhttp://a.org/x,A\nhttp://b.org/y,B", "2 http://a.org/x|3 http://b.org/y"},
		"no header":         {"http://a.org/x,Home page\nhttp://b.org/y,B", "1 http://a.org/x|2 http://b.org/y"},
		"semicolons":        {"List;;\n1,5;http://a.org/1,2;x\n2;b.org;y", "2 http://a.org/1,2|3 https://b.org/"},
		"declared":          {"sep=|\nA|a.org", "2 https://a.org/"},
		"numbered":          {"#,referrer,url\n1,http://x.org,a.org", "2 https://a.org/"},
		"names with dots":   {"j.smith,a.org,3.5\nk.jones,b.org,4.5", "1 https://a.org/|2 https://b.org/"},
		"joined files":      {"url,n\na.org,1\nurl,n\nb.org,2", "2 https://a.org/|4 https://b.org/"},
		"cell of two lines": {"note,url\n\"one\ntwo\",a.org\nx,b.org", "2 https://a.org/|4 https://b.org/"},
		"unclosed quote":    {"note,url\n\"one,a.org\nx,b.org\n\"y\",c.org", "2 bad|3 https://b.org/|4 https://c.org/"},
		"Latin-1":           {"name,url\nCaf\xe9,a.org\nB,b.org/\xe9", "2 https://a.org/|3 bad"},
		"stray NUL":         {"name,url\nA\x00,a.org", "2 https://a.org/"},
	} {
		got, err := readAll(strings.NewReader(c.file))
		if err != nil || strings.Join(got, "|") != c.want {
			t.Errorf("%s: %q, %v; want %s", name, got, err, c.want)
		}
	}
}

func TestReadRefusesWhatItCannotKnow(t *testing.T) {
	for file, want := range map[string]string{
		"from,to\nhttp://a.org,http://b.org": `columns 1 and 2 of the seeds file both hold URLs; in a header row, name just the one to use "url"`,
		"url,URL\na.org,b.org":               "columns 1 and 2",
		"PK\x03\x04\x14\x00":                 "save it as CSV",
		"\x1f\x8b\x08\x00":                   "gunzip",
		`{\rtf1 a.org}`:                      "plain text",
		"a\x00.\x00o\x00r\x00g\x00":          "UTF-16 with no byte order mark",
	} {
		if got, err := readAll(strings.NewReader(file)); got != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %q, %v; want an error with %q", file, got, err, want)
		}
	}
}

func TestReadErrorLeavesNoHalfSeed(t *testing.T) {
	got, err := readAll(io.MultiReader(strings.NewReader("a.org\nb.org/ha"), iotest.ErrReader(io.ErrUnexpectedEOF)))
	if !errors.Is(err, io.ErrUnexpectedEOF) || !slices.Equal(got, []string{"1 https://a.org/"}) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestReadStreams(t *testing.T) {
	file := strings.NewReader("http://a.org\n" + strings.Repeat("b.org\n", 100_000))
	var assumed []bool
	for seed, err := range Read(file) {
		if err != nil {
			t.Fatal(err)
		}
		if assumed = append(assumed, seed.SchemeAssumed); len(assumed) == 2 {
			break
		}
	}
	if read := int(file.Size()) - file.Len(); read > maxLineBytes || !slices.Equal(assumed, []bool{false, true}) {
		t.Errorf("read %d bytes for two seeds; schemes assumed: %v", read, assumed)
	}
}

func TestAnyTableWithAURLColumnReadsBack(t *testing.T) {
	urls := rapid.StringMatching(`https?://[a-z]{1,5}\.org/[a-z0-9,;=]{0,8}`)
	notes := rapid.StringMatching(`[a-zé ,;\t"\n]{0,10}`)
	rapid.Check(t, func(t *rapid.T) {
		var file strings.Builder
		table := csv.NewWriter(&file)
		table.Comma = rapid.SampledFrom([]rune(separators)).Draw(t, "separator")
		table.UseCRLF = rapid.Bool().Draw(t, "CRLF")
		column := rapid.IntRange(0, 2).Draw(t, "column")
		want := rapid.SliceOfN(urls, 1, 8).Draw(t, "urls")
		rows := [][]string{slices.Insert([]string{"a", "b"}, column, "URL")}
		for _, u := range want {
			rows = append(rows, slices.Insert(rapid.SliceOfN(notes, 2, 2).Draw(t, "notes"), column, u))
		}
		if err := table.WriteAll(rows); err != nil {
			t.Fatal(err)
		}
		var got []string
		for seed, err := range Read(iotest.OneByteReader(strings.NewReader(file.String()))) {
			if err != nil {
				t.Fatalf("%q: %v", file.String(), err)
			}
			got = append(got, seed.URL.String())
		}
		if !slices.Equal(got, want) {
			t.Fatalf("%q gave %q", file.String(), got)
		}
	})
}
