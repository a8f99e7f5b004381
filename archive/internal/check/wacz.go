package check

import (
	"archive/zip"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"path"
	"strings"

	"github.com/copal-archive/copal/archive/internal/wacz"
	"github.com/copal-archive/copal/archive/internal/warc"
	"github.com/copal-archive/copal/internal/storage/spool"
)

const maxPackageFile = 64 << 20

type waczChecker struct {
	*checker
	path    string
	content *io.SectionReader
	members map[string]*zip.File
	order   []*zip.File
	absent  map[string]bool // WARC files that the index names, but the WACZ lacks
}

func (c *checker) checkWACZ(ctx context.Context, file string, content *io.SectionReader) error {
	zipped, err := zip.NewReader(content, content.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // nothing is unpacked by name
		c.fault(inFile(file), "the zip's directory cannot be read, as when the file is cut short: %v", err)
		return ctx.Err()
	}
	w := &waczChecker{checker: c, path: file, content: content, members: map[string]*zip.File{}, absent: map[string]bool{}}
	for _, m := range zipped.File {
		if w.members[m.Name] != nil { // tools differ in which they take, so one could be slipped past a signature
			c.fault(w.in(m.Name), "the zip has this file twice")
		}
		if !m.FileInfo().IsDir() {
			w.members[m.Name], w.order = m, append(w.order, m)
		}
	}
	w.checkPackage()
	for _, m := range w.order {
		if wacz.WARCName.MatchString(m.Name) {
			if err := w.checkMemberWARC(ctx, m); err != nil {
				return err
			}
		}
	}
	if err := w.checkIndexes(ctx); err != nil {
		return err
	}
	if w.members[wacz.PagesFile] == nil {
		w.fault(w.in(wacz.PagesFile), "the file is missing")
	}
	for _, m := range w.order {
		if path.Dir(m.Name) == path.Dir(wacz.PagesFile) && path.Ext(m.Name) == ".jsonl" {
			w.checkPages(m)
		}
	}
	return ctx.Err()
}

func (w *waczChecker) in(member string) Fault { return inFile(w.path + "/" + member) }

// read gives a member's content to do, and reports an error of either as a fault.
func (w *waczChecker) read(m *zip.File, do func(io.Reader) error) (ok bool) {
	r, err := m.Open()
	if err == nil {
		err = do(r)
		err = errors.Join(err, r.Close())
	}
	if err != nil && !errors.Is(err, context.Canceled) && !errors.Is(err, context.DeadlineExceeded) {
		w.fault(w.in(m.Name), "the file cannot be read: %v", err)
	}
	return err == nil
}

func (w *waczChecker) readJSON(name string, value any) bool {
	return w.members[name] != nil && w.read(w.members[name], func(r io.Reader) error {
		return json.NewDecoder(io.LimitReader(r, maxPackageFile)).Decode(value)
	})
}

func (w *waczChecker) checkPackage() {
	var self wacz.PackageDigest
	if w.readJSON(wacz.DigestFile, &self) {
		w.checkHash(self.PackagedFile, wacz.DigestFile)
		w.checkSignature(self)
	}
	var p struct {
		Resources []struct {
			wacz.PackagedFile
			// Before version 1.1 of the format, the hash stood here.
			Hashing string
			Stats   wacz.PackagedFile
		}
	}
	if !w.readJSON(wacz.PackageFile, &p) {
		if w.members[wacz.PackageFile] == nil {
			w.fault(w.in(wacz.PackageFile), "the file is missing")
		}
		return
	}
	listed := map[string]bool{wacz.PackageFile: true, wacz.DigestFile: true}
	for _, f := range p.Resources {
		listed[f.Path] = true
		if f.Hash == "" && f.Stats.Hash != "" {
			f.Hash, f.Bytes = cmp.Or(f.Hashing, "md5")+":"+f.Stats.Hash, f.Stats.Bytes
		}
		w.checkHash(f.PackagedFile, wacz.PackageFile)
	}
	for _, m := range w.order {
		if !listed[m.Name] {
			w.fault(w.in(m.Name), "the file is not listed in %s", wacz.PackageFile)
		}
	}
}

func (w *waczChecker) checkSignature(self wacz.PackageDigest) {
	if self.SignedData == nil {
		return
	}
	signer, err := self.SignedData.Verify(self.Hash, nil)
	switch {
	case self.Path != wacz.PackageFile:
		w.fault(w.in(wacz.DigestFile), "the signature is not of %s", wacz.PackageFile)
	case err != nil:
		w.fault(w.in(wacz.DigestFile), "the signature does not hold: %v", err)
	default:
		w.SignedBy = signer
	}
}

func (w *waczChecker) checkHash(f wacz.PackagedFile, list string) {
	m := w.members[f.Path]
	if m == nil {
		w.fault(w.in(f.Path), "the file is listed in %s, but missing", list)
		return
	}
	if size := m.FileInfo().Size(); f.Bytes != nil && *f.Bytes != size {
		w.fault(w.in(f.Path), "the file has %d bytes, but %s says %d", size, list, *f.Bytes)
	}
	digest, err := warc.ParseDigest(f.Hash)
	if err != nil {
		w.fault(w.in(f.Path), "its hash in %s cannot be verified: %v", list, err)
		return
	}
	v := digest.Verifier()
	w.read(m, func(r io.Reader) error {
		_, err := io.Copy(v, r)
		if (err == nil || errors.Is(err, zip.ErrChecksum)) && !v.Matches() {
			w.fault(w.in(f.Path), "the file does not match its hash in %s: %s", list, v.Mismatch())
			return nil
		}
		return err
	})
}

func (w *waczChecker) checkMemberWARC(ctx context.Context, m *zip.File) error {
	file := w.in(m.Name).File
	if content := wacz.StoredMember(w.content, m); content != nil {
		return w.checkWARC(ctx, file, content, false)
	}
	w.fault(w.in(m.Name), "the file is compressed by the zip, so viewers cannot reach its records by offset")
	unpacked := spool.New(w.tempDir)
	defer unpacked.Close()
	w.read(m, func(r io.Reader) error {
		_, err := io.Copy(unpacked, r)
		return err
	})
	return w.checkWARC(ctx, file, warc.Cancellable(ctx, unpacked.Section()), false)
}

func (w *waczChecker) checkPages(m *zip.File) {
	w.readLines(m, func(number int, line string) {
		var p struct{ Format, URL string }
		if err := json.Unmarshal([]byte(line), &p); err != nil {
			w.fault(w.in(m.Name), "line %d is no JSON object: %v", number, err)
		} else if p.URL == "" && (number > 1 || !strings.HasPrefix(p.Format, "json-pages")) {
			w.fault(w.in(m.Name), "line %d has no url", number)
		}
	})
}
