package archive

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/copal-archive/copal/archive/internal/scan"
	"github.com/copal-archive/copal/internal/net/http1"
)

// checkWARC checks the records of a WARC or ARC file. One that is growing may end in mid-record.
func (c *checker) checkWARC(ctx context.Context, file string, content *io.SectionReader, growing bool) error {
	c.Files++
	c.Bytes += content.Size()
	if content.Size() == 0 && !growing {
		c.fault(inFile(file), "the file is empty")
	}
	var requests warc__RequestTracker
	for record, err := range scan.Records(content, 0) {
		seen := &seenRecord{file: file}
		var problems []string
		if err == nil {
			seen = describe(file, record)
			problems = inspect(record, &requests)
			err = record.End()
			seen.length = record.Length
		}
		var damage *scan.Damage
		seen.whole = err == nil
		if seen.whole {
			c.Records++
		} else if !errors.As(err, &damage) {
			return err
		} else if growing {
			return nil
		} else {
			seen.offset, problems = damage.Offset, []string{damage.Problem}
		}
		if seen.whole && seen.recordType == typeRevisit {
			c.Revisits++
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

func describe(file string, record *scan.Record) *seenRecord {
	h := record.Header
	date, _ := record.Time() // inspect reports a bad one
	return &seenRecord{
		file: file, offset: record.Offset, recordType: record.Type(), url: record.URL(), time: timestamp(date),
		id:       h.Get("WARC-Record-ID"),
		digest:   normalDigest(h.Get("WARC-Payload-Digest")),
		refersTo: warc__ReferenceOf(h),
	}
}

// An inspection gathers what is wrong with one record.
type inspection struct {
	record   *scan.Record
	problems []string
}

func (in *inspection) problem(format string, args ...any) {
	in.problems = append(in.problems, fmt.Sprintf(format, args...))
}

// inspect reads a record. Its findings count only if the record then proves whole.
func inspect(record *scan.Record, requests *warc__RequestTracker) []string {
	in := &inspection{record: record}
	in.checkFields()
	blockDigest, payloadDigest := in.digest("WARC-Block-Digest").verifier(), in.digest("WARC-Payload-Digest")
	block := io.TeeReader(record, blockDigest)

	isHTTP := record.Header.MediaType() == "application/http"
	payload := payloadDigest.verifier()
	var err error
	switch recordType := record.Type(); {
	case recordType == typeResponse && isHTTP:
		payload, err = in.checkResponse(block, requests.RequestFor(record.Header).method, payloadDigest)
	case recordType == typeRequest && isHTTP:
		err = requests.Read(record.Header, block, payload)
	case recordType == typeResource && strings.HasPrefix(record.URL(), pagePrefix):
		if err := json.NewDecoder(io.TeeReader(block, payload)).Decode(&struct{}{}); err != nil {
			in.problem("the page record is no JSON object: %v", err)
		}
		_, _ = io.Copy(payload, block)
	case recordType == typeResource || recordType == typeResponse:
		_, _ = io.Copy(payload, block)
	default: // a revisit's payload is elsewhere, and other types have none
		payload = nil
	}
	_, _ = io.Copy(io.Discard, block) // End has the error

	switch {
	case !blockDigest.matches():
		in.problem("the block does not match its digest: %s", blockDigest.mismatch())
	case err != nil:
		in.problem("the block is no HTTP message: %v", err)
	case !payload.matches() && !in.mayBePartial():
		in.problem("the payload does not match its digest: %s", payload.mismatch())
	}
	return in.problems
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
	if r.URL() == "" && r.Type() != typeInfo && r.Type() != "metadata" {
		in.problem("the record has no WARC-Target-URI")
	}
}

func (in *inspection) digest(field string) *statedDigest {
	text := in.record.Header.Get(field)
	if text == "" {
		return nil
	}
	d, err := parseDigest(text)
	if err != nil {
		in.problem("%s cannot be verified: %v", field, err)
	}
	return d
}

// checkResponse returns the verifier of the payload, or nil if there is no more to say of it.
func (in *inspection) checkResponse(block io.Reader, method string, digest *statedDigest) (*verifier, error) {
	resp, err := readResponse(block, method)
	if err != nil {
		return nil, err
	}
	payload, asSent := digest.verifier(), digest.verifier()
	resp.rest = bufio.NewReader(io.TeeReader(resp.rest, asSent))
	resp.readBody(payload)

	// With no payload at all, it may be the answer to a HEAD, or a body stored without the chunks it declares.
	if resp.broken != nil && resp.payloadSize > 0 && in.record.Header.Get("WARC-Truncated") == "" && !in.mayBePartial() {
		if resp.framing == http1.Chunked {
			in.problem("the chunked body breaks off after %d bytes, and the record does not say WARC-Truncated", resp.payloadSize)
		} else {
			in.problem("the body has %d of the %d bytes that its Content-Length declares, and the record does not say WARC-Truncated",
				resp.payloadSize, resp.framing)
		}
	}
	if payload.matches() || !asSent.matches() {
		return payload, nil
	}
	if resp.framing == http1.Chunked && resp.broken == nil {
		in.problem("the payload digest is of the body with its chunk framing, which the standard leaves out; the content is intact")
	}
	return nil, nil
}
