package recorder

import (
	"context"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/net/http1"
)

const (
	sharedURLs     = 10_000
	sharedVariants = 4 // of one URL
	// sharedFetchTimeout is how long a page waits for another's fetch of the same resource.
	sharedFetchTimeout = 5 * time.Second
)

// sharedResources lets pages use the resources that others recorded. It holds only
// where they are in the archive.
type sharedResources struct {
	maxAge time.Duration

	mu             sync.Mutex
	recorded       *lru.Cache[string, []*sharedResource]
	briefResponses *lru.Cache[briefHeaders, *http1.Response]
	inFlight       map[string]chan struct{} // by URL; closed when the fetch ends
}

type sharedResource struct {
	response *http1.Response // its status, and only the fields that say what it is
	entry    archive.Entry
	varied   http1.Header // the request's fields on which the response depends
	origin   string       // the request's Origin, on which CORS fields depend whatever Vary says
	expires  time.Time
	fresh    time.Time // until when its own headers allow reuse
	ownOnly  bool      // it will do for Copal's own fetches, but not for Chrome's
}

func newSharedResources(maxAge time.Duration) *sharedResources {
	recorded, _ := lru.New[string, []*sharedResource](sharedURLs) // fails only for a size below 1
	brief, _ := lru.New[briefHeaders, *http1.Response](100)
	return &sharedResources{maxAge: maxAge, briefResponses: brief, recorded: recorded, inFlight: map[string]chan struct{}{}}
}

// await returns a resource that will do for x, waiting if another page is
// fetching it just now. If there is none, x must fetch it and then call publish.
func (s *sharedResources) await(ctx context.Context, x *Exchange) (found *sharedResource, publish func(), err error) {
	if !x.mayShare() {
		return nil, func() {}, nil
	}
	x.recording.mu.Lock()
	url, kind, since := x.Request.URL.String(), x.kind, x.recording.sharesSince
	x.recording.mu.Unlock()
	s.mu.Lock()
	found, fetching := s.find(url, x, kind, since), s.inFlight[url]
	isFirst := found == nil && fetching == nil && (x.ownRequest != nil || kind.static())
	if isFirst {
		s.inFlight[url] = make(chan struct{})
	}
	s.mu.Unlock()

	if found == nil && fetching != nil {
		select {
		case <-fetching:
		case <-time.After(sharedFetchTimeout):
		case <-ctx.Done():
			return nil, nil, context.Cause(ctx)
		}
		found = s.find(url, x, kind, since)
	}
	return found, func() { s.publish(url, x, isFirst) }, nil
}

func (x *Exchange) mayShare() bool {
	return x.asksForAll() && (x.ownRequest == nil || !x.ownRequest.Main && !x.ownRequest.Again)
}

// shareAtOnce ends x with what another page has recorded, if it can, which saves a goroutine. The caller holds recording.mu.
func (x *Exchange) shareAtOnce() bool {
	rec := x.recording
	if !x.mayShare() {
		return false
	}
	found := rec.shared.find(x.Request.URL.String(), x, x.kind, rec.sharesSince)
	if found == nil {
		return false
	}
	x.response, x.respondedAt, x.kind, x.entry, x.shared = found.response, time.Now(), x.kind.correctedBy(found.response), &found.entry, true
	rec.ended = append(rec.ended, x)
	x.notify()
	x.cancel(nil)
	close(x.responded)
	close(x.done)
	return true
}

func (s *sharedResources) find(url string, x *Exchange, kind Kind, since time.Time) *sharedResource {
	variants, _ := s.recorded.Get(url)
	now, request := time.Now(), x.Request.Header
	for _, r := range variants {
		differs := func(f http1.Field) bool { return request.Get(f.Name) != f.Value }
		switch {
		case now.After(r.expires), r.entry.Time.Before(since), slices.ContainsFunc(r.varied, differs):
		case x.ownRequest != nil:
			return r
		case r.ownOnly, x.isRepeat && r.response.Status != http.StatusOK: // a script may be waiting for the file to appear
		case r.origin == request.Get("Origin") && (kind.static() || now.Before(r.fresh)):
			return r
		}
	}
	return nil
}

func (s *sharedResources) publish(url string, x *Exchange, isFirst bool) {
	resource := s.shareable(x)
	s.mu.Lock()
	defer s.mu.Unlock()
	if resource != nil {
		variants, _ := s.recorded.Peek(url)
		s.recorded.Add(url, append([]*sharedResource{resource}, variants[:min(len(variants), sharedVariants-1)]...))
	}
	if isFirst {
		close(s.inFlight[url])
		delete(s.inFlight, url)
	}
}

