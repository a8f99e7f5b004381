// Package cdx writes and reads the index files of web archives: CDXJ, and the older CDX with its eleven fields.
package cdx

import (
	"cmp"
	"encoding/base32"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/copal-archive/copal/archive/internal/index"
	"github.com/copal-archive/copal/archive/internal/warc"
	"github.com/copal-archive/copal/internal/net/surt"
)

// Legend is the first line of a CDX file.
const Legend = " CDX N b a m s k r M S V g"

const (
	secondsLayout = "20060102150405"
	revisitType   = "warc/revisit"
)

// fields is the JSON of a CDXJ line.
type fields struct {
	URL         string `json:"url"`
	MIME        string `json:"mime,omitempty"`
	Status      string `json:"status,omitempty"`
	Digest      string `json:"digest,omitempty"`
	Length      string `json:"length"`
	Offset      string `json:"offset"`
	Filename    string `json:"filename"`
	Method      string `json:"method,omitempty"`
	RequestBody string `json:"requestBody,omitempty"`
}

func fieldsOf(e *index.Entry) fields {
	url, _, _ := strings.Cut(e.URL, "#")
	f := fields{
		URL: url, MIME: e.MIME, Digest: e.Digest, Filename: e.File,
		Length: strconv.FormatInt(e.Length, 10), Offset: strconv.FormatInt(e.Offset, 10),
	}
	if e.Type == warc.TypeRevisit {
		f.MIME = revisitType
	}
	if e.Status != 0 {
		f.Status = strconv.Itoa(e.Status)
	}
	if e.Method != http.MethodGet {
		f.Method, f.RequestBody = e.Method, e.RequestQuery
	}
	return f
}

func (f fields) json() string {
	text, _ := json.Marshal(f) // strings always encode
	return string(text)
}

// ViewerLine is a CDXJ line with the key that ReplayWeb.page looks for.
func ViewerLine(e *index.Entry) string {
	f := fieldsOf(e)
	return warc.CleanURL(surt.RequestKey(f.URL, e.Method, e.RequestQuery)) + " " + warc.Timestamp(e.Time) + " " + f.json()
}

// WaybackLine is a CDXJ line with the key that pywb and OutbackCDX look for.
func WaybackLine(e *index.Entry) string { return waybackPlace(e) + " " + fieldsOf(e).json() }

// PlainLine is the same in the fields of Legend. Its digest is in base 32, which is all that OutbackCDX can store.
func PlainLine(e *index.Entry) string {
	f := fieldsOf(e)
	_, digits, _ := strings.Cut(warc.NormalDigest(f.Digest), ":")
	sum, _ := hex.DecodeString(digits) // NormalDigest has written it
	digest := base32.StdEncoding.WithPadding(base32.NoPadding).EncodeToString(sum)
	return fmt.Sprintf("%s %s %s %s %s - - %s %s %s", waybackPlace(e), f.URL,
		cmp.Or(warc.CleanURL(f.MIME), "unk"), cmp.Or(f.Status, "200"), cmp.Or(digest, "-"), f.Length, f.Offset, warc.CleanURL(f.Filename))
}

func waybackPlace(e *index.Entry) string {
	return surt.WaybackRequestKey(e.URL, e.Method, e.RequestQuery) + " " + e.Time.UTC().Format(secondsLayout)
}
