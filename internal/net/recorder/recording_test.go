package recorder

import (
	"io"
	"net/http"
	"regexp"
	"testing"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/fixture"
	"github.com/copal-archive/copal/internal/net/cookies"
	"github.com/copal-archive/copal/internal/net/http1"
	"github.com/copal-archive/copal/internal/net/httpclient"
	"github.com/copal-archive/copal/internal/net/weburl"
	"github.com/copal-archive/copal/internal/replay/lookup"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newRecorder(t *testing.T, change func(*Options)) *Recorder {
	collection := must(archive.Open(t.TempDir(), archive.Options{}))
	client := httpclient.New(httpclient.Config{AllowPrivate: true})
	t.Cleanup(func() {
		client.Close()
		if err := collection.Close(); err != nil {
			t.Error(err)
		}
	})
	options := Options{
		ClientHeaders:   ClientHeaders{UserAgent: "tester", AcceptLanguage: "en"},
		Credentials:     Credentials{Covers: func(*weburl.URL) bool { return false }, Authorization: func(*weburl.URL) string { return "" }},
		ResponseTimeout: time.Minute, MaxSize: 1 << 20, MaxMedia: 1 << 20, ShareFor: time.Hour,
	}
	if change != nil {
		change(&options)
	}
	return New(client, collection, options)
}

// fetchOne records a page that consists of one request.
func fetchOne(t *testing.T, r *Recorder, source Source, url string, kind Kind) State {
	t.Helper()
	recording := r.Record(t.Context(), Page{ID: "page", Cookies: cookies.New(nil), Source: source})
	x := recording.Get(FetchRequest{URL: must(weburl.Parse(url)), Kind: kind})
	if err := recording.Finish(time.Now().Add(time.Minute), func(*Exchange) {}); err != nil {
		t.Fatal(err)
	}
	return x.State()
}

func TestPagesShareWhatMayBeReused(t *testing.T) {
	site := fixture.Serve(t, fixture.Files{"/a.css": "p {}", "/private.css": fixture.With("p {}", "Cache-Control", "no-store")})
	r := newRecorder(t, nil)
	for path, wantHits := range map[string]int{"/a.css": 1, "/private.css": 2} {
		fetchOne(t, r, nil, site.URL(path), Style)
		second := fetchOne(t, r, nil, site.URL(path), Style)
		if site.Hits(path) != wantHits || second.Shared != (wantHits == 1) || second.Entry == nil {
			t.Errorf("%s was fetched %d times, and the second page got %+v", path, site.Hits(path), second)
		}
	}
}

func TestFailuresAreClassified(t *testing.T) {
	site := fixture.Serve(t, fixture.Files{"/large.txt": make([]byte, 2000), "/silent": fixture.Hang})
	r := newRecorder(t, func(o *Options) {
		o.MaxSize, o.ResponseTimeout, o.NoMedia = 1000, time.Second, true
		o.Block = []*regexp.Regexp{regexp.MustCompile("blocked")}
	})
	for _, c := range []struct {
		path       string
		kind       Kind
		cause      archive.Cause
		deliberate bool
	}{
		{"/large.txt", File, archive.Cut, false},
		{"/silent", Script, archive.Unanswered, false},
		{"/blocked.png", Image, archive.Refused, true},
		{"/film.mp4", Media, archive.Refused, true},
	} {
		failure := fetchOne(t, r, nil, site.URL(c.path), c.kind).Failure
		if failure == nil || failure.Cause != c.cause || failure.Deliberate != c.deliberate {
			t.Errorf("%s: got %+v", c.path, failure)
		}
	}
	if hits := site.Hits("/blocked.png") + site.Hits("/film.mp4"); hits != 0 {
		t.Errorf("%d refused requests were sent", hits)
	}
}

func TestAResponseThatChromeAbandonsIsRecordedWhole(t *testing.T) {
	const size = 500_000
	site := fixture.Serve(t, fixture.Files{"/film.bin": make([]byte, size)})
	recording := newRecorder(t, nil).Record(t.Context(), Page{Cookies: cookies.New(nil)})
	header := http1.Header{{Name: "Range", Value: "bytes=0-"}, {Name: "If-None-Match", Value: "*"}}
	request := &httpclient.Request{Method: http.MethodGet, URL: must(weburl.Parse(site.URL("/film.bin"))), Header: header}
	reply := must(recording.Serve(t.Context(), request))
	must(io.CopyN(io.Discard, reply.Body, 10))
	reply.Body.Close()
	if err := recording.Finish(time.Now(), func(*Exchange) {}); err != nil {
		t.Fatal(err)
	}
	x := recording.Exchanges(0)[0]
	if state := x.State(); state.Response.Status != http.StatusOK || state.Failure != nil || x.Received() < size {
		t.Errorf("got %d bytes, and %+v", x.Received(), state)
	}
}

func TestAnArchiveSourceReachesTheWebOnlyThroughItsFallback(t *testing.T) {
	site := fixture.Serve(t, fixture.Files{})
	r := newRecorder(t, nil)
	fetchOne(t, r, nil, site.URL("/held.png"), Image)
	if err := r.collection.Sync(); err != nil {
		t.Fatal(err)
	}
	reader := must(archive.Read(r.collection.Dir()))
	defer reader.Close()
	source := &ArchiveSource{Lookup: lookup.New(reader, &archive.Page{Time: time.Now()})}

	if state := fetchOne(t, r, source, site.URL("/held.png"), Image); state.Replayed == nil || site.Hits("/held.png") != 1 {
		t.Errorf("the held image: got %+v", state)
	}
	if state := fetchOne(t, r, source, site.URL("/new.png"), Image); state.Failure.Cause != archive.Missing || site.Hits("/new.png") != 0 {
		t.Errorf("offline: got %+v", state)
	}
	source.Fallback = LiveWeb{}
	if state := fetchOne(t, r, source, site.URL("/new.png"), Image); state.Failure != nil || site.Hits("/new.png") != 1 {
		t.Errorf("in a patch: got %+v", state)
	}
}
