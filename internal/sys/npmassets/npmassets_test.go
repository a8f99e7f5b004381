package npmassets

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha512"
	"encoding/base64"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestOnlyThePinnedTarballIsUnpacked(t *testing.T) {
	home := t.TempDir()
	for _, name := range []string{"XDG_CACHE_HOME", "HOME", "LocalAppData"} {
		t.Setenv(name, home)
	}
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	members := tar.NewWriter(zipped)
	for _, name := range []string{"package/player.js", "package/../../outside", "package/src/deep.js"} {
		if err := members.WriteHeader(&tar.Header{Name: name}); err != nil {
			t.Fatal(err)
		}
	}
	tarball := filepath.Join(home, "player.tgz")
	if err := errors.Join(members.Close(), zipped.Close()); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(tarball, packed.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}

	if _, err := Unpack(tarball, Ruffle); err == nil || !strings.Contains(err.Error(), "npm pack "+Ruffle.Spec()) {
		t.Errorf("another package passed for Ruffle: %v", err)
	}
	if _, installed := Ruffle.Dir(); installed {
		t.Error("Ruffle counts as installed")
	}
	sum := sha512.Sum512(packed.Bytes())
	player := Asset{"Player", "@scope/player", "1.0.0", "sha512-" + base64.StdEncoding.EncodeToString(sum[:])}
	if got, err := Unpack(tarball, Ruffle, player); err != nil || got != player {
		t.Fatalf("got %v, %v", got, err)
	}
	dir, _ := player.Dir()
	if files, _ := os.ReadDir(dir); len(files) != 1 || files[0].Name() != "player.js" {
		t.Errorf("unpacked %v", files)
	}
}
