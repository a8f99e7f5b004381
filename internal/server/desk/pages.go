package desk

import (
	"cmp"
	"context"
	"database/sql"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/copal-archive/copal/archive"
)

// A Page is one capture of a URL, as lists show it.
type Page struct {
	ID         int64           `json:"id"`
	Collection string          `json:"collection"`
	URL        string          `json:"url"`
	Time       time.Time       `json:"time"`
	Title      string          `json:"title,omitempty"`
	Outcome    archive.Outcome `json:"outcome"`
	Reason     string          `json:"reason,omitempty"`
	Pictured   bool            `json:"pictured" doc:"It went to the browser, and so has a screenshot."`

	recordID string
}

const selectPages = "SELECT id, p.job, url, time, title, outcome, reason, pictured, page_id FROM "

func scanPage(rows *sql.Rows) (p Page, after string, err error) {
	var millis int64
	err = rows.Scan(&p.ID, &p.Collection, &p.URL, &millis, &p.Title, &p.Outcome, &p.Reason, &p.Pictured, &p.recordID)
	p.Time = time.UnixMilli(millis).UTC()
	return p, strconv.FormatInt(p.ID, 10), err
}

// A Search says which pages are wanted.
type Search struct {
	Paging
	Text       string `query:"q" doc:"Words of the page, or the start of its URL."`
	URL        string `query:"url" doc:"Every version of just this URL."`
	Collection string `query:"collection"`
	Lacking    bool   `query:"lacking" doc:"Only those that are partial, blocked or failed."`
	Pictured   bool   `query:"pictured" doc:"Only those that have a screenshot."`
}

var looksLikeURL = regexp.MustCompile(`(?i)^(https?://\S*|[^\s/]+\.[\pL\d-]+(:\d+)?(/\S*)?)$`)

// Pages lists them newest first or, for the start of a URL, by URL.
func (d *Desk) Pages(ctx context.Context, s Search) (*List[Page], error) {
	const longest = 2000
	if s.Text = strings.TrimSpace(s.Text); len(s.Text) > longest {
		return nil, invalid("Search for no more than %d letters.", longest)
	}
	from, where, order, args := "pages p", "id < ?", "id DESC", []any{s.below()}
	switch address := addressOf(cmp.Or(s.URL, s.Text)); {
	case s.URL != "":
		from, where, args = "pages p INDEXED BY pages_by_address", where+" AND address = ?", append(args, address)
	case looksLikeURL.MatchString(s.Text):
		from, order = "pages p INDEXED BY pages_by_address", "address, id"
		where = "address >= coalesce((SELECT address FROM pages WHERE id = ?1), ?2) AND address < ?2 || char(1114111) AND " +
			"(address, id) > (coalesce((SELECT address FROM pages WHERE id = ?1), ''), ?1)"
		args = append(args, address)
	case s.Text != "":
		from, where, order = "words CROSS JOIN pages p ON id = words.rowid", "words.rowid < ? AND words MATCH ?", "words.rowid DESC"
		args = append(args, matchOf(s))
	}
	if s.Collection != "" {
		where, args = where+" AND p.job = ?", append(args, s.Collection)
	}
	if s.Pictured {
		where += " AND pictured"
	}
	if s.Lacking {
		where += " AND outcome IN ('partial', 'blocked', 'failed')"
	}
	return list(ctx, d.db, s.Paging, scanPage, selectPages+from+" WHERE "+where+" ORDER BY "+order, args...)
}

var phrases = regexp.MustCompile(`"[^"]+"|[^\s"]+`)

// matchOf quotes every word, so that none is taken for a part of FTS5's language. Quoted phrases stay together.
func matchOf(s Search) string {
	quote := func(text string) string { return `"` + strings.NewReplacer(`"`, "", "\x00", " ").Replace(text) + `"` }
	match := `body:(""`
	for _, phrase := range phrases.FindAllString(s.Text, 50) {
		match += " " + quote(spaced(phrase))
	}
	if match += ")"; s.Collection != "" {
		match += " AND job:" + quote(s.Collection)
	}
	return match
}