func (s *sharedResources) shareable(x *Exchange) *sharedResource {
	state := x.State()
	if state.Entry == nil || state.Failure != nil || x.isAnonymous() {
		return nil
	}
	header, request := state.Response.Header, x.Request.Header
	mayStore := x.isLasting(state.Response) && !header.HasToken("Cache-Control", "no-store")
	// What Copal adds of its own accord, it should not ask for in vain on every page.
	isOwnMiss := state.Own && isAbsent(state.Response)
	isIconRedirect := x.isIcon() && x.leadsElsewhere(state.Response)
	if !mayStore && !isOwnMiss && !isIconRedirect || header.HasToken("Vary", "*") {
		return nil
	}
	lifetime := declaredLifetime(header)
	if lifetime == 0 && !state.Own && !state.Kind.static() {
		return nil
	}
	r := &sharedResource{
		response: s.briefResponse(state.Response), ownOnly: !mayStore && !isIconRedirect,
		entry: *state.Entry, origin: request.Get("Origin"),
		expires: time.Now().Add(s.maxAge), fresh: time.Now().Add(lifetime),
	}
	r.entry.MIME = r.response.Header.MediaType() // or it would pin the headers that it came from
	names := append(header.Tokens("Vary"), "authorization")
	if state.Response.Status != http.StatusOK && !isOwnMiss && !isIconRedirect {
		names = append(names, "cookie") // servers that turn away a visitor without one seldom say so
	}
	for _, name := range names {
		if name != "accept-encoding" && name != "origin" {
			r.varied = append(r.varied, http1.Field{Name: name, Value: request.Get(name)})
		}
	}
	return r
}

// isLasting reports whether another page that asked as x did would get the same response.
func (x *Exchange) isLasting(response *http1.Response) bool {
	if response.Location() == "" {
		return response.Status == http.StatusOK || isAbsent(response)
	}
	isPermanent := response.Status == http.StatusMovedPermanently || response.Status == http.StatusPermanentRedirect
	setsCookie := response.Header.Get("Set-Cookie") != "" // which its target may want, and a shared response does not give
	return (isPermanent || declaredLifetime(response.Header) > 0) && !setsCookie && x.leadsElsewhere(response)
}

func isAbsent(response *http1.Response) bool {
	return response.Status == http.StatusNotFound || response.Status == http.StatusGone
}

// leadsElsewhere reports whether the response is a redirect to another URL than x's.
func (x *Exchange) leadsElsewhere(response *http1.Response) bool {
	if response.Location() == "" {
		return false
	}
	target, err := x.Request.URL.Resolve(response.Location())
	return err == nil && target.String() != x.Request.URL.String()
}

// isIcon reports whether x asks for a site's icon, which is the same for all pages even if its redirect is called temporary.
func (x *Exchange) isIcon() bool {
	return x.ownRequest != nil && x.ownRequest.Icon || x.Request.URL.Target == "/favicon.ico"
}

type briefHeaders struct {
	status      int
	contentType string
}

// briefResponse returns one response for all resources of a kind. A redirect has one of its own.
func (s *sharedResources) briefResponse(full *http1.Response) *http1.Response {
	status, contentType := full.Status, full.Header.Get("Content-Type")
	if location := full.Location(); location != "" {
		return http1.NewResponse(status, http1.Header{{Name: "Content-Type", Value: contentType}, {Name: "Location", Value: location}})
	}
	response, known := s.briefResponses.Get(briefHeaders{status, contentType})
	if !known {
		response = http1.NewResponse(status, http1.Header{{Name: "Content-Type", Value: contentType}})
		s.briefResponses.Add(briefHeaders{status, contentType}, response)
	}
	return response
}

// static reports whether pages share this kind even where its headers say nothing of caching.
func (k Kind) static() bool {
	return k == Style || k == Script || k == Image || k == Font || k == Media
}

// declaredLifetime returns how long a response's headers allow it to be reused.
func declaredLifetime(h http1.Header) (lifetime time.Duration) {
	for _, directive := range h.Tokens("Cache-Control") {
		if directive == "no-cache" {
			return 0
		}
		if value, ok := strings.CutPrefix(directive, "max-age="); ok {
			seconds, _ := strconv.ParseUint(value, 10, 31) // 0 if malformed, the largest if too large
			lifetime = time.Duration(seconds) * time.Second
		}
	}
	return lifetime
}
