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
)

// An Exchange is a request and its response.
type Exchange struct {
	URL, PageID string
	Time        time.Time // now, if zero
	IP          string
	Protocols   []string // such as "h2" and "tls/1.3"
	CipherSuite string

	// Whole HTTP/1 messages, as sent. The response may be sloppy, cut short, or HTTP/0.9 with no head.
	Request, Response *io.SectionReader

	// Truncated says why the response is not whole: "length", "time", "disconnect" or "unspecified".
	// A body that falls short of its own framing is marked "unspecified" even if this is empty.
	Truncated string
	Metadata  map[string]any // WARC-JSON-Metadata of the response

	NotModified *Entry   // from Latest: the answer that a response of 304 confirms
	Masked      []string // what has been masked in the messages, such as "Cookie"
}

// WriteExchange writes a request record and, next to it, a response record or,
// if the collection has the payload already, a revisit. They can be read at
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
	responseRecord, resp, err := x.responseRecord(req.method)
	if err != nil {
		return Entry{}, err
	}
	if err := c.spare(responseRecord, resp, x.NotModified); err != nil {
		return Entry{}, err
	}
	requestRecord.add(maskedField, strings.Join(x.Masked, ", "))
	responseRecord.add(maskedField, strings.Join(x.Masked, ", "))
	requestRecord.add("WARC-Concurrent-To", responseRecord.id())
	return c.write(newRow(responseRecord.header, req, resp), requestRecord, responseRecord)
}

// spare makes responseRecord a revisit, if the collection has its payload.
func (c *Collection) spare(responseRecord *record, resp *response, confirmed *Entry) error {
	if confirmed == nil {
		if !resp.repeatable() || responseRecord.header.Get("WARC-Truncated") != "" {
			return nil
		}
		original, err := c.find(precedent{Digest: responseRecord.header.Get("WARC-Payload-Digest"), Coding: resp.coding()})
		if errors.Is(err, ErrStore) { // a second copy is safe, and the capture goes on
			return nil
		}
		if original == nil {
			return err
		}
		return responseRecord.becomeRevisit(original.Reference(), resp.headSize)
	}
	earlier, err := c.find(precedent{URL: confirmed.URL, Digest: confirmed.Digest})
	if earlier == nil {
		return cmp.Or(err, errNoOriginal)
	}
	err = responseRecord.becomeRevisit(earlier.Reference(), resp.headSize)
	responseRecord.header = responseRecord.header.With("WARC-Profile", notModifiedProfile).With("WARC-Payload-Digest", earlier.Digest)
	responseRecord.add(payloadTypeField, earlier.MIME)
	responseRecord.add(codingField, cmp.Or(earlier.coding, noCoding))
	return err
}

func (x *Exchange) requestRecord() (*record, *request, error) {
	block, payload := newDigester(x.Request), sha256.New()
	req, err := readRequest(block, payload)
	if err != nil {
		return nil, nil, err
	}
	digest, err := block.finish()
	if err != nil {
		return nil, nil, err
	}
	r := newRecord(typeRequest, x.URL, x.Time)
	r.add("WARC-Page-ID", x.PageID)
	r.add("WARC-Payload-Digest", formatDigest(payload))
	r.setBlock(requestType, x.Request, digest)
	return r, req, nil
}

func (x *Exchange) responseRecord(method string) (*record, *response, error) {
	block, payload := newDigester(x.Response), sha256.New()
	resp, err := readResponse(block, method)
	if err != nil {
		return nil, nil, err
	}
	resp.readBody(payload)
	digest, err := block.finish()
	if err != nil {
		return nil, nil, err
	}
	r := newRecord(typeResponse, x.URL, x.Time)
	r.add("WARC-Page-ID", x.PageID)
	r.add("WARC-IP-Address", x.IP)
	for _, protocol := range x.Protocols {
		r.add("WARC-Protocol", protocol)
	}
	r.add("WARC-Cipher-Suite", x.CipherSuite)
	if len(x.Metadata) > 0 {
		metadata, err := json.Marshal(x.Metadata)
		if err != nil {
			return nil, nil, fmt.Errorf("encoding its metadata: %w", err)
		}
		r.add("WARC-JSON-Metadata", string(metadata))
	}
	if x.Truncated != "" || resp.broken != nil {
		r.add("WARC-Truncated", cmp.Or(x.Truncated, "unspecified"))
	}
	r.add("WARC-Payload-Digest", formatDigest(payload))
	r.setBlock(responseType, x.Response, digest)
	r.dense = len(resp.Header.Codings()) > 0 || isDense(resp.Header.MediaType())
	return r, resp, nil
}

const maskedField = "Copal-Masked"
