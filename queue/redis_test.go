package queue

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func wantRefusal(t *testing.T, serverURL, advice string) {
	t.Helper()
	_, err := Connect(t.Context(), serverURL, nil)
	if err == nil || !strings.Contains(err.Error(), advice) || strings.Contains(err.Error(), "secret") {
		t.Errorf("Connect(%q) = %v, want %q and no password", serverURL, err, advice)
	}
}

func TestConnectByURL(t *testing.T) {
	server, _ := open(t, nil)
	must(t, server.client.ConfigSet(t.Context(), "requirepass", "secret").Err())
	r, err := Connect(t.Context(), "unix://:secret@"+server.private.socket, nil)
	must(t, err)
	must(t, r.Close())

	wantRefusal(t, "unix://:wrong-secret@"+server.private.socket, "password")
	wantRefusal(t, "unix://"+server.private.socket+"-gone", "check that it runs")
	wantRefusal(t, "redis://:secret@host:port", "write redis://")
	wantRefusal(t, "host:6379", "write redis://")
}

func TestThePrivateServerLeavesNothing(t *testing.T) {
	r, err := Connect(t.Context(), "", nil)
	must(t, err)
	must(t, r.Close())
	<-r.private.process.Exited()
	if _, err := os.Stat(r.private.dir.Path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("its directory: %v", err)
	}
}

func TestAMissingOrBrokenServerIsExplained(t *testing.T) {
	bin := t.TempDir()
	t.Setenv("PATH", bin)
	wantRefusal(t, "", " install ")
	must(t, os.WriteFile(filepath.Join(bin, "valkey-server"), []byte("#!/bin/sh\necho no memory\n"), 0o700))
	wantRefusal(t, "", "no memory")
}

func TestALongSocketPathIsExplained(t *testing.T) {
	long := filepath.Join(t.TempDir(), strings.Repeat("x", maxSocketPath))
	must(t, os.Mkdir(long, 0o700))
	t.Setenv("TMPDIR", long)
	wantRefusal(t, "", "set TMPDIR")
}

func TestAUserWithNoChannelsIsToldSoAndIsNoLoss(t *testing.T) {
	server, _ := open(t, nil)
	must(t, server.client.Do(t.Context(), "ACL", "SETUSER", "narrow", "on", ">secret", "~*", "+@all", "resetchannels").Err())
	url := "unix://narrow:secret@" + server.private.socket
	wantRefusal(t, url, "ACL SETUSER")
	if _, err := Connect(t.Context(), url, nil); errors.Is(err, ErrLost) {
		t.Error("it would be tried again and again")
	}
}
