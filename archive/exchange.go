package archive

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/copal-archive/copal/archive/internal/index"
	"github.com/copal-archive/copal/archive/internal/warc"
)

// maskedField names, in a WARC header, what has been masked in the record.
const maskedField = "Copal-Masked"

// An Exchange is a request and its response.
type Exchange struct {
	URL, PageID string
	Time        time.Time // now, if zero
	IP          string
	Protocols   []string // such as "h2" and "tls/1.3"
	CipherSuite string

	// Complete HTTP/1 messages, as sent. The response may be malformed, cut short, or HTTP/0.9 with no headers.
	Request, Response *io.SectionReader

	// Truncated says why the response is incomplete: "length", "time", "disconnect" or "unspecified".
	// A body that falls short of its own framing is marked "unspecified" even if this is empty.
	Truncated string
	Metadata  map[string]any // WARC-JSON-Metadata of the response

	NotModified *Entry   // from Latest: the response that a 304 confirms
	Masked      []string // what has been masked in the messages, such as "Cookie"
}

// WriteExchange writes a response record or, if the collection has the payload
// already, a revisit, and after it the request record. They can be read at
// once, and are on disk for certain after the next WritePage or Close.
func (c *Collection) WriteExchange(x Exchange) (Entry, error) {
	return c.whileOpen(x.URL, func() (Entry, error) { return c.writeExchange(x) })
}

func (c *Collection) writeExchange(x Exchange) (Entry, error) {
	if x.URL == "" || x.Request == nil || x.Response == nil {
		return Entry{}, errors.New("an exchange needs a URL, a request and a response")
	}
	if x.Time.IsZero() {
		x.Time = time.Now()
	}
	requestRecord, req, err := x.requestRecord()
	if err != nil {
		return Entry{}, err
	}
	responseRecord, resp, err := x.responseRecord(req.Method)
	if err != nil {
		return Entry{}, err
	}
	records := []*warc.Builder{responseRecord, requestRecord} // only in this order do pywb, cdxj-indexer and jwarc pair them
	if x.NotModified != nil {
		records = append(records, nil)
		records[0], records[2], resp, err = c.restateNotModified(x, resp)
	} else {
		err = c.deduplicate(x, req, responseRecord, resp)
	}
	if err != nil {
		return Entry{}, err
	}
	for _, record := range records {
		record.Add(maskedField, strings.Join(x.Masked, ", "))
	}
	records[0].AddMethod(req.Method)
	requestRecord.Add("WARC-Concurrent-To", records[0].ID())
	entry, err := c.writer.Write(index.NewRow(records[0].Header, req, resp), records...)
	if err == nil && records[0].Header.Get(warc.ElsewhereField) != "" {
		err = c.other.keepCopy(x, entry)
	}
	return entry, err
}

func (x *Exchange) requestRecord() (*warc.Builder, *warc.Request, error) {
	block, payload := warc.NewDigester(x.Request), sha256.New()
	req, err := warc.ReadRequest(block, payload)
	if err != nil {
		return nil, nil, err
	}
	digest, err := block.Finish()
	if err != nil {
		return nil, nil, err
	}
	r := warc.NewBuilder(warc.TypeRequest, x.URL, x.Time)
	r.Add("WARC-Page-ID", x.PageID)
	r.Add("WARC-Payload-Digest", warc.FormatDigest(payload))
	r.SetBlock(warc.RequestType, x.Request, digest)
	return r, req, nil
}

// newResponseRecord returns one with what is known of the exchange, but nothing of its message.
func (x *Exchange) newResponseRecord() (*warc.Builder, error) {
	r := warc.NewBuilder(warc.TypeResponse, x.URL, x.Time)
	r.Add("WARC-Page-ID", x.PageID)
	r.Add("WARC-IP-Address", x.IP)
	for _, protocol := range x.Protocols {
		r.Add("WARC-Protocol", protocol)
	}
	r.Add("WARC-Cipher-Suite", x.CipherSuite)
	if len(x.Metadata) > 0 {
		metadata, err := json.Marshal(x.Metadata)
		if err != nil {
			return nil, fmt.Errorf("encoding its metadata: %w", err)
		}
		r.Add("WARC-JSON-Metadata", string(metadata))
	}
	return r, nil
}

func (x *Exchange) responseRecord(method string) (*warc.Builder, *warc.Response, error) {
	block, payload := warc.NewDigester(x.Response), sha256.New()
	resp, err := warc.ReadResponse(block, method)
	if err != nil {
		return nil, nil, err
	}
	resp.ReadBody(payload)
	digest, err := block.Finish()
	if err != nil {
		return nil, nil, err
	}
	r, err := x.newResponseRecord()
	if err != nil {
		return nil, nil, err
	}
	if x.Truncated != "" || resp.BodyErr != nil {
		r.Add("WARC-Truncated", cmp.Or(x.Truncated, "unspecified"))
	}
	r.Add("WARC-Payload-Digest", warc.FormatDigest(payload))
	r.SetBlock(warc.ResponseType, x.Response, digest)
	r.Precompressed = len(resp.Header.Codings()) > 0 || warc.IsPrecompressed(resp.Header.MediaType())
	return r, resp, nil
}
