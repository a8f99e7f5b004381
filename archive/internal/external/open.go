package external

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"strconv"

	"github.com/copal-archive/copal/archive/internal/index"
	"github.com/copal-archive/copal/archive/internal/warc"
	"github.com/copal-archive/copal/internal/net/http1"
)

// revisitHeaders returns the HTTP headers in a revisit's block, or nil if it has none that stands for the resource.
func revisitHeaders(block io.Reader) *warc.Response {
	resp, err := warc.ReadResponse(block, http.MethodGet)
	if err != nil || len(resp.Raw) == 0 || resp.Status == http.StatusNotModified {
		return nil
	}
	return resp
}

// Open returns the block of a record. For a revisit, that includes the original's body.
func (x *Index) Open(e index.Entry) (*index.Block, error) {
	if e.Type == warc.TypeResource {
		return x.index.OpenRecord(e)
	} else if e.Type != warc.TypeRevisit {
		b, resp, err := x.openResponse(e)
		if err == nil {
			b.Content = io.MultiReader(bytes.NewReader(resp.Raw), resp.Rest)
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
	b.Header = header
	b.Content = warc.JoinRevisit(head, resp)
	return b, nil
}

// openResponse opens a response, or a resource as if it were one. Its body is to be read from resp.Rest.
func (x *Index) openResponse(e index.Entry) (b *index.Block, resp *warc.Response, err error) {
	holder, err := x.all.IndexOf(e)
	if err != nil {
		return nil, nil, err
	}
	if b, err = holder.OpenRecord(e); err != nil {
		return nil, nil, err
	}
	size, _ := strconv.ParseInt(b.Header.Get("Content-Length"), 10, 64) // or there would be no record
	content := b.Content
	if e.Type == warc.TypeResource {
		h := http1.Header{}.With("Content-Type", b.Header.Get("Content-Type")).With("Content-Length", b.Header.Get("Content-Length"))
		content = io.MultiReader(bytes.NewReader(http1.NewResponse(http.StatusOK, h).Raw), content)
	}
	if resp, err = warc.ReadResponse(content, cmp.Or(e.Method, http.MethodGet)); err != nil {
		return nil, nil, errors.Join(err, b.Close())
	}
	if p := x.files[e.File]; p != nil && e.Type == warc.TypeResponse {
		p.fixHeaders(resp, size)
	}
	return b, resp, nil
}

// followRevisit returns a revisit's WARC header, its HTTP headers if it has any, and the record with its payload.
func (x *Index) followRevisit(e index.Entry) (header http1.Header, head *warc.Response, original index.Entry, err error) {
	b, err := x.index.OpenRecord(e)
	if err != nil {
		return nil, nil, index.Entry{}, err
	}
	head = revisitHeaders(b)
	if err := b.Close(); err != nil {
		return nil, nil, index.Entry{}, err
	}
	original, err = x.originalOf(e, b.Header)
	return b.Header, head, original, err
}

// resolveRevisits gives each revisit's row what only its original can tell.
func (l *loader) resolveRevisits(ctx context.Context) error {
	if err := l.exec("CREATE INDEX revisits ON archive_records (file, offset) WHERE type = 'revisit'"); err != nil {
		return err
	}
	for revisit, err := range l.index.Rows(ctx, "WHERE type = 'revisit'") {
		if err != nil {
			return err
		}
		_, head, original, err := l.followRevisit(revisit.Entry)
		if errors.Is(err, warc.ErrNoOriginal) || warc.IsDamage(err) { // Open will say so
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
