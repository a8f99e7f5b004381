package browser

import "context"

// A Document is a frame's content as it stands.
type Document struct {
	URL      string `json:"url"`      // that it was loaded from, wherever scripts have moved since
	Location string `json:"location"` // where they have
	BaseURL  string `json:"baseURL"`
	Encoding string `json:"encoding"`
	Title    string `json:"title"`
	Text     string `json:"text"`
	HTML     string `json:"html"` // with shadow roots, as declarative ones
	CSS      string `json:"css"`  // the rules that scripts made, which no markup shows
}

// Lookups returns the CSS selectors that f's scripts have looked for, if the tab watches them.
func (f *Frame) Lookups(ctx context.Context) (selectors []string, err error) {
	err = f.Call(ctx, &selectors, "lookups")
	return selectors, err
}

// Document returns what f holds now.
func (f *Frame) Document(ctx context.Context) (Document, error) {
	var d Document
	err := f.Call(ctx, &d, "snapshot")
	return d, err
}
