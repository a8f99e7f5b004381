package wayback

import (
	"cmp"
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"net/http"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/net/surt"
)

var (
	cdxFields = []string{"urlkey", "timestamp", "url", "mime", "status", "digest", "length", "offset", "filename", "method"}
	// otherNames are those of the Internet Archive's CDX server, which pywb takes too.
	otherNames = map[string]string{"original": "url", "mimetype": "mime", "statuscode": "status"}
)

func fieldNamed(name string) (string, error) {
	if name = cmp.Or(otherNames[name], name); !slices.Contains(cdxFields, name) {
		return "", badRequest(fmt.Sprintf("There is no field %.30q. Choose among %s.", name, strings.Join(cdxFields, ", ")))
	}
	return name, nil
}

// A cdxLine has a record's fields by their names.
type cdxLine map[string]string

func lineOf(e archive.Entry) cdxLine {
	line := cdxLine{
		"urlkey": surt.WaybackRequestKey(e.URL, e.Method, e.RequestQuery), "timestamp": e.Time.UTC().Format(secondsLayout),
		"url": e.URL, "mime": cmp.Or(e.MIME, "unk"), "status": strconv.Itoa(cmp.Or(e.Status, http.StatusOK)), "digest": e.Digest,
		"length": strconv.FormatInt(e.Length, 10), "offset": strconv.FormatInt(e.Offset, 10), "filename": filepath.Base(e.File),
	}
	if e.Type == "revisit" {
		line["mime"] = "warc/revisit"
	}
	if e.Method != http.MethodGet && e.Method != "" {
		line["method"] = e.Method
	}
	return line
}

func (line cdxLine) json() string {
	text, _ := json.Marshal(line) // strings always encode
	return string(text)
}

func (line cdxLine) cdxj() string {
	rest := maps.Clone(line)
	delete(rest, "urlkey")
	delete(rest, "timestamp")
	return line["urlkey"] + " " + line["timestamp"] + " " + rest.json()
}

func (q *cdxQuery) format(line cdxLine) string {
	if len(q.fields) > 0 {
		maps.DeleteFunc(line, func(name, _ string) bool { return !slices.Contains(q.fields, name) })
	}
	if q.output == "json" {
		return line.json()
	}
	if q.output == "cdxj" && len(q.fields) == 0 {
		return line.cdxj()
	}
	names := q.fields
	if len(names) == 0 {
		names = cdxFields
	}
	var values []string
	for _, name := range names {
		values = append(values, cmp.Or(inLink.Replace(line[name]), "-"))
	}
	return strings.Join(values, " ")
}

func (s *Server) serveCDX(w http.ResponseWriter, r *http.Request) error {
	q, err := parseCDXQuery(r.URL.Query())
	if err != nil {
		return err
	}
	entries := q.sorted(q.admitted(s.Archive.EntriesBetween(r.Context(), q.fromKey, q.toKey)))
	w.Header().Set("X-Content-Type-Options", "nosniff")
	if q.countsPages {
		return q.writePageCount(w, entries)
	}
	w.Header().Set("Content-Type", map[string]string{"cdxj": "text/x-cdxj", "json": "text/x-ndjson", "text": "text/plain"}[q.output])
	toSkip, room, written := q.page*q.pageSize, min(q.limit, cmp.Or(q.pageSize, q.limit)), 0
	for e, err := range entries {
		if err != nil {
			return s.failList(err, written == 0)
		}
		if toSkip > 0 {
			toSkip--
			continue
		}
		fmt.Fprintln(w, q.format(lineOf(e)))
		written++
		if written == room {
			break
		}
	}
	return nil
}

func (q *cdxQuery) writePageCount(w http.ResponseWriter, entries iter.Seq2[archive.Entry, error]) error {
	lines := 0
	for _, err := range entries {
		if err != nil {
			return err
		}
		lines++
	}
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, `{"pages": %d, "pageSize": %d, "lines": %d}`+"\n", (lines+q.pageSize-1)/q.pageSize, q.pageSize, lines)
	return nil
}

func (q *cdxQuery) admitted(entries iter.Seq2[archive.Entry, error]) iter.Seq2[archive.Entry, error] {
	return func(yield func(archive.Entry, error) bool) {
		for e, err := range entries {
			if (err != nil || q.admits(e)) && !yield(e, err) {
				return
			}
		}
	}
}

func (q *cdxQuery) sorted(entries iter.Seq2[archive.Entry, error]) iter.Seq2[archive.Entry, error] {
	if q.closest.IsZero() && !q.reverse {
		return entries
	}
	return func(yield func(archive.Entry, error) bool) {
		var all []archive.Entry
		for e, err := range entries {
			if err == nil && len(all) == maxSorted {
				err = badRequest("Over 100,000 lines cannot be sorted. Narrow the query with from, to or a filter.")
			}
			if err != nil {
				yield(e, err)
				return
			}
			all = append(all, e)
		}
		if q.closest.IsZero() {
			slices.Reverse(all)
		} else {
			slices.SortStableFunc(all, func(a, b archive.Entry) int {
				return cmp.Compare(a.Time.Sub(q.closest).Abs(), b.Time.Sub(q.closest).Abs())
			})
		}
		for _, e := range all {
			if !yield(e, nil) {
				return
			}
		}
	}
}
