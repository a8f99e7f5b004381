package qa

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path"
	"path/filepath"

	"github.com/gofrs/flock"
)

// The files in a run's directory.
const (
	ResultsFile = "results.jsonl"
	GapsFile    = "gaps.csv"
	ReportFile  = "report.html"

	PicturesDir      = "pictures"
	lockFile         = "qa.lock"
	unfinishedSuffix = ".open"
)

// A header is the first line of the results.
type header struct {
	Version  int    `json:"version"`
	Settings string `json:"settings"`
}

// A resultsFile has one line of JSON for each page, after a header. An interrupted run resumes from it.
type resultsFile struct {
	dir  string
	file *os.File
	lock *flock.Flock
}

// openResults calls earlier for each result of an unfinished run with the same settings. If there is none, it starts a new file.
func openResults(dir, settings string, earlier func(*Result)) (*resultsFile, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(dir, lockFile), flock.SetPermissions(0o666))
	if isLocked, err := lock.TryLock(); err != nil {
		return nil, err
	} else if !isLocked {
		return nil, fmt.Errorf("another QA run is writing to %s: wait for it to end, or give this one another directory with -o", dir)
	}
	file, err := os.OpenFile(filepath.Join(dir, ResultsFile+unfinishedSuffix), os.O_RDWR|os.O_CREATE, 0o644)
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	f := &resultsFile{dir, file, lock}
	if err := f.resumeOrRestart(header{Version: 1, Settings: settings}, earlier); err != nil {
		return nil, errors.Join(err, f.close(false))
	}
	if err := os.MkdirAll(filepath.Join(dir, PicturesDir), 0o755); err != nil {
		return nil, errors.Join(err, f.close(false))
	}
	return f, nil
}

func (f *resultsFile) resumeOrRestart(wanted header, earlier func(*Result)) error {
	var found header
	err := json.NewDecoder(f.file).Decode(&found)
	if isReadError(err) {
		return err
	}
	if err != nil || found != wanted {
		return f.restart(wanted)
	}
	end, err := f.read(earlier)
	if err != nil {
		return err
	}
	if err := f.truncate(end); err != nil {
		return err
	}
	_, err = f.file.WriteString("\n")
	return err
}

// restart deletes what earlier runs have left, and writes the header.
func (f *resultsFile) restart(h header) error {
	for _, name := range []string{PicturesDir, ResultsFile} {
		if err := os.RemoveAll(filepath.Join(f.dir, name)); err != nil {
			return err
		}
	}
	if err := f.truncate(0); err != nil {
		return err
	}
	return f.add(h)
}

// truncate shortens the file, and makes the next write start at its new end.
func (f *resultsFile) truncate(size int64) error {
	if err := f.file.Truncate(size); err != nil {
		return err
	}
	_, err := f.file.Seek(size, io.SeekStart)
	return err
}

// read returns where the last complete result ends: a killed process may have written half of the next.
func (f *resultsFile) read(each func(*Result)) (end int64, err error) {
	lines := json.NewDecoder(io.NewSectionReader(f.file, 0, math.MaxInt64))
	for isHeader := true; ; isHeader = false {
		var result Result
		err := lines.Decode(&result)
		if isReadError(err) {
			return 0, err
		}
		if err != nil {
			return end, nil
		}
		end = lines.InputOffset()
		if !isHeader {
			each(&result)
		}
	}
}

// isReadError tells a failure of the disk from JSON that has ended or is incomplete.
func isReadError(err error) bool { return errors.As(err, new(*fs.PathError)) }

func (f *resultsFile) add(line any) error {
	encoder := json.NewEncoder(f.file)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(line)
}

func (f *resultsFile) addScreenshot(name string, jpeg []byte) (relative string, err error) {
	return path.Join(PicturesDir, name), os.WriteFile(filepath.Join(f.dir, PicturesDir, name), jpeg, 0o644)
}

func (f *resultsFile) close(finished bool) error {
	defer f.lock.Close()
	if err := f.file.Close(); err != nil || !finished {
		return err
	}
	return os.Rename(f.file.Name(), filepath.Join(f.dir, ResultsFile))
}
