package wayback

import (
	"encoding/json"
	"net/http"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/replay/lookup"
	"github.com/copal-archive/copal/internal/replay/viewer"
)

// serveFrame sends the document with the banner. A request with a modifier has come past the service worker.
func (s *Server) serveFrame(w http.ResponseWriter, r *http.Request, timestamp, modifier, address string) error {
	at, err := parsePlace(timestamp, address)
	if err != nil {
		return err
	}
	if destination := r.Header.Get("Sec-Fetch-Dest"); modifier != "" && destination != "document" && destination != "" {
		return &Refusal{http.StatusConflict, "The viewer's service worker has stopped. Load the page again."}
	} else if modifier != "" {
		redirect(w, pathOf(at.time, "", at.url.String()))
		return nil
	}
	_, response, err := s.document(at)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	if response == nil {
		w.WriteHeader(http.StatusNotFound)
	} else {
		s.describeMemento(w, r, response.Entry)
	}
	_, _ = w.Write(viewer.Frame) // fails only if the browser has left
	return nil
}

// redirect leaves the URL within a path as it is, which http.Redirect would not.
func redirect(w http.ResponseWriter, location string) {
	w.Header().Set("Location", location)
	w.WriteHeader(http.StatusFound)
}

// An about is what the banner says of a place.
type about struct {
	Links
	URL      string      `json:"url"`
	Asked    time.Time   `json:"asked,omitzero"`
	Time     time.Time   `json:"time,omitzero"`
	Status   int         `json:"status,omitempty"`
	Instead  string      `json:"instead,omitempty"`
	Partial  bool        `json:"partial,omitempty"`
	Versions []time.Time `json:"versions"`
}

func (s *Server) serveAbout(w http.ResponseWriter, r *http.Request, links Links) error {
	timestamp := r.URL.Query().Get("timestamp")
	at, err := parsePlace(timestamp, r.URL.Query().Get("url"))
	if err != nil {
		return err
	}
	replay, response, err := s.document(at)
	if err != nil {
		return err
	}
	a := about{Links: links, URL: at.url.String()}
	if len(timestamp) >= len("20060102") {
		a.Asked = at.time
	}
	captured := a.URL
	if response != nil {
		a.describe(replay.Page(), response)
		captured = response.Entry.URL
	}
	if a.Versions, err = s.versions(r, captured); err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(a) // fails only if the browser has left
	return nil
}

func (a *about) describe(page *archive.Page, response *lookup.Response) {
	a.Time, a.Status = response.Entry.Time, response.Entry.Status
	if response.Match != lookup.Exact {
		a.Instead = response.Entry.URL
	}
	a.Partial = page.Outcome == archive.Partial && lookup.IsDocumentOf(page, response.Entry.URL)
}

// versions returns the dates at which url can be read. Of very many, it returns every second, fourth and so on, and the last.
func (s *Server) versions(r *http.Request, url string) ([]time.Time, error) {
	const most = 1000
	times, stride, seen := []time.Time{}, 1, 0
	var last archive.Entry
	for e, err := range s.mementos(r.Context(), url) {
		if err != nil {
			return nil, err
		}
		isRepeat := e.PageID != "" && e.PageID == last.PageID
		if e.Status >= http.StatusMultipleChoices || e.IsBroken() || isRepeat {
			continue
		}
		if seen%stride == 0 {
			times = append(times, e.Time)
		}
		if len(times) == most {
			times, stride = everySecond(times), 2*stride
		}
		last = e
		seen++
	}
	if seen > 0 && !times[len(times)-1].Equal(last.Time) {
		times = append(times, last.Time)
	}
	return times, nil
}

func everySecond(times []time.Time) (kept []time.Time) {
	for i := 0; i < len(times); i += 2 {
		kept = append(kept, times[i])
	}
	return kept
}
