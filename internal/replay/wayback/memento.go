package wayback

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"net/http"
	"strings"
	"time"

	"github.com/copal-archive/copal/archive"
)

const (
	timeMapPath = "/web/timemap/link/"
	timeMapType = "application/link-format"
)

// inLink keeps an archived URL from ending the brackets around it.
var inLink = strings.NewReplacer("<", "%3C", ">", "%3E", " ", "%20", "\r", "%0D", "\n", "%0A")

// mementos yields the captures of url that a GET can be answered with, oldest first.
func (s *Server) mementos(ctx context.Context, url string) iter.Seq2[archive.Entry, error] {
	return func(yield func(archive.Entry, error) bool) {
		key := archive.KeyOf(url)
		for e, err := range s.Archive.EntriesBetween(ctx, key, key+" ") {
			isOfGet := cmp.Or(e.Method, http.MethodGet) == http.MethodGet && e.Status != http.StatusNotModified
			if isOfGet && !yield(e, err) {
				return
			}
		}
	}
}

// linksOf returns the links to an original resource, its TimeGate and its TimeMap, which has the relation given.
func (s *Server) linksOf(r *http.Request, url, timeMapRelation string) []string {
	origin, url := s.originOf(r), inLink.Replace(url)
	return []string{
		fmt.Sprintf(`<%s>; rel="original"`, url),
		fmt.Sprintf(`<%s/web/%s>; rel="timegate"`, origin, url),
		fmt.Sprintf(`<%s%s%s>; rel="%s"; type="%s"`, origin, timeMapPath, url, timeMapRelation, timeMapType),
	}
}

func (s *Server) mementoLink(r *http.Request, e archive.Entry) string {
	address := s.originOf(r) + pathOf(e.Time, "", inLink.Replace(e.URL))
	return fmt.Sprintf(`<%s>; rel="memento"; datetime="%s"`, address, e.Time.UTC().Format(http.TimeFormat))
}

func (s *Server) describeMemento(w http.ResponseWriter, r *http.Request, e archive.Entry) {
	w.Header().Set("Memento-Datetime", e.Time.UTC().Format(http.TimeFormat))
	w.Header().Set("Link", strings.Join(append(s.linksOf(r, e.URL, "timemap"), s.mementoLink(r, e)), ", "))
}

// serveTimeGate redirects to the capture that is nearest to Accept-Datetime, or else to the latest.
func (s *Server) serveTimeGate(w http.ResponseWriter, r *http.Request, address string) (err error) {
	at := place{time: time.Now()}
	if at.url, err = parseAddress(address); err != nil {
		return err
	}
	if wanted := r.Header.Get("Accept-Datetime"); wanted != "" {
		if at.time, err = time.Parse(http.TimeFormat, wanted); err != nil {
			return badRequest("Write Accept-Datetime as Sat, 31 Jan 2026 23:59:59 GMT.")
		}
	}
	_, response, err := s.document(at)
	if err != nil {
		return err
	}
	w.Header().Set("Vary", "accept-datetime")
	w.Header().Set("Link", strings.Join(s.linksOf(r, at.url.String(), "timemap"), ", "))
	switch {
	case response != nil:
		redirect(w, s.originOf(r)+pathOf(response.Entry.Time, "", at.url.String()))
	case r.Header.Get("Sec-Fetch-Dest") == "document": // where the banner says what can be done
		redirect(w, pathOf(at.time, "", at.url.String()))
	default:
		return errNotArchived
	}
	return nil
}

func (s *Server) serveTimeMap(w http.ResponseWriter, r *http.Request, address string) error {
	u, err := parseAddress(address)
	if err != nil {
		return err
	}
	isEmpty := true
	for e, err := range s.mementos(r.Context(), u.String()) {
		if err != nil {
			return s.failList(err, isEmpty)
		}
		if isEmpty {
			w.Header().Set("Content-Type", timeMapType)
			fmt.Fprint(w, strings.Join(s.linksOf(r, u.String(), "self"), ",\n"))
		}
		isEmpty = false
		fmt.Fprint(w, ",\n", s.mementoLink(r, e))
	}
	if isEmpty {
		return errNotArchived
	}
	fmt.Fprintln(w)
	return nil
}

// failList breaks the connection if a list has begun, so that the client does not take a part for the whole.
func (s *Server) failList(err error, isEmpty bool) error {
	if isEmpty {
		return err
	}
	s.Log.Warn("a list was cut short", "error", err)
	panic(http.ErrAbortHandler)
}
