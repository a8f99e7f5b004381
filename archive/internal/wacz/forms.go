package wacz

import (
	"context"
	"database/sql"
	"net/http"

	"github.com/copal-archive/copal/archive/internal/index"
	"github.com/copal-archive/copal/internal/net/formurl"
)

// A crawl sends a form once for each result, but a reader may ask for that result from any page, each with a
// view state of its own. So the index gets a line for each of those requests, and one for the result page's URL.

// A FormRequest is a POST that leads to a page.
type FormRequest struct {
	URL   string `json:"url"`             // of the page
	Body  string `json:"body"`            // as much as an index holds
	Label string `json:"label,omitempty"` // of the control that sends it
}

const formSchema = `
	CREATE TABLE form_requests (url TEXT, body TEXT, PRIMARY KEY (url, body)) WITHOUT ROWID;
	CREATE TABLE form_results (page_id TEXT PRIMARY KEY, url TEXT, body TEXT) WITHOUT ROWID`

// readForms fills the tables of formSchema from the page records.
func (e *exporter) readForms(ctx context.Context, tx *sql.Tx) error {
	if _, err := tx.ExecContext(ctx, formSchema); err != nil {
		return index.WrapError(err)
	}
	for page, err := range e.Pages {
		if err != nil {
			continue // writePages reports it
		}
		requests := page.FormLinks
		if form := page.Form; form != nil {
			if _, err := tx.ExecContext(ctx, "REPLACE INTO form_results VALUES (?, ?, ?)", page.ID, form.URL, form.Body); err != nil {
				return index.WrapError(err)
			}
			requests = append(requests, FormRequest{URL: form.URL, Body: formurl.QueryOfName(form.URL)})
		}
		for _, request := range requests {
			if _, err := tx.ExecContext(ctx, "REPLACE INTO form_requests VALUES (?, ?)", request.URL, request.Body); err != nil {
				return index.WrapError(err)
			}
		}
	}
	return nil
}

// withFormAliases returns entry, which stands for the record r, once for each request that it is to answer.
func (e *exporter) withFormAliases(ctx context.Context, tx *sql.Tx, r *index.Row, entry index.Entry) ([]index.Entry, error) {
	entries := []index.Entry{entry}
	if r.Method != http.MethodPost {
		return entries, nil
	}
	if !e.hasReadForms {
		e.hasReadForms = true
		if err := e.readForms(ctx, tx); err != nil {
			return nil, err
		}
	}
	rows, err := tx.QueryContext(ctx, `
		SELECT request.body FROM form_results result JOIN form_requests request USING (url)
		WHERE result.page_id = ? AND result.body = ? AND request.body != result.body`, r.PageID, r.RequestQuery)
	if err != nil {
		return nil, index.WrapError(err)
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(&entry.RequestQuery); err != nil {
			return nil, index.WrapError(err)
		}
		entries = append(entries, entry)
	}
	return entries, index.WrapError(rows.Err())
}
