// Package unpack writes an archive's responses out as ordinary files.
package unpack

import (
	"context"
	"crypto/sha256"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/net/http1"
	"github.com/copal-archive/copal/internal/net/weburl"
	"github.com/copal-archive/copal/internal/replay/lookup"
)

// ListFile says which URL each file came from. No host's folder can have its name.
const ListFile = "_files.csv"

// Options say what is written.
type Options struct {
	Match   *regexp.Regexp // in the URL or the media type; nil for all
	OnFile  func(File)
	OnError func(url string, err error) // is told of a response that cannot be read
}

// A File is one that has been written.
type File struct {
	Path   string    `json:"path"`
	URL    string    `json:"url"`
	Time   time.Time `json:"time"`
	MIME   string    `json:"mime"`
	Size   int64     `json:"size"`
	SHA256 string    `json:"sha256"`
}

type unpacker struct {
	Options
	from *archive.Reader
	to   *os.Root
	list *csv.Writer
}

// Run writes the latest complete capture of each URL into dir, which must be new or empty.
func Run(ctx context.Context, from *archive.Reader, dir string, options Options) error {
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		return fmt.Errorf("%s is not empty: name a new folder, so that no file is overwritten", dir)
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	list, err := root.Create(ListFile)
	if err != nil {
		return err
	}
	u := &unpacker{options, from, root, csv.NewWriter(list)}
	err = u.writeAll(ctx)
	u.list.Flush()
	return errors.Join(err, u.list.Error(), list.Close())
}

func (u *unpacker) writeAll(ctx context.Context) error {
	_ = u.list.Write([]string{"path", "url", "time", "type", "size", "sha256"}) // the writer keeps the error
	for e, err := range u.from.Entries(ctx) {
		if err != nil {
			return err
		}
		if !isFile(e) || u.Match != nil && !u.Match.MatchString(e.URL) && !u.Match.MatchString(e.MIME) {
			continue
		}
		captures, err := u.from.Lookup(e.URL)
		if err != nil {
			return err
		}
		captures = slices.DeleteFunc(captures, func(other archive.Entry) bool { return other.URL != e.URL || !isFile(other) })
		if len(captures) > 0 && best(captures) == e {
			if err := u.write(e); err != nil {
				return err
			}
		}
	}
	return nil
}

func isFile(e archive.Entry) bool {
	hasHost := strings.Contains(e.URL[:min(len(e.URL), len("https://"))], "://")
	return e.Method == http.MethodGet && e.Status == http.StatusOK || e.Type == "resource" && hasHost
}

// best returns the latest complete capture or, with none, the latest.
func best(captures []archive.Entry) archive.Entry {
	for _, e := range slices.Backward(captures) {
		if e.Truncated == "" {
			return e
		}
	}
	return captures[len(captures)-1]
}

// write returns an error only if nothing more can be written.
func (u *unpacker) write(e archive.Entry) error {
	address, err := weburl.Parse(e.URL)
	if err == nil && e.Truncated != "" {
		err = errors.New("only a part of it was captured")
	}
	if err != nil {
		u.OnError(e.URL, err)
		return nil
	}
	out, name, err := u.create(address, e.MIME)
	if err != nil {
		return err
	}
	sum := sha256.New()
	size, err := u.copyBody(io.MultiWriter(out, sum), e)
	if closeErr := out.Close(); closeErr != nil || err != nil {
		_ = u.to.Remove(name) // a part must not pass for the file
		if failure, ok := errors.AsType[*fs.PathError](err); closeErr != nil || ok && failure.Op == "write" || errors.Is(err, archive.ErrStore) {
			return errors.Join(err, closeErr)
		}
		u.OnError(e.URL, err)
		return nil
	}
	file := File{name, e.URL, e.Time, e.MIME, size, fmt.Sprintf("%x", sum.Sum(nil))}
	u.OnFile(file)
	mediaType := strings.TrimLeft(e.MIME, "=+-@\t\r") // or a spreadsheet would run it
	_ = u.list.Write([]string{"./" + name, e.URL, e.Time.Format(time.RFC3339), mediaType, fmt.Sprint(size), file.SHA256})
	return u.to.Chtimes(name, e.Time, e.Time)
}

func (u *unpacker) copyBody(w io.Writer, e archive.Entry) (int64, error) {
	head, body, err := lookup.ReadStored(u.from, e)
	if err != nil {
		return 0, err
	}
	defer body.Close()
	return io.Copy(w, http1.Decode(body, head.Header))
}

// create never overwrites. The disk says which names are the same, as two that differ in case may be.
func (u *unpacker) create(address *weburl.URL, mediaType string) (file *os.File, name string, err error) {
	for _, name = range namesOf(address, mediaType) {
		if err = u.to.MkdirAll(path.Dir(name), 0o777); err != nil {
			continue
		}
		if file, err = u.to.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666); err == nil {
			break
		}
	}
	return file, name, err
}
