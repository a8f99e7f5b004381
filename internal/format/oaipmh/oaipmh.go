// Package oaipmh asks an OAI-PMH 2.0 repository for its changed records, and reads its answers.
package oaipmh

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"
	"time"

	"golang.org/x/net/html/charset"

	"github.com/copal-archive/copal/internal/format/feeds"
	"github.com/copal-archive/copal/internal/net/weburl"
)

const (
	listRecords = "ListRecords"
	maxSize     = 256 << 20
)

// ListOf returns the request for all of a repository's records. It keeps a set, a format or a start that base names.
func ListOf(base *weburl.URL) *weburl.URL {
	query, _ := url.ParseQuery(base.Query()) // what cannot be read is no argument of the protocol
	query.Set("verb", listRecords)
	if !query.Has("metadataPrefix") {
		query.Set("metadataPrefix", "oai_dc")
	}
	return withQuery(base, query)
}

// IsList reports whether u is such a request.
func IsList(u *weburl.URL) bool { return strings.Contains("&"+u.Query()+"&", "&verb="+listRecords+"&") }

// Since narrows a request to the day of a time and later. Days are what every repository must understand.
func Since(list *weburl.URL, at time.Time) *weburl.URL {
	query, _ := url.ParseQuery(list.Query())
	query.Set("from", at.UTC().Format(time.DateOnly))
	return withQuery(list, query)
}

// Continued returns the request for the rest of a list. The token stands for all other arguments of the protocol.
func Continued(list *weburl.URL, token string) *weburl.URL {
	query, _ := url.ParseQuery(list.Query())
	for _, argument := range []string{"from", "until", "set", "metadataPrefix"} {
		query.Del(argument)
	}
	query.Set("resumptionToken", token)
	return withQuery(list, query)
}

func withQuery(u *weburl.URL, query url.Values) *weburl.URL {
	changed := *u
	changed.Target = u.Path() + "?" + strings.ReplaceAll(query.Encode(), "+", "%20")
	return &changed
}

// A Part is what one answer says besides its addresses.
type Part struct {
	Token   string // for the next part; empty in the last
	Deleted int    // records, which name no address any more
}

type record struct {
	Header struct {
		Status     string `xml:"status,attr"`
		Identifier string `xml:"identifier"`
		Datestamp  string `xml:"datestamp"`
	} `xml:"header"`
	Identifiers []string `xml:"metadata>dc>identifier"`
}

// Read calls each for every web address among the identifiers of the records.
func Read(r io.Reader, each func(feeds.Entry)) (part Part, err error) {
	decoder := xml.NewDecoder(io.LimitReader(r, maxSize))
	decoder.CharsetReader, decoder.Entity = charset.NewReaderLabel, xml.HTMLEntity
	hasRoot := false
	for err == nil {
		var token xml.Token
		token, err = decoder.Token()
		if start, isStart := token.(xml.StartElement); isStart && hasRoot {
			err = part.readElement(decoder, start, each)
		} else if isStart {
			if hasRoot = start.Name.Local == "OAI-PMH"; !hasRoot {
				break
			}
		}
	}
	switch {
	case !hasRoot:
		return part, errors.New("it is no OAI-PMH answer: give the repository's base URL, which often ends in /oai or /oai/request")
	case err == io.EOF:
		return part, nil
	}
	return part, err
}

func (p *Part) readElement(decoder *xml.Decoder, start xml.StartElement, each func(feeds.Entry)) error {
	switch start.Name.Local {
	case "resumptionToken":
		err := decoder.DecodeElement(&p.Token, &start)
		p.Token = strings.TrimSpace(p.Token)
		return err
	case "error":
		var failure struct {
			Code string `xml:"code,attr"`
			Text string `xml:",chardata"`
		}
		if err := decoder.DecodeElement(&failure, &start); err != nil || failure.Code == "noRecordsMatch" {
			return err
		}
		return fmt.Errorf("the repository says %.40s (%.200s)", failure.Code, strings.TrimSpace(failure.Text))
	case "record":
		var r record
		if err := decoder.DecodeElement(&r, &start); err != nil {
			return err
		}
		p.add(r, each)
	}
	return nil
}

func (p *Part) add(r record, each func(feeds.Entry)) {
	if r.Header.Status == "deleted" {
		p.Deleted++
		return
	}
	stamp := strings.TrimSpace(r.Header.Datestamp)
	modified, err := time.Parse(time.RFC3339, stamp)
	if err != nil {
		modified, _ = time.Parse(time.DateOnly, stamp) // with none, it is captured once
	}
	for _, identifier := range append(r.Identifiers, r.Header.Identifier) {
		if u, err := weburl.Parse(strings.TrimSpace(identifier)); err == nil {
			each(feeds.Entry{URL: u, Modified: modified})
		}
	}
}
