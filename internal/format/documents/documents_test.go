package documents

import (
	"archive/zip"
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf16"

	"github.com/copal-archive/copal/internal/net/weburl"
)

var testURL = &weburl.URL{Scheme: "http", Host: "a.test", Port: 80, Target: "/d/file"}

// read returns the links with spaces between them, and those to a.test as paths.
func read(r io.Reader) (string, error) {
	links, err := Links(r, testURL)
	var words []string
	for _, link := range links {
		words = append(words, strings.TrimPrefix(link.String(), "http://a.test"))
	}
	return strings.Join(words, " "), err
}

func objectStreamOf(objects ...string) string {
	var table, body string
	for i, object := range objects {
		table += fmt.Sprintf("%d %d ", 100+i, len(body))
		body += object
	}
	var packed bytes.Buffer
	w := zlib.NewWriter(&packed)
	_, _ = io.WriteString(w, table+body)
	_ = w.Close()
	const object = "9 0 obj<</First %d/Length 8 0 R/Filter[/FlateDecode]/Type/ObjStm>>stream\r\n%s\nendstream endobj\n"
	return fmt.Sprintf(object, len(table), &packed)
}

// zipOf takes names and contents in turn. The sizes follow the data.
func zipOf(entries ...string) string {
	var file bytes.Buffer
	w := zip.NewWriter(&file)
	for i := 0; i < len(entries); i += 2 {
		entry, _ := w.Create(entries[i])
		_, _ = io.WriteString(entry, entries[i+1])
	}
	_ = w.Close()
	return file.String()
}

// storedZipOf is like zipOf, but packs nothing, and puts the sizes before the data.
func storedZipOf(entries ...string) string {
	var file bytes.Buffer
	w := zip.NewWriter(&file)
	for i := 0; i < len(entries); i += 2 {
		data := []byte(entries[i+1])
		size := uint64(len(data))
		header := zip.FileHeader{Name: entries[i], CRC32: crc32.ChecksumIEEE(data), CompressedSize64: size, UncompressedSize64: size}
		entry, _ := w.CreateRaw(&header)
		_, _ = entry.Write(data)
	}
	_ = w.Close()
	return file.String()
}

func relationship(kind, target string) string {
	return `<Relationship Type="http://schemas.test/relationships/` + kind + `" Target="` + target + `" TargetMode="External"/>`
}

func counted(text string) string {
	units := utf16.Encode([]rune(text))
	data, _ := binary.Append(binary.LittleEndian.AppendUint32(nil, uint32(2*len(units))), binary.LittleEndian, units)
	return string(data)
}

const pdfStart = "%PDF-1.7\n%\xe2(\xcf\n"

var files = map[string]struct{ file, want string }{
	"PDF strings": {pdfStart + `1 0 obj[<</S/URI/URI(http://a.test/a_(b))>> <</URI (http://a.test/\143\)\` + "\r\n" + `d)/S/URI>>
		<</URI<2f 686578>>> <</URI<feff002f00e9>>> <</URI(/caf\351)>> <</URI(near.pdf#page=2)>> <</URI(near.pdf)>> <</URI(www.b.test)>>]`,
		"/a_(b) /c)d /hex /%C3%A9 /caf%C3%A9 /d/near.pdf http://www.b.test/"},
	"PDF without links": {pdfStart + `1 0 obj<</Title(/URI (/no))/S/URI/T(/no)/A<</URI(mailto:a@a.test)>>/B<</URI(#top)>>>>endobj
		% /URI (/no)` + "\n2 0 obj<</Length 1>>stream\n/URI (/no) (\nendstream endobj 3 0 obj(/no)endobj", ""},
	"PDF references": {pdfStart + "1 0 obj(/before)endobj 2 0 obj[<</URI 1 0 R>><</URI 3 0 R>><</URI 2 0 R>>]endobj 3 0 obj(/after)endobj",
		"/before /after"},
	"PDF base": {pdfStart + "1 0 obj<</URI(x)>>endobj 2 0 obj<</URI<</Base(http://b.test/e/)>>>>endobj", "http://b.test/e/x"},
	"PDF object streams": {
		pdfStart + objectStreamOf("<</A<</URI(/packed)>>>>", "<</URI 103 0 R>>", "(/no)", "(/named)") +
			"5 0 obj<</Type/ObjStm/First 4>>stream\n6 0 <</URI(/clear)>>\nendstream endobj 7 0 obj<</URI(/last)>>",
		"/packed /named /clear /last"},
	"PDF damaged":   {pdfStart + "1 0 obj<</Type/ObjStm/Filter/FlateDecode>>stream\n((\nendstream 2 0 obj<</URI(/a)/URI(/ha", "/a"},
	"PDF encrypted": {pdfStart + "1 0 obj<</URI(x7Qz)>>endobj trailer<</Encrypt 2 0 R>>", ""},
	"Word": {zipOf("[Content_Types].xml", "<Types/>", "word/media/a.png", "image",
		"word/_rels/document.xml.rels", relationship("hyperlink", "http://a.test/?a=1&amp;b=2")+relationship("attachedTemplate", "/no")+
			relationship("hyperlink", `\\server\no`)+relationship("hyperlink", `file:///C:\no`)+`<Relationship Type="/image" Target="no.png"/>`,
		"word/footnotes.xml", `<w:fldSimple w:instr=" HYPERLINK &quot;/simple&quot; "/><w:t>HYPERLINK "/no"</w:t>
			<w:instrText> HYPER</w:instrText></w:r><w:r><w:instrText>LINK "/split" \o "tip"</w:instrText><w:fldChar/>
			<w:instrText>HYPERLINK \l "no"</w:instrText><w:fldChar/><w:instrText>HYPERLINK http://a.test/bare</w:instrText><w:fldChar/>`),
		"/?a=1&b=2 /simple /split /bare"},
	"Excel": {zipOf("_rels/.rels", "", "xl/worksheets/_rels/sheet1.xml.rels", relationship("hyperlink", "next.xlsx"),
		"xl/worksheets/sheet1.xml", `<f>HYPERLINK("/?a&amp;b","A")</f><f>HYPERLINK(&quot;/no&quot;&amp;A1,&quot;B&quot;)</f>`),
		"/d/next.xlsx /?a&b"},
	"PowerPoint": {storedZipOf("docProps/app.xml", "", "ppt/embeddings/a.zip", zipOf("a.rels", relationship("hyperlink", "/no")),
		"ppt/slides/_rels/slide1.xml.rels", relationship("video", "/talk.mp4")), "/talk.mp4"},
	"OpenDocument": {zipOf("mimetype", "application/vnd.oasis.opendocument.text", "content.xml", `<text:a xlink:href="http://a.test/a">
		<draw:image xlink:href="Pictures/no.png"/><text:a xlink:href="../b.odt"/><text:a xlink:href="#no"/>`,
		"styles.xml", `<text:a xlink:href="/footer"/>`), "/a /d/b.odt /footer"},
	"old Office": {string(compoundSignature) + string(urlMoniker) + counted("http://a.test/é\x00more") +
		string(slideTarget) + counted("Slide 2") + string(slideTarget) + counted("http://a.test/slide") +
		"\x13 HYPERLINK \"http://a.test/field\" \x14" + string(urlMoniker) + "\xff\xff\xff\xff",
		"/%C3%A9 /slide /field"},
	"RTF":        {`{\rtf1{\field{\*\fldinst HYPERLINK "/a"}}{\field{\*\fldinst HYPERLINK http://a.test/b}}}`, "/a /b"},
	"other ZIP":  {storedZipOf("a.pdf", pdfStart+"/URI(/no)", "a.rels", relationship("hyperlink", "/no")), ""},
	"other file": {`/URI(/no) HYPERLINK "/no"`, ""},
}

