package check

import (
	"bufio"
	"bytes"
	"io"
	"strconv"
	"strings"
	"sync"

	"github.com/nlnwa/gowarc/v3"

	"github.com/copal-archive/copal/archive/internal/warc"
	"github.com/copal-archive/copal/internal/net/http1"
)

// maxValidatedBlock is the largest block that gowarc is given, since it keeps a copy. Of a larger record it sees only the header.
const maxValidatedBlock = 8 << 20

// The validators are made once, before any goroutine starts, because gowarc's constructors write a global of package uuid.
var (
	blockValidator   = newValidator(gowarc.WithSkipParseBlock())
	payloadValidator = newValidator() // also verifies the payload digest of an HTTP response
)

type validator struct {
	mu     sync.Mutex
	parser gowarc.Unmarshaler
}

func newValidator(opts ...gowarc.WarcRecordOption) *validator {
	return &validator{parser: gowarc.NewUnmarshaler(append(opts,
		gowarc.WithSpecViolationPolicy(gowarc.ErrWarn),
		gowarc.WithSyntaxErrorPolicy(gowarc.ErrIgnore),       // Copal's own reader has judged the syntax
		gowarc.WithUnknownRecordTypePolicy(gowarc.ErrIgnore), // the standard allows new types
		gowarc.WithBufferMaxMemBytes(maxValidatedBlock+1),
	)...)}
}

func (v *validator) validate(record io.Reader) (problems []string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	parsed, _, findings, err := v.parser.Unmarshal(bufio.NewReader(record))
	if err != nil {
		findings = append(findings, err)
	} else {
		_ = parsed.Close() // it holds only memory
	}
	for _, finding := range findings {
		problems = append(problems, "gowarc's validator says: "+strings.TrimPrefix(finding.Error(), "gowarc: "))
	}
	return problems
}

// secondOpinion returns what gowarc finds wrong with a record in which Copal has found nothing.
// The block is empty if it is over maxValidatedBlock.
//
// gowarc digests all that follows the HTTP headers, chunk framing included, where the standard digests the body alone.
// So it verifies the payload digest only if plainBody says that the two are the same bytes.
func secondOpinion(record *warc.Record, block []byte, plainBody bool) []string {
	if record.Version != "WARC/1.0" && record.Version != "WARC/1.1" { // it knows no others, nor ARC
		return nil
	}
	hasBlock := int64(len(block)) == record.Size
	v := blockValidator
	if hasBlock && plainBody {
		v = payloadValidator
	}
	header := http1.Format(record.Version, headerForGowarc(record.Header, len(block), hasBlock))
	return v.validate(io.MultiReader(bytes.NewReader(header), bytes.NewReader(block), strings.NewReader("\r\n\r\n")))
}

// headerForGowarc respells or leaves out what the standard allows and gowarc rejects.
func headerForGowarc(h http1.Header, blockSize int, hasBlock bool) (adapted http1.Header) {
	for _, field := range h {
		switch strings.ToLower(field.Name) {
		case "warc-target-uri", "warc-refers-to-target-uri": // it applies a browser's rules, and rejects WARC 1.0's brackets
			continue
		case "warc-block-digest", "warc-payload-digest":
			if !hasBlock {
				continue
			}
			field.Value = warc.NormalDigest(field.Value) // it knows fewer encodings
		case "content-length": // it rejects leading zeros
			field.Value = strconv.Itoa(blockSize)
		case "warc-ip-address": // it rejects an IPv6 zone
			field.Value, _, _ = strings.Cut(field.Value, "%")
		}
		if field.Value == "" { // it is as good as absent
			continue
		}
		field.Value = strings.ReplaceAll(field.Value, "=?", "=%3F") // it would decode this as a MIME word
		adapted = append(adapted, field)
	}
	if adapted.Get("Content-Type") == "" { // the standard only recommends it
		adapted = adapted.With("Content-Type", "application/octet-stream")
	}
	return adapted
}
