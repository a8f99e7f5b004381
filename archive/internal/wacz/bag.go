package wacz

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/copal-archive/copal/archive/internal/cdx"
	"github.com/copal-archive/copal/archive/internal/warc"
	"github.com/copal-archive/copal/internal/sys/atomicfile"
)

// bagFields gives the reserved labels of RFC 8493 for the fields of a warcinfo record.
var bagFields = [][2]string{
	{"Source-Organization", "publisher"}, {"External-Identifier", "identifier"}, {"Bag-Group-Identifier", "isPartOf"},
}

// A bag writes files into a directory, and lists them with their digests.
type bag struct {
	dir      string
	manifest strings.Builder
	files    int
	bytes    int64
}

func (b *bag) add(name string, write func(io.Writer) error) error {
	file := filepath.Join(b.dir, filepath.FromSlash(name))
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		return err
	}
	return atomicfile.Write(file, func(w io.Writer) error {
		sum := sha256.New()
		counted := &warc.CountingWriter{W: io.MultiWriter(w, sum)}
		err := write(counted)
		fmt.Fprintf(&b.manifest, "%x  %s\n", sum.Sum(nil), strings.NewReplacer("%", "%25", "\n", "%0A", "\r", "%0D").Replace(name))
		b.files, b.bytes = b.files+1, b.bytes+counted.N
		return err
	})
}

func (b *bag) addText(name, text string) error {
	return b.add(name, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
}

// ExportBag writes the source's files, an index and the logs into an empty directory, as a BagIt 1.0 bag.
func ExportBag(ctx context.Context, dir string, source *Source) error {
	e, payload := &exporter{Source: source}, &bag{dir: dir}
	originals, err := e.gatherOriginals(ctx)
	if err != nil {
		return err
	}
	add := func(name string, write func(io.Writer) error) error {
		return payload.add(path.Join("data", name), write)
	}
	if err := e.copyFiles(ctx, append(originals, e.Files...), add); err != nil {
		return err
	}
	writeIndex := func(w io.Writer) error { return ExportIndex(ctx, w, source, cdx.WaybackLine) }
	if err := add(path.Join(IndexDir, "index.cdxj"), writeIndex); err != nil {
		return err
	}
	if err := e.copyLogs(add); err != nil {
		return err
	}
	about, err := e.description()
	if err != nil {
		return err
	}
	tags := &bag{dir: dir}
	if err := tags.addText("manifest-sha256.txt", payload.manifest.String()); err != nil {
		return err
	}
	if err := tags.addText("bag-info.txt", payload.info(about)); err != nil {
		return err
	}
	if err := tags.addText("bagit.txt", "BagIt-Version: 1.0\nTag-File-Character-Encoding: UTF-8\n"); err != nil {
		return err
	}
	return tags.addText("tagmanifest-sha256.txt", tags.manifest.String())
}

func (b *bag) info(about map[string]string) string {
	text := fmt.Sprintf("Bag-Software-Agent: Copal\nBagging-Date: %s\nPayload-Oxum: %d.%d\n",
		time.Now().UTC().Format(time.DateOnly), b.bytes, b.files)
	if description := cmp.Or(about["description"], about["title"]); description != "" {
		text += "External-Description: " + description + "\n"
	}
	for _, field := range bagFields {
		if value := about[field[1]]; value != "" {
			text += field[0] + ": " + value + "\n"
		}
	}
	return text
}
