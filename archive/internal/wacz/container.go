// Package wacz packs an archive as a WACZ that ReplayWeb.page can replay, and names the parts of that format.
package wacz

import (
	"archive/zip"
	"bufio"
	"crypto/ecdsa"
	"crypto/sha256"
	"encoding/json"
	"hash"
	"io"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/copal-archive/copal/archive/internal/signature"
	"github.com/copal-archive/copal/archive/internal/warc"
)

const (
	PackageFile = "datapackage.json"
	DigestFile  = "datapackage-digest.json"
	PagesFile   = "pages/pages.jsonl"
	IndexDir    = "indexes"
)

type dataPackage struct {
	Profile     string            `json:"profile"`
	Version     string            `json:"wacz_version"`
	Software    string            `json:"software"`
	Created     string            `json:"created"`
	Title       string            `json:"title,omitempty"`
	Description string            `json:"description,omitempty"`
	Metadata    map[string]string `json:"metadata,omitempty"`
	Resources   []PackagedFile    `json:"resources"`
}

type PackagedFile struct {
	Name  string `json:"name,omitempty"`
	Path  string `json:"path"`
	Hash  string `json:"hash"`
	Bytes *int64 `json:"bytes,omitempty"`
}

// A PackageDigest is the content of DigestFile.
type PackageDigest struct {
	PackagedFile
	SignedData *signature.SignedData `json:"signedData,omitempty"`
}

func IsZip(content io.ReaderAt) bool {
	magic := make([]byte, 2)
	_, err := content.ReadAt(magic, 0)
	return err == nil && string(magic) == "PK"
}

// StoredMember returns the content of a member of a zip, or nil if the zip compresses it.
func StoredMember(zipped io.ReaderAt, m *zip.File) *io.SectionReader {
	offset, err := m.DataOffset()
	if err != nil || m.Method != zip.Store {
		return nil
	}
	return io.NewSectionReader(zipped, offset, m.FileInfo().Size())
}

// A waczWriter writes a zip, and lists its files with their hashes.
type waczWriter struct {
	out     *bufio.Writer
	zip     *zip.Writer
	created time.Time
	files   []PackagedFile
	hashes  []hash.Hash
}

func newWACZWriter(w io.Writer) *waczWriter {
	out := bufio.NewWriterSize(w, 256<<10)
	return &waczWriter{out: out, zip: zip.NewWriter(out), created: time.Now().UTC()}
}

// create ends the current file and begins the next.
func (z *waczWriter) create(name string) (*warc.CountingWriter, error) {
	method := zip.Deflate
	if strings.HasSuffix(name, ".gz") { // these are read by byte ranges
		method = zip.Store
	}
	file, err := z.zip.CreateHeader(&zip.FileHeader{Name: name, Method: method, Modified: z.created})
	if err != nil {
		return nil, err
	}
	sum := sha256.New()
	w := &warc.CountingWriter{W: io.MultiWriter(file, sum)}
	z.files = append(z.files, PackagedFile{Name: path.Base(name), Path: name, Bytes: &w.N})
	z.hashes = append(z.hashes, sum)
	return w, nil
}

func (z *waczWriter) add(name string, write func(io.Writer) error) error {
	w, err := z.create(name)
	if err != nil {
		return err
	}
	return write(w)
}

func (z *waczWriter) close(about map[string]string, key *ecdsa.PrivateKey) error {
	for i, sum := range z.hashes {
		z.files[i].Hash = warc.FormatDigest(sum)
	}
	// ReplayWeb.page rejects the profile of version 1.2.0.
	digest, err := z.writeJSON(PackageFile, dataPackage{
		"data-package", "1.1.1", "Copal", z.created.Format(time.RFC3339), about["title"], about["description"], about, z.files,
	})
	if err != nil {
		return err
	}
	self := PackageDigest{PackagedFile: PackagedFile{Path: PackageFile, Hash: digest}}
	if key != nil {
		if self.SignedData, err = signature.Sign(key, digest, z.created); err != nil {
			return err
		}
	}
	if _, err := z.writeJSON(DigestFile, self); err != nil {
		return err
	}
	if err := z.zip.Close(); err != nil {
		return err
	}
	return z.out.Flush()
}

func (z *waczWriter) writeJSON(name string, value any) (digest string, err error) {
	text, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return "", err
	}
	w, err := z.create(name)
	if err == nil {
		_, err = w.Write(text)
	}
	return warc.DigestOf(text), err
}

// IsWACZ reports whether path is a zip file with a WACZ's list of contents.
func IsWACZ(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	zipped, err := zip.OpenReader(path)
	if err != nil {
		return false
	}
	defer zipped.Close()
	return slices.ContainsFunc(zipped.File, func(m *zip.File) bool { return m.Name == PackageFile })
}

var WARCName = regexp.MustCompile(`^archive/.*\.w?arc(\.gz)?$`)
