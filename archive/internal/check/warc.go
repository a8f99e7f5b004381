package check

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/copal-archive/copal/archive/internal/warc"
	"github.com/copal-archive/copal/internal/net/http1"
)

// checkWARC checks the records of a WARC or ARC file. One that is growing may end in mid-record.
func (c *checker) checkWARC(ctx context.Context, file string, content *io.SectionReader, growing bool) error {
	c.Files++
	c.Bytes += content.Size()
	if content.Size() == 0 && !growing {
		c.fault(inFile(file), "the file is empty")
	}
	var requests warc.RequestTracker
	for record, err := range warc.Records(content, 0) {
		seen := &seenRecord{file: file}
		var problems []string
		if err == nil {
			seen = describe(file, record)
			problems = c.inspect(record, &requests)
			err = record.End()
			seen.length = record.Length
		}
		var damage *warc.Damage
		seen.complete = err == nil
		if seen.complete {
			c.Records++
		} else if !errors.As(err, &damage) {
			return err
		} else if growing {
			return nil
		} else {
			seen.offset, problems = damage.Offset, []string{damage.Problem}
		}
		if seen.complete && seen.recordType == warc.TypeRevisit {
			c.Revisits++
			if record.Header.Get(warc.ElsewhereField) != "" {
				c.Elsewhere++
				seen.refersTo = warc.Reference{}
			}
		}
		for _, problem := range problems {
			c.fault(Fault{File: file, Offset: seen.offset, URL: seen.url}, "%s", problem)
		}
		if err := c.seen.add(ctx, seen); err != nil {
			return err
		}
	}
	return nil
}

func describe(file string, record *warc.Record) *seenRecord {
	h := record.Header
	date, _ := record.Time() // inspect reports a bad one
	return &seenRecord{
		file: file, offset: record.Offset, recordType: record.Type(), url: record.URL(), time: warc.Timestamp(date),
		id:       h.Get("WARC-Record-ID"),
		digest:   warc.NormalDigest(h.Get("WARC-Payload-Digest")),
		refersTo: warc.ReferenceOf(h),
	}
}

// An inspection gathers what is wrong with one record.
type inspection struct {
	record    *warc.Record
	problems  []string
	plainBody bool // the payload is all that follows well-formed HTTP headers
}

func (in *inspection) problem(format string, args ...any) {
	in.problems = append(in.problems, fmt.Sprintf(format, args...))
}

// inspect reads a record. Its findings count only if the record then proves complete.
func (c *checker) inspect(record *warc.Record, requests *warc.RequestTracker) []string {
	in := &inspection{record: record}
	in.checkFields()
	blockDigest, payloadDigest := in.digest("WARC-Block-Digest").Verifier(), in.digest("WARC-Payload-Digest")
	block := io.TeeReader(record, blockDigest)
	c.block.Reset()
	if record.Size <= maxValidatedBlock {
		block = io.TeeReader(block, &c.block)
	}

	isHTTP := record.Header.MediaType() == "application/http"
	payload := payloadDigest.Verifier()
	var err error
	switch recordType := record.Type(); {
	case recordType == warc.TypeResponse && isHTTP:
		payload, err = in.checkResponse(block, requests.RequestFor(record.Header).Method, payloadDigest)
	case recordType == warc.TypeRequest && isHTTP:
		err = requests.Read(record.Header, block, payload)
	case recordType == warc.TypeResource && strings.HasPrefix(record.URL(), warc.PagePrefix):
		if err := json.NewDecoder(io.TeeReader(block, payload)).Decode(&struct{}{}); err != nil {
			in.problem("the page record is no JSON object: %v", err)
		}
		_, _ = io.Copy(payload, block)
	case recordType == warc.TypeResource || recordType == warc.TypeResponse:
		_, _ = io.Copy(payload, block)
	default: // a revisit's payload is elsewhere, and other types have none
		payload = nil
	}
	_, _ = io.Copy(io.Discard, block) // End has the error

	switch {
	case !blockDigest.Matches():
		in.problem("the block does not match its digest: %s", blockDigest.Mismatch())
	case err != nil:
		in.problem("the block is no HTTP message: %v", err)
	case !payload.Matches() && !in.mayBePartial():
		in.problem("the payload does not match its digest: %s", payload.Mismatch())
	}
	if len(in.problems) > 0 {
		return in.problems
	}
	return secondOpinion(record, c.block.Bytes(), in.plainBody)
}

// mayBePartial reports whether the payload digest is of more than this record holds.
func (in *inspection) mayBePartial() bool { return in.record.Header.Get("WARC-Segment-Number") != "" }

func (in *inspection) checkFields() {
	r := in.record
	if r.Type() == "" {
		in.problem("the record has no WARC-Type")
	}
	if r.Header.Get("WARC-Record-ID") == "" && !r.ARC {
		in.problem("the record has no WARC-Record-ID")
	}
	if _, err := r.Time(); err != nil {
		in.problem("the record's WARC-Date is %.40q, which is no time", r.Header.Get("WARC-Date"))
	}
	if r.URL() == "" && r.Type() != warc.TypeInfo && r.Type() != "metadata" {
		in.problem("the record has no WARC-Target-URI")
	}
}

func (in *inspection) digest(field string) *warc.StatedDigest {
	text := in.record.Header.Get(field)
	if text == "" {
		return nil
	}
	d, err := warc.ParseDigest(text)
	if err != nil {
		in.problem("%s cannot be verified: %v", field, err)
	}
	return d
}

// checkResponse returns the verifier of the payload, or nil if there is no more to say of it.
func (in *inspection) checkResponse(block io.Reader, method string, digest *warc.StatedDigest) (*warc.Verifier, error) {
	resp, err := warc.ReadResponse(block, method)
	if err != nil {
		return nil, err
	}
	payload, asSent := digest.Verifier(), digest.Verifier()
	resp.Rest = bufio.NewReader(io.TeeReader(resp.Rest, asSent))
	resp.ReadBody(payload)
	in.plainBody = resp.BodyFraming != http1.Chunked && resp.BodyErr == nil && !resp.ViewerIncompatible

	// With no payload at all, it may be the response to a HEAD, or a body stored without the chunks it declares.
	if resp.BodyErr != nil && resp.PayloadSize > 0 && in.record.Header.Get("WARC-Truncated") == "" && !in.mayBePartial() {
		if resp.BodyFraming == http1.Chunked {
			in.problem("the chunked body breaks off after %d bytes, and the record does not say WARC-Truncated", resp.PayloadSize)
		} else {
			in.problem("the body has %d of the %d bytes that its Content-Length declares, and the record does not say WARC-Truncated",
				resp.PayloadSize, resp.BodyFraming)
		}
	}
	if payload.Matches() || !asSent.Matches() {
		return payload, nil
	}
	if resp.BodyFraming == http1.Chunked && resp.BodyErr == nil {
		in.problem("the payload digest is of the body with its chunk framing, which the standard leaves out; the content is intact")
	}
	return nil, nil
}