func TestLinks(t *testing.T) {
	for name, c := range files {
		for _, r := range []io.Reader{strings.NewReader(c.file), iotest.OneByteReader(strings.NewReader(c.file))} {
			if got, err := read(r); got != c.want || err != nil {
				t.Errorf("%s: %q, %v; want %q", name, got, err, c.want)
			}
		}
	}
}

// The files were written by qpdf. Each has one link, and only one of them needs a password.
func TestEncryptedPDF(t *testing.T) {
	for name, want := range map[string]string{
		"rc4-40": "/annex", "rc4-128": "/annex", "aes-128": "/annex", "aes-256-r5": "/annex", "aes-256": "/annex",
		"object-stream": "/annex", "password": "",
	} {
		file, err := os.ReadFile("testdata/" + name + ".pdf")
		if err != nil {
			t.Fatal(err)
		}
		if got, err := read(bytes.NewReader(file)); got != want || err != nil {
			t.Errorf("%s: %q, %v", name, got, err)
		}
	}
}

func TestReadErrorKeepsWhatWasFound(t *testing.T) {
	got, err := read(io.MultiReader(strings.NewReader(pdfStart+"/URI(/a)/URI(/ha"), iotest.ErrReader(io.ErrUnexpectedEOF)))
	if got != "/a" || !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestBombsCostOnlyTheirOwnLinks(t *testing.T) {
	bomb := strings.Repeat(" ", maxPartBytes+1)
	for name, file := range map[string]string{
		"PDF": pdfStart + objectStreamOf(bomb+"/URI(/no)") + "/URI(/a)",
		"ZIP": zipOf("word/document.xml", bomb, "a.rels", relationship("hyperlink", "/a")),
	} {
		if got, err := read(strings.NewReader(file)); got != "/a" || !errors.Is(err, ErrTooLarge) {
			t.Errorf("%s: %q, %v", name, got, err)
		}
	}
}

// endless repeats a text.
type endless struct {
	text string
	at   int
}

func (e *endless) Read(p []byte) (int, error) {
	n := copy(p, e.text[e.at:])
	e.at = (e.at + n) % len(e.text)
	return n, nil
}

func TestEndlessFilesEnd(t *testing.T) {
	padding := strings.Repeat("x", 1<<20)
	for name, text := range map[string]string{
		"PDF": pdfStart + "stream\n" + padding, "ZIP": zipOf("word/document.xml", padding), "RTF": `{\rtf` + padding,
	} {
		if _, err := read(&endless{text: text}); !errors.Is(err, ErrTooLarge) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestLinksAreLimited(t *testing.T) {
	file := bytes.NewBufferString(pdfStart)
	for i := range maxLinks + 1 {
		fmt.Fprintf(file, "/URI(/%d)", i)
	}
	if links, err := Links(file, testURL); len(links) != maxLinks || !errors.Is(err, ErrTooLarge) {
		t.Errorf("%d links, %v", len(links), err)
	}
}

func FuzzLinks(f *testing.F) {
	for _, c := range files {
		f.Add(c.file)
	}
	f.Fuzz(func(t *testing.T, file string) {
		links, _ := Links(strings.NewReader(file), testURL)
		for _, link := range links {
			if _, err := weburl.Parse(link.String()); err != nil {
				t.Errorf("%s: %v", link, err)
			}
		}
	})
}
