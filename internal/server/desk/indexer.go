package desk

import (
	"context"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/copal-archive/copal/archive"
)

const (
	maxText    = 256 << 10 // of one page, to be searched
	maxPicture = 32 << 20
)

// follow keeps a job's pages in the catalogue. Once stop has returned, all of them are.
func (d *Desk) follow(id string) (stop func()) {
	ending, ended := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(ended)
		for last := false; !last; {
			select {
			case <-time.After(time.Second):
			case <-ending:
				last = true
			}
			if err := d.catalogue(d.alive, id); err != nil && d.alive.Err() == nil {
				d.Log.Warn("could not catalogue a collection's new pages", "job", id, "error", err)
			}
		}
	}()
	return func() { close(ending); <-ended }
}

func (d *Desk) catalogue(ctx context.Context, id string) error {
	if !archive.IsCollection(d.dirOf(id)) {
		return nil
	}
	collection, err := archive.Read(d.dirOf(id))
	if err != nil {
		return err
	}
	defer collection.Close()
	for more := true; more && err == nil; {
		more, err = d.catalogueSome(ctx, id, collection)
	}
	return err
}

func (d *Desk) catalogueSome(ctx context.Context, id string, collection *archive.Reader) (more bool, err error) {
	d.indexing.Lock()
	defer d.indexing.Unlock()
	var mark int64
	if err := d.db.QueryRowContext(ctx, "SELECT coalesce(max(mark), 0) FROM marks WHERE job = ?", id).Scan(&mark); err != nil {
		return false, err
	}
	pages, next, err := collection.PagesAfter(ctx, mark)
	if err != nil || next == mark {
		return false, err
	}
	const batch = 200 // since their texts are in memory, and others wait to write
	for some := range slices.Chunk(pages, batch) {
		if err := d.addPages(ctx, id, some, func(p *archive.Page) []byte { return rendition(collection, "text", p, maxText) }); err != nil {
			return false, err
		}
	}
	_, err = d.db.ExecContext(ctx, "INSERT INTO marks VALUES (?1, ?2, 0) ON CONFLICT DO UPDATE SET mark = ?2", id, next)
	d.noteChange(id)
	return true, err
}

func (d *Desk) addPages(ctx context.Context, job string, pages []*archive.Page, textOf func(*archive.Page) []byte) error {
	texts := make([]string, len(pages))
	for i, p := range pages {
		texts[i] = spaced(p.Title + "\n" + p.URL + "\n" + string(textOf(p)))
	}
	tx, err := d.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	var before, added int64
	if err := tx.QueryRowContext(ctx, "SELECT coalesce(max(id), 0) FROM pages").Scan(&before); err != nil {
		return err
	}
	for i, p := range pages {
		var id int64
		err := tx.QueryRowContext(ctx, `
			INSERT INTO pages VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)
			ON CONFLICT DO UPDATE SET time = ?5, title = ?6, outcome = ?7, reason = ?8, pictured = ?9 RETURNING id`,
			job, p.ID, p.URL, addressOf(p.URL), p.Time.UnixMilli(), p.Title, p.Outcome, p.Reason, p.Route == "browser").Scan(&id)
		if err == nil {
			_, err = tx.ExecContext(ctx, "REPLACE INTO words (rowid, job, body) VALUES (?, ?, ?)", id, job, texts[i])
		}
		if added = max(added, id-before); err != nil {
			return err
		}
	}
	if _, err = tx.ExecContext(ctx, "INSERT INTO marks VALUES (?1, 0, ?2) ON CONFLICT DO UPDATE SET pages = pages + ?2", job, added); err != nil {
		return err
	}
	return tx.Commit()
}

var unspaced = regexp.MustCompile(`[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]`)

// spaced makes a word of each letter in a script that has no spaces. A search for several is then for a phrase.
func spaced(text string) string { return unspaced.ReplaceAllString(text, " $0 ") }

var schemeAndWWW = regexp.MustCompile(`(?i)^(https?://)?(www\.)?`)

// addressOf takes a whole URL, or the start of one as a person types it.
func addressOf(url string) string {
	host, rest, _ := strings.Cut(schemeAndWWW.ReplaceAllString(url, ""), "/")
	return strings.TrimSuffix(strings.ToLower(host)+"/"+rest, "/")
}

// rendition returns the start of a page's record urn:NAME:URL, or nil.
func rendition(collection *archive.Reader, name string, p *archive.Page, limit int64) []byte {
	entries, _ := collection.Lookup("urn:" + name + ":" + p.URL) // a page is listed without it
	for _, e := range slices.Backward(entries) {
		if e.PageID != p.ID {
			continue
		}
		if block, err := collection.Open(e); err == nil {
			content, _ := io.ReadAll(io.LimitReader(block, limit))
			_ = block.Close()
			return content
		}
	}
	return nil
}
