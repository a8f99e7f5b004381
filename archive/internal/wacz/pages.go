package wacz

import (
	"context"
	"encoding/json"
	"errors"
	"io"

	"github.com/copal-archive/copal/internal/storage/store"
)

// maxPageText bounds what a viewer must hold to search one page.
const maxPageText = 1 << 20

type ListedPage struct {
	ID     string `json:"id"`
	URL    string `json:"url"`
	Time   string `json:"ts"`
	Title  string `json:"title"`
	Status int    `json:"status,omitempty"`
	MIME   string `json:"mime,omitempty"`
	Seed   bool   `json:"seed,omitempty"`
	Text   string `json:"text,omitempty"`

	Form      *FormRequest  `json:"-"`
	FormLinks []FormRequest `json:"-"`
}

func (e *exporter) writePages(ctx context.Context) error {
	w, err := e.wacz.create(PagesFile)
	if err != nil {
		return err
	}
	if _, err := io.WriteString(w, `{"format":"json-pages-1.0","id":"pages","title":"All Pages","hasText":true}`+"\n"); err != nil {
		return err
	}
	lines := json.NewEncoder(w)
	lines.SetEscapeHTML(false)
	for p, err := range e.Pages {
		if errors.Is(err, store.ErrUnavailable) {
			return err
		}
		if err != nil {
			e.OnDamage(PagesFile, err)
			continue
		}
		if p.Text, err = e.text(ctx, p.ID); err != nil {
			return err
		}
		if err := lines.Encode(p); err != nil {
			return err
		}
	}
	return nil
}

func (e *exporter) text(ctx context.Context, pageID string) (string, error) {
	found, err := e.Index.First(ctx, "WHERE page_id = ? AND "+textAsset+" ORDER BY rowid DESC", pageID)
	if found == nil {
		return "", err
	}
	content, err := e.Open(found.Entry)
	if err != nil {
		return "", err
	}
	defer func() { _ = content.Close() }()
	text, err := io.ReadAll(io.LimitReader(content, maxPageText))
	return string(text), err
}
