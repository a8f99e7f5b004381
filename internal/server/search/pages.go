package search

import (
	"context"
	"database/sql"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/report"
	"github.com/copal-archive/copal/internal/server/access"
	"github.com/copal-archive/copal/internal/server/database"
	"github.com/copal-archive/copal/internal/server/endpoint"
)

const maxScreenshotBytes = 32 << 20

// A Page is one capture of a URL, as lists show it.
type Page struct {
	ID            int64           `json:"id"`
	Collection    string          `json:"collection" doc:"Its job's id."`
	URL           string          `json:"url"`
	Time          time.Time       `json:"time"`
	Title         string          `json:"title,omitempty"`
	Outcome       archive.Outcome `json:"outcome"`
	Reason        string          `json:"reason,omitempty"`
	HasScreenshot bool            `json:"pictured" doc:"It went to the browser, and so has a screenshot."`
	Replaced      bool            `json:"replaced,omitempty" doc:"It is incomplete, and a later capture is no worse."`
	Unchanged     bool            `json:"unchanged,omitempty" doc:"It has the words of the crawl's last capture, and no new picture or file."`
	Status        int             `json:"-"`

	RecordID string `json:"-"` // its id within the collection
}

const selectPages = "SELECT id, p.job, url, time, title, outcome, reason, pictured, replaced, page_id, unchanged, status FROM "

func scanPage(rows *sql.Rows) (p Page, after string, err error) {
	var millis int64
	err = rows.Scan(&p.ID, &p.Collection, &p.URL, &millis, &p.Title, &p.Outcome, &p.Reason, &p.HasScreenshot, &p.Replaced, &p.RecordID,
		&p.Unchanged, &p.Status)
	p.Time = time.UnixMilli(millis).UTC()
	return p, strconv.FormatInt(p.ID, 10), err
}

// openTo returns an SQL condition for the pages that the user of a request may see.
func openTo(ctx context.Context) string {
	if access.AppliesTo(ctx) {
		return access.IsOpenSQL
	}
	return "TRUE"
}

// Page returns the page that has this id.
func (x *Index) Page(ctx context.Context, id string) (Page, error) {
	return database.QueryOne(ctx, x.db, "page", scanPage, selectPages+"pages p WHERE id = ? AND "+openTo(ctx), id)
}

// A PageDetail is a page with its complete record.
type PageDetail struct {
	Page
	Record *archive.Page `json:"record"`
	Advice report.Advice `json:"advice,omitzero" doc:"What went wrong, and what to do about it."`

	HasFullPage bool `json:"full_page,omitempty" doc:"It has a screenshot of the whole page."`
}

// PageDetail reads a page's record from its collection.
func (x *Index) PageDetail(ctx context.Context, in endpoint.Ref) (*PageDetail, error) {
	page, collection, err := x.openPage(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	defer collection.Close()
	record, err := collection.Page(page.RecordID)
	if err != nil {
		return nil, err
	}
	if record == nil {
		return nil, endpoint.NotFound("page")
	}
	page.Outcome, page.Reason, page.Replaced = record.Outcome, record.Reason, record.Replaced
	if access.AppliesTo(ctx) {
		maps.DeleteFunc(record.Resources, func(url string, _ archive.Resource) bool { return x.withheld.Covers(url) })
		record.Problems = slices.DeleteFunc(record.Problems, func(p archive.Problem) bool { return x.withheld.Covers(p.URL) })
	}
	fullPage, err := collection.Rendition(record, "fullPage")
	return &PageDetail{page, record, report.AdviceOn(record), fullPage != nil}, err
}

var screenshotTypes = map[string]string{"thumbnail": "image/jpeg", "view": "image/png", "fullPage": "image/png"}

// Screenshot returns a page's thumbnail, view or fullPage.
func (x *Index) Screenshot(ctx context.Context, in endpoint.ImageRef) (*endpoint.File, error) {
	page, collection, err := x.openPage(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	defer collection.Close()
	mediaType, known := screenshotTypes[in.Kind]
	if !known {
		return nil, endpoint.NotFound("screenshot")
	}
	if access.AppliesTo(ctx) && x.mayShowWithheld(collection, page) {
		return nil, endpoint.NotFound("screenshot")
	}
	record := &archive.Page{ID: page.RecordID, URL: page.URL, Time: page.Time}
	content, err := report.ReadRendition(collection, record, in.Kind, maxScreenshotBytes)
	if err != nil {
		return nil, err
	}
	if content == nil {
		return nil, endpoint.NotFound("screenshot")
	}
	return &endpoint.File{Type: mediaType, Content: content}, nil
}

// mayShowWithheld reports whether a page has loaded something that is withheld, such as a photograph.
func (x *Index) mayShowWithheld(collection *archive.Reader, page Page) bool {
	if x.withheld.IsEmpty() {
		return false
	}
	record, _ := collection.Page(page.RecordID) // without it, nothing is known
	return record == nil || slices.ContainsFunc(slices.Collect(maps.Keys(record.Resources)), x.withheld.Covers)
}

// openPage returns a page and its collection, which the caller must close.
func (x *Index) openPage(ctx context.Context, id string) (Page, *archive.Reader, error) {
	page, err := x.Page(ctx, id)
	if err != nil {
		return Page{}, nil, err
	}
	collection, err := archive.Read(x.CollectionDir(page.Collection))
	return page, collection, err
}
