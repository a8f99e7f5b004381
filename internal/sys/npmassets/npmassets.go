// Package npmassets keeps the third-party programs that Copal runs in a browser
// and does not contain. Each is a pinned npm package, unpacked in the user's cache.
package npmassets

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha512"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"time"
)

const (
	maxTarball   = 100 << 20
	fetchTimeout = 10 * time.Minute
)

// An Asset is one version of one package.
type Asset struct {
	Name             string
	Package, Version string
	Integrity        string // of the tarball, as npm writes it
}

// The assets that Copal uses.
var (
	Ruffle = Asset{"Ruffle", "@ruffle-rs/ruffle", "0.6.0",
		"sha512-P2X1zDENBoiLt2ZjPcsUzaDxoR7fVF2e1U/bi7hbIAQEjkykxljSoG8AgbywHvlVVzL9Y5tIZMRqDwIm31jgPA=="}
	Viewer = Asset{"ReplayWeb.page", "replaywebpage", "2.5.3",
		"sha512-nCj2PSON3BxeSJKE8AsYPyULv0XPZKJWfy4l9PyQre9SqwLZ+WKZVs/sfLqPOQ4GrH+0YkjbwOhr8cSTH08gsQ=="}

	All = []Asset{Ruffle, Viewer}
)

// Dir returns where a is kept, and whether it is there.
func (a Asset) Dir() (dir string, installed bool) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", false
	}
	dir = filepath.Join(cache, "copal", path.Base(a.Package)+"-"+a.Version)
	_, err = os.Stat(dir)
	return dir, err == nil
}

// Spec returns what to give `npm pack`.
func (a Asset) Spec() string { return a.Package + "@" + a.Version }

// Fetch installs a through the npm client, which knows the user's registry and proxy.
func (a Asset) Fetch(ctx context.Context) error {
	temp, err := os.MkdirTemp("", "copal-npm-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(temp) }()
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	npm := exec.CommandContext(ctx, "npm", "pack", "--ignore-scripts", "--loglevel=error", a.Spec())
	npm.Dir, npm.WaitDelay = temp, time.Second
	var stderr strings.Builder
	npm.Stderr = &stderr
	name, err := npm.Output()
	if err != nil {
		return fmt.Errorf("fetching %s: %w %s\nInstall npm, or run `npm pack %s` elsewhere and give the file with --tarball",
			a.Name, err, strings.TrimSpace(stderr.String()), a.Spec())
	}
	_, err = Unpack(filepath.Join(temp, filepath.Base(strings.TrimSpace(string(name)))), a)
	return err
}

// Unpack installs the asset whose hash the tarball has.
func Unpack(tarball string, among ...Asset) (Asset, error) {
	file, err := os.Open(tarball)
	if err != nil {
		return Asset{}, err
	}
	defer file.Close()
	packed, err := io.ReadAll(io.LimitReader(file, maxTarball))
	if err != nil {
		return Asset{}, err
	}
	sum := sha512.Sum512(packed)
	var specs []string
	for _, a := range among {
		if a.Integrity == "sha512-"+base64.StdEncoding.EncodeToString(sum[:]) {
			return a, a.install(packed)
		}
		specs = append(specs, "`npm pack "+a.Spec()+"`")
	}
	return Asset{}, fmt.Errorf("%s does not have the pinned hash: it must be the file that %s makes", tarball, strings.Join(specs, " or "))
}

func (a Asset) install(packed []byte) error {
	dir, installed := a.Dir()
	if installed {
		return nil
	} else if dir == "" {
		return errors.New("there is no cache directory: set XDG_CACHE_HOME or HOME")
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return err
	}
	temp, err := os.MkdirTemp(filepath.Dir(dir), "unpacking-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(temp) }()
	if err := os.Chmod(temp, 0o755); err != nil {
		return err
	}
	if err := unpackTop(packed, temp); err != nil {
		return fmt.Errorf("unpacking %s: %w", a.Name, err)
	}
	if err = os.Rename(temp, dir); err != nil {
		if _, installed = a.Dir(); installed { // by another Copal, just now
			return nil
		}
	}
	return err
}

// unpackTop writes the files at the top of a package, which are all that a browser needs.
func unpackTop(packed []byte, dir string) error {
	unzipped, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return err
	}
	for members := tar.NewReader(unzipped); ; {
		member, err := members.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if member.Typeflag != tar.TypeReg || path.Dir(member.Name) != "package" {
			continue
		}
		content, err := io.ReadAll(members)
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, path.Base(member.Name)), content, 0o644); err != nil {
			return err
		}
	}
}
