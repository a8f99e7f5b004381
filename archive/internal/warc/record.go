package warc

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/copal-archive/copal/internal/net/http1"
)

// A Record is a record's header, and a reader of its block.
type Record struct {
	Header  http1.Header // for ARC, the WARC fields that say the same
	Version string       // such as "WARC/1.1"; empty for ARC
	ARC     bool
	Size    int64 // of the block
	Offset  int64 // in the file: of the record or, if gzipped, of its member
	Length  int64 // in the file; set by End, but 0 if the record shares its gzip member
	CutAt   int64 // in the file: where the block breaks off, if that is what is wrong with it

	scanner      *scanner
	startsMember bool
	left         int64
	end          error // what Read returns from now on
}

// Type returns the record's WARC-Type.
func (r *Record) Type() string { return strings.ToLower(r.Header.Get("WARC-Type")) }

// URL returns the record's target, without the brackets that some tools add.
func (r *Record) URL() string { return strings.Trim(r.Header.Get("WARC-Target-URI"), "<>") }

// Time returns the record's WARC-Date.
func (r *Record) Time() (time.Time, error) {
	return time.Parse(time.RFC3339, r.Header.Get("WARC-Date"))
}

// Read reads the block. It returns io.EOF only if the record is complete.
func (r *Record) Read(p []byte) (int, error) {
	if r.end == nil && r.left == 0 {
		r.end = r.finish()
	}
	if r.end != nil {
		return 0, r.end
	}
	n, err := r.scanner.text().Read(p[:min(int64(len(p)), r.left)])
	r.left -= int64(n)
	if err == io.EOF && r.left > 0 {
		r.end = r.scanner.damage(fmt.Errorf("the record is cut short: its block lacks %d of %d bytes", r.left, r.Size))
	} else if err != nil && err != io.EOF {
		r.end = r.scanner.damage(err)
	}
	if r.left > 0 && (err == io.EOF || errors.Is(err, io.ErrUnexpectedEOF)) && r.startsMember {
		r.CutAt = r.scanner.position()
	}
	return n, r.end
}

// End skips the rest of the record, and says what is wrong with it, if anything.
func (r *Record) End() error {
	_, err := io.Copy(io.Discard, r)
	return err
}

// finish reads what follows the block, which makes gzip verify its checksum.
func (r *Record) finish() error {
	s := r.scanner
	lineEnds := 0
	ahead, err := s.text().Peek(1)
	for ; err == nil && (ahead[0] == '\r' || ahead[0] == '\n'); lineEnds++ {
		_, _ = s.text().Discard(1) // peeked, so it cannot fail
		ahead, err = s.text().Peek(1)
	}
	switch {
	case err == io.EOF:
		s.inMember = false
	case err != nil:
		return s.damage(err)
	case lineEnds < len("\r\n\r\n") && !s.atRecord(s.text()):
		return s.damage(fmt.Errorf("the block does not end after the %d bytes that its header declares", r.Size))
	}
	if r.startsMember && !s.inMember {
		r.Length = s.position() - r.Offset
	}
	return io.EOF
}

// Damage is a place in a file that holds no complete record.
type Damage struct {
	Offset  int64
	Problem string
}

func (d *Damage) Error() string { return fmt.Sprintf("at byte %d: %s", d.Offset, d.Problem) }

// IsDamage reports whether err is about the file's content, and not a failure to read it.
func IsDamage(err error) bool {
	var damage *Damage
	return errors.As(err, &damage)
}

// damage explains err.
func (s *scanner) damage(err error) error {
	if s.failure != nil {
		return s.failure
	}
	problem := err.Error()
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		problem = "the record is cut short"
	} else if strings.HasPrefix(problem, "gzip:") || strings.HasPrefix(problem, "flate:") {
		problem = "the compressed data is damaged (" + problem + ")"
	}
	return &Damage{s.start, problem}
}
