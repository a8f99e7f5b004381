package archive

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"strconv"

	"github.com/copal-archive/copal/archive/internal/scan"
	"github.com/copal-archive/copal/internal/net/http1"
)

// revisitHead returns the HTTP head in a revisit's block, or nil if it has none that stands for the resource.
func revisitHead(block io.Reader) *response {
	resp, err := readResponse(block, http.MethodGet)
	if err != nil || len(resp.Raw) == 0 || resp.Status == http.StatusNotModified {
		return nil
	}
	return resp
}

// openLoose is Open for a record outside collections.
func (x *external__Index) openLoose(e Entry) (*block, error) {
	if e.Type == typeResource {
		return x.openRecord(e)
	} else if e.Type != typeRevisit {
		b, resp, err := x.openResponse(e)
		if err == nil {
			b.content = io.MultiReader(bytes.NewReader(resp.Raw), resp.rest)
		}
		return b, err
	}
	header, head, original, err := x.followRevisit(e)
	if err != nil {
		return nil, err
	}
	b, resp, err := x.openResponse(original)
	if err != nil {
		return nil, err
	}
	b.header = header
	b.content = warc__JoinRevisit(head, resp)
	return b, nil
}

// openResponse opens a response, or a resource as if it were one. Its body is to be read from resp.rest.
func (x *external__Index) openResponse(e Entry) (b *block, resp *response, err error) {
	holder, err := x.all.indexOf(e)
	if err != nil {
		return nil, nil, err
	}
	if b, err = holder.openRecord(e); err != nil {
		return nil, nil, err
	}
	size, _ := strconv.ParseInt(b.header.Get("Content-Length"), 10, 64) // or there would be no record
	content := b.content
	if e.Type == typeResource {
		h := http1.Header{}.With("Content-Type", b.header.Get("Content-Type")).With("Content-Length", b.header.Get("Content-Length"))
		content = io.MultiReader(bytes.NewReader(http1.NewResponse(http.StatusOK, h).Raw), content)
	}
	if resp, err = readResponse(content, cmp.Or(e.Method, http.MethodGet)); err != nil {
		return nil, nil, errors.Join(err, b.Close())
	}
	if p := x.parts[e.File]; p != nil && e.Type == typeResponse {
		p.mend(resp, size)
	}
	return b, resp, nil
}

// followRevisit returns a revisit's WARC header, its HTTP head if it has one, and the record with its payload.
func (x *external__Index) followRevisit(e Entry) (header http1.Header, head *response, original Entry, err error) {
	b, err := x.openRecord(e)
	if err != nil {
		return nil, nil, Entry{}, err
	}
	head = revisitHead(b)
	if err := b.Close(); err != nil {
		return nil, nil, Entry{}, err
	}
	original, err = x.originalOf(e, b.header)
	return b.header, head, original, err
}

// settleRevisits gives each revisit's row what only its original can tell.
func (l *loader) settleRevisits(ctx context.Context) error {
	if err := l.exec("CREATE INDEX revisits ON archive_records (file, offset) WHERE type = 'revisit'"); err != nil {
		return err
	}
	for revisit, err := range l.rows(ctx, "WHERE type = 'revisit'") {
		if err != nil {
			return err
		}
		_, head, original, err := l.followRevisit(revisit.Entry)
		if errors.Is(err, errNoOriginal) || scan.IsDamage(err) { // Open will say so
			continue
		} else if err != nil {
			return err
		}
		if head == nil {
			revisit.Status, revisit.MIME = cmp.Or(original.Status, http.StatusOK), original.MIME
		}
		err = l.exec("UPDATE archive_records SET status = ?, mime = ?, digest = ?, truncated = ? "+
			"WHERE type = 'revisit' AND file = ? AND offset = ?",
			revisit.Status, cmp.Or(revisit.MIME, original.MIME), original.Digest, original.Truncated, revisit.File, revisit.Offset)
		if err != nil {
			return err
		}
	}
	return nil
}
