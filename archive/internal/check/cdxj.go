package check

import (
	"archive/zip"
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"path"
	"regexp"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/copal-archive/copal/archive/internal/index"
	"github.com/copal-archive/copal/archive/internal/wacz"
	"github.com/copal-archive/copal/archive/internal/warc"
)

const maxLine = 64 << 20

var cdxName = regexp.MustCompile(`^indexes/.*\.cdxj?(\.gz)?$`)

// A cdxLine is a line of a CDXJ index, or of the list of its blocks.
type cdxLine struct {
	key, time string

	URL, Filename, Digest string
	Offset, Length        json.Number // which some tools quote
}

func parseCDXLine(text string) (line cdxLine, offset, length int64, ok bool) {
	prefix, fields, _ := strings.Cut(text, " {")
	if i := strings.LastIndexByte(prefix, ' '); i >= 0 {
		line.key, line.time = prefix[:i], prefix[i+1:]
	}
	err := json.Unmarshal([]byte("{"+fields), &line)
	offset, badOffset := line.Offset.Int64()
	length, badLength := line.Length.Int64()
	return line, offset, length, line.key != "" && cmp.Or(err, badOffset, badLength) == nil && offset >= 0 && length >= 0
}

// readLines gives do each line of a member that is not blank, gunzipped if its name says so.
func (w *waczChecker) readLines(m *zip.File, do func(number int, line string)) {
	w.read(m, func(r io.Reader) (err error) {
		if path.Ext(m.Name) == ".gz" {
			if r, err = gzip.NewReader(r); err != nil {
				return err
			}
		}
		lines := bufio.NewScanner(r)
		lines.Buffer(nil, maxLine)
		for number := 1; lines.Scan(); number++ {
			if len(lines.Bytes()) > 0 {
				do(number, lines.Text())
			}
		}
		return lines.Err()
	})
}

func (w *waczChecker) checkIndexes(ctx context.Context) error {
	found := false
	for _, m := range w.order {
		if cdxName.MatchString(m.Name) {
			found = true
			if err := w.checkCDX(ctx, m); err != nil {
				return err
			}
		} else if path.Dir(m.Name) == wacz.IndexDir && path.Ext(m.Name) == ".idx" {
			w.checkBlocks(m)
		}
	}
	if !found {
		w.fault(w.in(wacz.IndexDir), "there is no CDXJ index")
	}
	return nil
}

func (w *waczChecker) checkCDX(ctx context.Context, m *zip.File) (err error) {
	previous, sorted := "", true
	w.readLines(m, func(number int, text string) {
		if err != nil || text[0] == '!' {
			return
		}
		line, offset, length, ok := parseCDXLine(text)
		if !ok {
			w.fault(w.in(m.Name), "line %d is not a key, a timestamp, and JSON with an offset and a length", number)
			return
		}
		place := line.key + " " + line.time
		if sorted && place < previous {
			sorted = false
			w.fault(w.in(m.Name), "line %d is the first that is out of order, so lookups may miss records", number)
		}
		previous = place
		if member := path.Join(index.WARCDir, line.Filename); w.members[member] != nil {
			err = w.checkIndexed(ctx, indexedRecord{w.in(member).File, offset, length, strings.Trim(line.URL, "<>"), line.time, line.Digest})
		} else if !w.absent[member] {
			w.absent[member] = true
			w.fault(w.in(member), "the index names this file, first on line %d, but it is missing", number)
		}
	})
	return err
}

// checkBlocks checks the list of a compressed index's blocks.
func (w *waczChecker) checkBlocks(m *zip.File) {
	var defaultFile string
	w.readLines(m, func(number int, text string) {
		line, offset, length, ok := parseCDXLine(text)
		if line.key == "!meta" {
			defaultFile = line.Filename
			return
		} else if !ok {
			w.fault(w.in(m.Name), "line %d is not a key, a timestamp, and JSON with an offset and a length", number)
			return
		}
		name := path.Join(wacz.IndexDir, cmp.Or(line.Filename, defaultFile))
		var blocks *io.SectionReader
		if member := w.members[name]; member != nil {
			blocks = wacz.StoredMember(w.content, member)
		}
		if blocks == nil {
			w.fault(w.in(m.Name), "line %d points into %s, which is missing or compressed by the zip", number, name)
		} else if problem := blockProblem(io.NewSectionReader(blocks, offset, length), line); problem != "" {
			w.fault(w.in(m.Name), "the block that line %d points to %s", number, problem)
		}
	})
}

func blockProblem(block *io.SectionReader, line cdxLine) string {
	digest, _ := warc.ParseDigest(line.Digest) // it is optional
	v := digest.Verifier()
	start := make([]byte, len(line.key))
	lines, err := gzip.NewReader(io.TeeReader(block, v))
	if err == nil {
		_, err = io.ReadFull(lines, start)
	}
	if err == nil {
		_, err = io.Copy(io.Discard, lines)
	}
	switch {
	case err != nil:
		return "cannot be read: " + err.Error()
	case string(start) != line.key:
		return "does not start with its key"
	case !v.Matches():
		return "does not match its digest: " + v.Mismatch()
	}
	return ""
}
