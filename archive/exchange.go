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
	responseRecord, resp, err := x.responseRecord(req.Method)
	if err != nil {
		return Entry{}, err
	}
	if err := c.deduplicate(responseRecord, resp, x.NotModified); err != nil {
		return Entry{}, err
	}
	requestRecord.Add(maskedField, strings.Join(x.Masked, ", "))
	responseRecord.Add(maskedField, strings.Join(x.Masked, ", "))
	requestRecord.Add("WARC-Concurrent-To", responseRecord.ID())
	return c.write(index.NewRow(responseRecord.Header, req, resp), requestRecord, responseRecord)
}

// deduplicate makes responseRecord a revisit, if the collection has its payload.
func (c *Collection) deduplicate(responseRecord *warc.Builder, resp *warc.Response, confirmed *Entry) error {
	if confirmed == nil {
		if !resp.CanDeduplicate() || responseRecord.Header.Get("WARC-Truncated") != "" {
			return nil
		}
		original, err := c.find(index.DedupKey{Digest: responseRecord.Header.Get("WARC-Payload-Digest"), Coding: resp.Coding()})
		if errors.Is(err, ErrStore) { // a second copy is safe, and the capture goes on
			return nil
		}
		if original == nil {
			return err
		}
		return responseRecord.MakeRevisit(original.Reference(), resp.HeaderSize)
	}
	earlier, err := c.find(index.DedupKey{URL: confirmed.URL, Digest: confirmed.Digest})
	if earlier == nil {
		return cmp.Or(err, warc.ErrNoOriginal)
	}
	err = responseRecord.MakeRevisit(earlier.Reference(), resp.HeaderSize)
	responseRecord.Header = responseRecord.Header.With("WARC-Profile", warc.NotModifiedProfile).With("WARC-Payload-Digest", earlier.Digest)
	responseRecord.Add(warc.PayloadTypeField, earlier.MIME)
	responseRecord.Add(warc.CodingField, cmp.Or(earlier.Coding, warc.NoCoding))
	return err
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
			return nil, nil, fmt.Errorf("encoding its metadata: %w", err)
		}
		r.Add("WARC-JSON-Metadata", string(metadata))
	}
	if x.Truncated != "" || resp.BodyErr != nil {
		r.Add("WARC-Truncated", cmp.Or(x.Truncated, "unspecified"))
	}
	r.Add("WARC-Payload-Digest", warc.FormatDigest(payload))
	r.SetBlock(warc.ResponseType, x.Response, digest)
	r.Precompressed = len(resp.Header.Codings()) > 0 || warc.IsPrecompressed(resp.Header.MediaType())
	return r, resp, nil
}

const maskedField = "Copal-Masked"
