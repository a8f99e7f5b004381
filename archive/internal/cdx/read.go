package cdx

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/copal-archive/copal/archive/internal/warc"
)

const maxLine = 1 << 20

// A Line is what an index says of a record's payload.
type Line struct {
	URL, MIME, Status, Method string
	Digest                    string // with its algorithm, and otherwise as it was written
	Time                      time.Time
}

// IsOriginal reports whether a revisit may refer to the record.
func (l Line) IsOriginal() bool {
	return l.MIME != revisitType && l.Status == "200" && (l.Method == "" || l.Method == http.MethodGet) && warc.NormalDigest(l.Digest) != ""
}

// ReadFile reads CDXJ or CDX, which is gzipped if its name says so. Its errors name the file and the line.
func ReadFile(path string, each func(Line) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	var text io.Reader = file
	if strings.HasSuffix(strings.ToLower(path), ".gz") {
		if text, err = gzip.NewReader(file); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	lines := bufio.NewScanner(transform.NewReader(text, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, maxLine)
	legend, number := strings.Fields(Legend)[1:], 1
	for ; lines.Scan(); number++ {
		switch words := strings.Fields(lines.Text()); {
		case len(words) == 0, words[0][0] == '!':
		case strings.EqualFold(words[0], "CDX"):
			legend = words[1:]
		default:
			line, err := parse(lines.Text(), words, legend)
			if err != nil {
				return fmt.Errorf("%s:%d: %w; give a CDXJ or CDX index, such as `copal export DIR -o FILE.cdxj` writes", path, number, err)
			}
			if err := each(line); err != nil {
				return err
			}
		}
	}
	if err := lines.Err(); err != nil {
		return fmt.Errorf("%s:%d: %w; give a CDXJ or CDX index", path, number, err)
	}
	return nil
}

func parse(text string, words, legend []string) (line Line, err error) {
	var timestamp string
	if len(words) > 2 && words[2][0] == '{' {
		var f struct {
			URL, MIME, Digest, Method string
			Status                    any // which some tools quote
		}
		_, afterTime, _ := strings.Cut(text[strings.Index(text, words[0])+len(words[0]):], words[1])
		if err := json.Unmarshal([]byte(afterTime), &f); err != nil {
			return line, errors.New("its JSON cannot be read")
		}
		line, timestamp = Line{URL: f.URL, MIME: f.MIME, Status: fmt.Sprint(f.Status), Method: f.Method, Digest: f.Digest}, words[1]
	} else if len(words) != len(legend) {
		return line, fmt.Errorf("it has %d fields, where the index has %d", len(words), len(legend))
	} else {
		byLetter := map[string]string{}
		for i, letter := range legend {
			byLetter[letter] = words[i]
		}
		line, timestamp = Line{URL: byLetter["a"], MIME: byLetter["m"], Status: byLetter["s"], Digest: byLetter["k"]}, byLetter["b"]
		if strings.Contains(byLetter["N"], "__wb_method=") {
			line.Method = http.MethodPost
		}
	}
	line.Digest = withAlgorithm(line.Digest)
	if line.Time, err = time.Parse(secondsLayout, timestamp[:min(len(timestamp), len(secondsLayout))]); err != nil {
		return line, fmt.Errorf("%.30q is no timestamp of 14 digits", timestamp)
	}
	return line, nil
}

// withAlgorithm goes by the length of a digest in base 32 that does not name one.
func withAlgorithm(digest string) string {
	const sha1Length = 32
	switch {
	case strings.Contains(digest, ":"):
		return digest
	case len(digest) == sha1Length:
		return "sha1:" + digest
	}
	return "sha256:" + digest
}