func (d *Desk) page(ctx context.Context, id string) (*Page, error) {
	found, err := list(ctx, d.db, Paging{}, scanPage, selectPages+"pages p WHERE id = ?", id)
	if err != nil || len(found.Items) == 0 {
		return nil, cmp.Or(err, missing("page"))
	}
	return &found.Items[0], nil
}

// A Detail is a page with its whole record.
type Detail struct {
	Page
	Record *archive.Page `json:"record"`
}

// Page returns one.
func (d *Desk) Page(ctx context.Context, in Ref) (detail *Detail, err error) {
	err = d.withPage(ctx, in.ID, func(p *Page, collection *archive.Reader) error {
		record, err := collection.Page(p.recordID)
		if detail = (&Detail{*p, record}); record == nil {
			return cmp.Or(err, missing("page"))
		}
		return nil
	})
	return detail, err
}

func (d *Desk) withPage(ctx context.Context, id string, use func(*Page, *archive.Reader) error) error {
	p, err := d.page(ctx, id)
	if err != nil {
		return err
	}
	collection, err := archive.Read(d.dirOf(p.Collection))
	if err != nil {
		return err
	}
	defer collection.Close()
	return use(p, collection)
}

// A File is an answer that is not JSON. It has either Content or a Path.
type File struct {
	Type, Name string
	Content    []byte
	Path       string
}

// A PictureRef names a picture of something.
type PictureRef struct {
	Ref
	Kind string `path:"kind" json:"-"`
}

// Picture returns a page's thumbnail, view or fullPage.
func (d *Desk) Picture(ctx context.Context, in PictureRef) (*File, error) {
	picture := &File{Type: map[string]string{"thumbnail": "image/jpeg", "view": "image/png", "fullPage": "image/png"}[in.Kind]}
	return picture, d.withPage(ctx, in.ID, func(p *Page, collection *archive.Reader) error {
		if picture.Type != "" {
			picture.Content = rendition(collection, in.Kind, &archive.Page{ID: p.recordID, URL: p.URL}, maxPicture)
		}
		if picture.Content == nil {
			return missing("picture")
		}
		return nil
	})
}

// Glimpse returns the thumbnail of a page that is still being captured.
func (d *Desk) Glimpse(ctx context.Context, in Ref) (*File, error) {
	j, err := d.Job(ctx, in)
	if err != nil || j.Live == nil || j.Live.Glimpse == nil || j.Live.Glimpse.Thumbnail == nil {
		return nil, cmp.Or(err, missing("picture"))
	}
	return &File{Type: "image/jpeg", Content: j.Live.Glimpse.Thumbnail}, nil
}

// A Collection is what a reader may know of a job.
type Collection struct {
	ID      string    `json:"id"`
	Name    string    `json:"name"`
	Created time.Time `json:"created"`
	Pages   int       `json:"pages"`
}

const selectCollections = "SELECT id, body ->> 'name', body ->> 'created', coalesce(pages, 0), seq FROM jobs LEFT JOIN marks ON job = id "

func scanCollection(rows *sql.Rows) (c Collection, after string, err error) {
	var created []byte
	if err = rows.Scan(&c.ID, &c.Name, &created, &c.Pages, &after); err == nil {
		err = c.Created.UnmarshalText(created)
	}
	return c, after, err
}

// Collections lists them, newest first.
func (d *Desk) Collections(ctx context.Context, p Paging) (*List[Collection], error) {
	return list(ctx, d.db, p, scanCollection, selectCollections+"WHERE seq < ? ORDER BY seq DESC", p.below())
}

// Collection returns one.
func (d *Desk) Collection(ctx context.Context, in Ref) (*Collection, error) {
	found, err := list(ctx, d.db, Paging{}, scanCollection, selectCollections+"WHERE id = ?", in.ID)
	if err != nil || len(found.Items) == 0 {
		return nil, cmp.Or(err, missing("collection"))
	}
	return &found.Items[0], nil
}
