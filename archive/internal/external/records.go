package external

import (
	"cmp"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"

	"github.com/copal-archive/copal/archive/internal/index"
	"github.com/copal-archive/copal/archive/internal/warc"
	"github.com/copal-archive/copal/internal/net/weburl"
)

var (
	ownInfo   = regexp.MustCompile(`(?m)^software: Copal\b`)
	patchInfo = regexp.MustCompile(`(?m)^` + warc.PatchField + `: true\b`)
)

// addRecords indexes the records of a file. It ends with ErrSharedMember if the file must be unpacked first.
func (l *loader) addRecords(p *warcSource, content *io.SectionReader, progress func(float64)) error {
	const progressStep = 1 << 20
	var last *parsedRecord // if it awaits the other half of its exchange
	var firstDamage error
	count, reported := 0, int64(0)
	for record, err := range warc.Records(content, 0) {
		var current *parsedRecord
		if err == nil {
			count++
			current = p.read(record)
			// The start of a response is of some use, and may even hold the whole body.
			err = record.End()
			if record.CutAt > 0 && current != nil && current.Type == warc.TypeResponse {
				l.Log.Warn("keeping what there is of a record", "file", p.name, "damage", err)
				record.Length, err = record.CutAt-record.Offset, nil
			}
		}
		switch {
		case warc.IsDamage(err) && count == 0: // perhaps it is no archive at all
			firstDamage = cmp.Or(firstDamage, err)
			continue
		case warc.IsDamage(err):
			l.warnDamaged(p.name, err)
			continue
		case err != nil:
			return err
		case record.Length == 0:
			return warc.ErrSharedMember
		}
		if current != nil {
			current.Offset, current.Length = record.Offset, record.Length
			if last, err = l.addRecord(current, last); err != nil {
				return err
			}
		}
		if record.Offset > reported+progressStep {
			reported = record.Offset
			progress(float64(reported) / float64(p.size))
		}
	}
	if count == 0 {
		return errNoArchive
	} else if firstDamage != nil {
		l.warnDamaged(p.name, firstDamage)
	}
	return nil
}

// A parsedRecord is a request, or a record for the index.
type parsedRecord struct {
	index.Row
	request    *warc.Request
	concurrent []string // the IDs in WARC-Concurrent-To
	aliases    []string // other digests of the payload
}

// read returns nil for a record that is of no use to replay.
func (p *warcSource) read(record *warc.Record) *parsedRecord {
	h := record.Header
	r := &parsedRecord{concurrent: h.Values("WARC-Concurrent-To")}
	sum, sha1Sum := sha256.New(), sha1.New()
	payload := io.MultiWriter(sum, sha1Sum)
	url, isWeb := asRequested(record.URL())

	var resp *warc.Response
	var pageID string
	switch recordType := record.Type(); {
	case recordType == warc.TypeInfo:
		info, _ := io.ReadAll(io.LimitReader(record, 1<<20))
		p.fromCopal, p.patch = ownInfo.Match(info), patchInfo.Match(info)
		return nil
	case recordType == warc.TypeResource && strings.HasPrefix(url, warc.PagePrefix):
		var page struct{ PageID string }
		_ = json.NewDecoder(io.TeeReader(record, payload)).Decode(&page) // Pages reports a bad one
		pageID = page.PageID
		p.hasPages = true
		fallthrough
	case recordType == warc.TypeResource && (isWeb || strings.HasPrefix(url, "urn:")):
		_, _ = io.Copy(payload, record)
	case !isWeb:
		return nil
	case recordType == warc.TypeRequest:
		if r.request, _ = warc.ReadRequest(record, io.Discard); r.request == nil {
			return nil
		}
	case recordType == warc.TypeRevisit:
		resp = revisitHeaders(record)
	case recordType == warc.TypeResponse:
		if resp, _ = warc.ReadResponse(record, http.MethodGet); resp == nil {
			return nil
		}
		p.fixHeaders(resp, record.Size)
		resp.ReadBody(payload)
	default:
		return nil
	}

	r.Row = index.NewRow(h, warc.PlainGet, resp)
	r.URL, r.Type, r.File = url, record.Type(), p.name
	r.ID = cmp.Or(r.ID, fmt.Sprint(p.name, " ", record.Offset))
	if r.Has(index.IsPage) {
		r.PageID = cmp.Or(r.PageID, warc.OneLine(pageID), derivedPageID(url, r.Time))
	}
	r.Digest = lenientDigest(r.Digest)
	if r.Type == warc.TypeRevisit {
		r.Method, r.Truncated = http.MethodGet, "" // some tools call every revisit truncated
		if resp == nil {
			r.MIME = ""
		}
		return r
	}
	r.aliases = []string{r.Digest, fmt.Sprintf("sha1:%x", sha1Sum.Sum(nil))}
	r.Digest = warc.FormatDigest(sum)
	if resp != nil && resp.BodyErr != nil {
		r.Truncated = cmp.Or(r.Truncated, "unspecified")
	} else if h.Get("WARC-Segment-Number") != "" { // its continuations are not read
		r.Truncated = cmp.Or(r.Truncated, "length")
	}
	return r
}

