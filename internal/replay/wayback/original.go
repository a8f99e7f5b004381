package wayback

import (
	"io"
	"net/http"
	"strconv"

	"github.com/copal-archive/copal/internal/replay/lookup"
)

// ofTheBody are the archived headers that a client needs to read a body, and that do nothing else.
var ofTheBody = []string{"Content-Type", "Content-Encoding", "Content-Range", "Content-Language", "Content-Disposition"}

var errNotArchived = &Refusal{http.StatusNotFound, "This is not in the archive."}

// serveOriginal sends a record's status and bytes as they were archived.
func (s *Server) serveOriginal(w http.ResponseWriter, r *http.Request, timestamp, address string) error {
	at, err := parsePlace(timestamp, address)
	if err != nil {
		return err
	}
	request, err := requestFor(r, at.url)
	if err != nil {
		return err
	}
	replay, err := s.visits.of("", at, "")
	if err != nil {
		return err
	}
	response, _, err := replay.Find(request)
	if err != nil {
		return err
	}
	if response == nil {
		return errNotArchived
	}
	body, err := response.Open()
	if err != nil {
		return err
	}
	defer body.Close()
	s.describeMemento(w, r, response.Entry)
	copyHeaders(w.Header(), response, at)
	w.WriteHeader(max(response.HTTP.Status, http.StatusOK))
	if r.Method == http.MethodHead {
		return nil
	}
	if _, err := io.Copy(w, body); err != nil && !response.Broken {
		panic(http.ErrAbortHandler) // so that the client does not take a part for the whole
	}
	return nil
}

func copyHeaders(header http.Header, response *lookup.Response, at place) {
	stored := response.HTTP.Header
	for _, field := range stored {
		addArchived(header, field.Name, field.Value)
	}
	for _, name := range ofTheBody {
		header[name] = header.Values(archivedPrefix + name)
	}
	if length := response.HTTP.Framing(http.MethodGet); length >= 0 && !response.Broken && response.Entry.Method != http.MethodHead {
		header.Set("Content-Length", strconv.FormatInt(int64(length), 10))
	}
	if target, err := at.url.Resolve(response.HTTP.Location()); err == nil && response.HTTP.Location() != "" {
		header.Set("Location", pathOf(at.time, "id_", target.String()))
	}
	if len(stored.Codings()) == 0 {
		header.Set("Accept-Ranges", "bytes")
	}
	if response.Match != lookup.Exact {
		header.Set("X-Copal-Match", string(response.Match))
	}
	header.Add("Content-Security-Policy", "sandbox") // its scripts are not rewritten
}
