package index

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

const (
	ManifestFile    = "files.jsonl"
	manifestVersion = 1
)

// A KnownFile is a line of the manifest. A later line for the same file replaces an earlier one.
type KnownFile struct {
	Version int    `json:"v"`
	Name    string `json:"name"`
	Size    int64  `json:"size"`
	SHA256  string `json:"sha256,omitempty"` // empty until the file has been read whole

	Damaged  []Range   `json:"damaged,omitempty"`
	Altered  bool      `json:"altered,omitempty"`  // it does not have its digest
	Modified time.Time `json:"modified,omitzero"`  // the file's time when that was found, to tell if it has been restored
	Accepted []Range   `json:"accepted,omitempty"` // the loss that no longer counts as a fault
}

// A Range is the bytes of a file from Start, and before End.
type Range struct {
	Start int64 `json:"start"`
	End   int64 `json:"end"`
}

// ReadManifest returns the files that the collection in dir knows, by name.
func ReadManifest(dir string) (map[string]KnownFile, error) {
	known := map[string]KnownFile{}
	text, err := os.ReadFile(filepath.Join(dir, ManifestFile))
	if errors.Is(err, fs.ErrNotExist) {
		return known, nil
	}
	for line := range bytes.Lines(text) {
		var f KnownFile
		if json.Unmarshal(line, &f) != nil || f.Name == "" { // a kill has cut it
			continue
		}
		if f.Version > manifestVersion {
			return nil, fmt.Errorf("%s was written by a newer Copal: upgrade Copal to use this collection", ManifestFile)
		}
		known[f.Name] = f
	}
	return known, err
}

// AppendToManifest is for the collection's writer. It returns once the lines are on disk.
func AppendToManifest(dir string, files ...KnownFile) error {
	if len(files) == 0 {
		return nil
	}
	manifest, err := os.OpenFile(filepath.Join(dir, ManifestFile), os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	var lines bytes.Buffer
	if endsWithinLine(manifest) {
		lines.WriteByte('\n')
	}
	for _, f := range files {
		f.Version = manifestVersion
		_ = json.NewEncoder(&lines).Encode(f) // its fields always encode
	}
	_, writeErr := lines.WriteTo(manifest)
	syncErr := manifest.Sync()
	return errors.Join(writeErr, syncErr, manifest.Close())
}

func endsWithinLine(file *os.File) bool {
	info, err := file.Stat()
	if err != nil || info.Size() == 0 {
		return false
	}
	last := []byte{0}
	_, err = file.ReadAt(last, info.Size()-1)
	return err == nil && last[0] != '\n'
}