// asRequested spells a web URL as Chrome would ask for it.
func asRequested(url string) (_ string, isWeb bool) {
	u, err := weburl.Parse(url)
	if err != nil {
		return warc.CleanURL(url), false
	} else if strings.HasPrefix(url, "ws") {
		return warc.CleanURL(url), true
	}
	return warc.CleanURL(u.String()), true
}

// lenientDigest is NormalDigest, but knows that old tools leave out the name of SHA-1.
func lenientDigest(text string) string {
	return cmp.Or(warc.NormalDigest(text), warc.NormalDigest("sha1:"+text))
}

// addRecord stores r. It returns r if the next record may be the other half of its exchange.
func (l *loader) addRecord(r, last *parsedRecord) (*parsedRecord, error) {
	var err error
	if r.request != nil {
		err = l.addRequest("REPLACE", r.request, append(r.concurrent, r.ID)...)
	} else {
		err = l.addResponse(r)
	}
	if err != nil || last == nil || last.URL != r.URL || (last.request == nil) == (r.request == nil) {
		return r, err
	}
	request, response := last, r
	if r.request != nil {
		request, response = r, last
	}
	// Neighbours belong together, unless they say what they belong to.
	if len(request.concurrent)+len(response.concurrent) == 0 {
		err = l.addRequest("INSERT OR IGNORE", request.request, response.ID)
	}
	return nil, err
}

func (l *loader) addRequest(verb string, req *warc.Request, ids ...string) (err error) {
	for i := 0; i < len(ids) && err == nil && *req != *warc.PlainGet; i++ {
		err = l.exec(verb+" INTO requests VALUES (?,?,?,?)", ids[i], req.Method, req.Query, req.Embedded)
	}
	return err
}

func (l *loader) addResponse(r *parsedRecord) error {
	if err := l.insert(&r.Row); err != nil {
		return err
	}
	for _, id := range r.concurrent {
		if err := l.exec("INSERT INTO concurrent VALUES (?,?)", r.ID, id); err != nil {
			return err
		}
	}
	for _, alias := range r.aliases {
		if alias == "" || alias == r.Digest || r.Truncated != "" {
			continue
		}
		if err := l.exec("INSERT OR IGNORE INTO aliases VALUES (?,?)", alias, r.Digest); err != nil {
			return err
		}
	}
	return nil
}

// pairRequests gives each response what its request says. The response to a HEAD only seemed to lack its body.
func (l *loader) pairRequests() error {
	err := l.exec(`REPLACE INTO requests SELECT c.id, method, query, embedded FROM concurrent AS c JOIN requests AS q ON q.id = c.other`)
	if err != nil {
		return err
	}
	err = l.exec(`UPDATE archive_records AS r SET method = q.method, request_query = q.query,
			truncated = iif(q.method = 'HEAD', '', truncated), traits = traits | iif(q.embedded, ?, 0)
		FROM requests AS q WHERE q.id = r.id AND type != 'resource'`, index.IsEmbedded)
	if err != nil {
		return err
	}
	return l.exec("CREATE INDEX payloads ON archive_records (digest) WHERE type != 'revisit'")
}
