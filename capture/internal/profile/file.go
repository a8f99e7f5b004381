package profile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/copal-archive/copal/internal/net/cookies"
	"github.com/copal-archive/copal/internal/sys/atomicfile"
)

const (
	version  = 1
	maxBytes = 64 << 20
)

// A File is what `copal login` saves. docs/formats.md describes it.
type File struct {
	Version int                `json:"copal_profile"`
	Logins  []Login            `json:"logins,omitempty"`
	Cookies cookies.List       `json:"cookies,omitempty"`
	Storage map[string]Storage `json:"storage,omitempty"` // by origin
	Basic   map[string]Basic   `json:"basic,omitempty"`   // by origin
}

// A Login says how to tell that a site's session is lost.
type Login struct {
	Site    string `json:"site"`
	Form    string `json:"form,omitempty"`    // the page that asked for the password
	Private string `json:"private,omitempty"` // a page that asks strangers to log in, and not the profile
	Signs   *Signs `json:"signs,omitempty"`
}

// Signs are how one page differs for one who is logged in, by the labels of its links. With none, strangers are not let in.
type Signs struct {
	Page     string   `json:"page"`
	Member   []string `json:"member,omitempty"`   // only one who is logged in sees these
	Stranger []string `json:"stranger,omitempty"` // only an anonymous visitor sees these
	Common   []string `json:"common,omitempty"`
}

// Storage is an origin's web storage.
type Storage struct {
	Local   map[string]string `json:"local,omitempty"`
	Session map[string]string `json:"session,omitempty"`
}

// Basic is a login for HTTP Basic authentication.
type Basic struct {
	User     string `json:"user"`
	Password string `json:"password"`
}

func read(path string) (f File, err error) {
	file, err := os.Open(path)
	if err != nil {
		return f, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxBytes+1))
	switch start := bytes.TrimSpace(text); {
	case err != nil:
	case len(text) > maxBytes:
		err = fmt.Errorf("it is over the limit of %d MiB", maxBytes>>20)
	case !bytes.HasPrefix(start, []byte("{")) && !bytes.HasPrefix(start, []byte("[")):
		f.Cookies, err = parseCookiesTxt(string(text))
	case json.Unmarshal(text, &f) != nil || f.Version == 0: // its error might quote a secret
		err = errors.New("it is JSON, but no profile: make one with `copal login`, or export the cookies in the Netscape format, as cookies.txt")
	case f.Version > version:
		err = errors.New("it was written by a newer Copal: upgrade Copal to use it")
	}
	if err != nil {
		return f, fmt.Errorf("reading %s: %w", path, err)
	}
	return f, nil
}

// Open returns the profile that a login is to be added to, which is empty if there is none at path.
func Open(path string) (File, error) {
	f, err := read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return File{}, nil
	} else if err == nil && f.Version == 0 {
		err = fmt.Errorf("%s is no profile of Copal's, and is left as it is: name another file", path)
	}
	return f, err
}

// Add puts other's logins in place of any that f has for the same sites.
func (f *File) Add(other File) {
	for _, login := range other.Logins {
		f.Logins = append(slices.DeleteFunc(f.Logins, func(l Login) bool { return l.Site == login.Site }), login)
	}
	jar := cookies.New(f.Cookies)
	jar.Apply(other.Cookies)
	f.Cookies, f.Storage, f.Basic = jar.All(), merged(f.Storage, other.Storage), merged(f.Basic, other.Basic)
}

func merged[V any](old, recent map[string]V) map[string]V {
	all := map[string]V{}
	maps.Copy(all, old)
	maps.Copy(all, recent)
	return all
}

// Save writes the profile, for its owner's eyes alone.
func (f File) Save(path string) error {
	f.Version = version
	text, err := json.MarshalIndent(f, "", "  ")
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(path, append(text, '\n'), 0o600)
}
