package capture

import "context"

// Progress is how the capture of a page in the browser stands.
type Progress struct {
	URL       string `json:"url"`
	Doing     string `json:"doing"` // such as "scrolling"
	Requests  int    `json:"requests"`
	Thumbnail []byte `json:"-"` // a JPEG, once there is one
}

// doing returns a step that says what the next ones are.
func (r *rendering) doing(what string) step {
	return func(context.Context) error {
		if r.options.Watch != nil {
			r.options.Watch(Progress{URL: r.page.URL, Doing: what, Requests: len(r.recording.Exchanges(0)), Thumbnail: r.thumbnail})
		}
		return nil
	}
}
