package wayback

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/copal-archive/copal/internal/net/http1"
	"github.com/copal-archive/copal/internal/net/httpclient"
	"github.com/copal-archive/copal/internal/replay/lookup"
)

const (
	// archivedPrefix keeps an archived header, such as Set-Cookie or Clear-Site-Data, from acting on the replay's origin.
	archivedPrefix = "X-Archive-Orig-"
	maxHints       = 2048            // bytes, since a proxy has little room for a header
	loopPause      = 5 * time.Second // for a page that polls, and was paced by the live server
)

var (
	// notForRewriter are the headers that it would take for the server's own, or that are large and do nothing in replay.
	notForRewriter = regexp.MustCompile(`(?i)^(x-(copal|redirect|orig|proxy|wabac)-|content-security|(set-cookie|link|report-to|nel)$)`)
	isFrame        = regexp.MustCompile(`^(i?frame|document)$`)
)

// A part tells the banner of a request that was not answered just so.
type part struct {
	Missing bool      `json:"missing,omitempty"`
	Time    time.Time `json:"time,omitzero"`
	Instead string    `json:"instead,omitempty"`
}

// serveWrapped answers the service worker. The archived status and headers go as data in a 200, since fetch would act on them.
func (s *Server) serveWrapped(w http.ResponseWriter, r *http.Request) error {
	at, err := parsePlace(cmp.Or(r.URL.Query().Get("timestamp"), Timestamp(time.Now())), r.URL.Query().Get("url"))
	if err != nil {
		writeMissing(w, false)
		return nil
	}
	request, err := requestFor(r, at.url)
	if err != nil {
		return err
	}
	request.Header = request.Header.With("Range", r.Header.Get("X-Copal-Range"))
	replay, err := s.visits.of(r.Header.Get("X-Copal-Document"), at, r.Header.Get("X-Proxy-Referer"))
	if err != nil {
		return err
	}
	if isFrame.MatchString(r.Header.Get("X-Copal-Destination")) {
		if moved, err := moveToItsPage(w, replay, request, at); moved || err != nil {
			return err
		}
	}
	response, looping, err := replay.Find(request)
	if err != nil {
		return err
	}
	if looping {
		select {
		case <-time.After(loopPause):
		case <-r.Context().Done():
		}
	}
	if response == nil {
		writeMissing(w, !replay.IsCounter(request))
		return nil
	}
	writePart(w, partOf(replay, response))
	return writeWrapped(w, r, response)
}

// moveToItsPage sends a frame to the time of the page that it asks for, so that the page's own captures answer its requests.
func moveToItsPage(w http.ResponseWriter, replay *lookup.PageReplay, r *httpclient.Request, at place) (bool, error) {
	to, err := replay.Follow(r)
	if to == nil {
		return false, err
	}
	url, status := r.URL.String(), http.StatusTemporaryRedirect
	if to.Entry.URL == "" {
		url, status = to.Page.URL, http.StatusSeeOther
	} else if to.Match == lookup.Respelled {
		url = to.Entry.URL
	}
	if Timestamp(to.Page.Time) == Timestamp(at.time) && url == r.URL.String() {
		return false, nil
	}
	if to.Entry.URL != "" && replay.IsFromAnotherTime(to.Entry) {
		writePart(w, part{Time: to.Entry.Time})
	}
	w.Header().Set(archivedPrefix+"X-Copal-Moved", pathOf(to.Page.Time, "mp_", url))
	w.Header().Set(archivedPrefix+"X-Redirect-Status", strconv.Itoa(status))
	return true, nil
}

func partOf(replay *lookup.PageReplay, response *lookup.Response) (p part) {
	if replay.IsFromAnotherTime(response.Entry) {
		p.Time = response.Entry.Time
	}
	if response.Match != lookup.Exact {
		p.Instead = response.Entry.URL
	}
	return p
}

func writePart(w http.ResponseWriter, p part) {
	if p != (part{}) {
		text, _ := json.Marshal(p) // an archive has no year that JSON cannot write
		w.Header().Set("X-Copal-Part", string(text))
	}
}

func writeMissing(w http.ResponseWriter, matters bool) {
	writePart(w, part{Missing: matters})
	w.Header().Set(archivedPrefix+"X-Redirect-Status", strconv.Itoa(http.StatusNotFound))
	w.Header().Set(archivedPrefix+"Content-Type", "text/plain; charset=utf-8")
	_, _ = io.WriteString(w, "This is not in the archive.") // fails only if the browser has left
}

func writeWrapped(w http.ResponseWriter, r *http.Request, response *lookup.Response) error {
	body, err := response.Open()
	if err != nil {
		return err
	}
	defer body.Close()
	stored := response.HTTP.Header
	sent := stored.EndToEnd().Without("Content-Encoding")
	content := http1.Decode(body, stored)
	isPage := isFrame.MatchString(r.Header.Get("X-Copal-Destination")) && stored.MediaType() == "text/html"
	if isPage {
		content = withLinksEscaped(content, stored.Get("Content-Type"))
	}
	if len(stored.Codings()) > 0 || response.Broken || isPage {
		sent = sent.Without("Content-Length")
	}
	for _, field := range sent {
		if !notForRewriter.MatchString(field.Name) {
			addArchived(w.Header(), field.Name, field.Value)
		}
	}
	for _, cookie := range stored.Values("Set-Cookie") {
		if !strings.Contains(strings.ToLower(cookie), "httponly") {
			addArchived(w.Header(), "X-Proxy-Set-Cookie", cookie)
		}
	}
	w.Header().Set(archivedPrefix+"X-Redirect-Status", strconv.Itoa(min(max(response.HTTP.Status, http.StatusOK), 599)))
	if len(response.Hints) <= maxHints && json.Valid([]byte(response.Hints)) {
		addArchived(w.Header(), "X-Copal-Hints", response.Hints)
	}
	w.Header().Set(archivedPrefix+"Memento-Datetime", response.Entry.Time.UTC().Format(http.TimeFormat))
	w.Header().Set("Content-Type", "application/octet-stream")
	if r.Method != http.MethodHead {
		_, _ = io.Copy(w, content) // as much as there is
	}
	return nil
}

func addArchived(header http.Header, name, value string) {
	if httpguts.ValidHeaderFieldName(name) && httpguts.ValidHeaderFieldValue(value) {
		header.Add(archivedPrefix+name, value)
	}
}
