package archive

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/copal-archive/copal/archive/internal/warc"
)

func TestWorkersShareTheirUploads(t *testing.T) {
	const url = "http://a.test/"
	location := filepath.Join(t.TempDir(), "store")
	coordinator := newCollection(t, Options{Store: location, LazyIndex: true})
	opts := Options{Store: location, Home: coordinator.LookupForWorker}
	first, second := newCollection(t, opts), newCollection(t, opts)

	e := must(first.WriteExchange(get(url, sized("body"))))
	if names := first.Worker().NotUploaded(); !slices.Equal(names, []string{e.File}) {
		t.Errorf("before the upload: %q", names)
	}
	ok(first.Worker().Upload(t.Context(), func(manifest []byte) {
		must(coordinator.Register(t.Context(), manifest))
		must(coordinator.Register(t.Context(), manifest))
	}))
	if names := first.Worker().NotUploaded(); len(names) > 0 {
		t.Errorf("after the upload: %q", names)
	}
	if found := must(newReader(t, coordinator.Dir()).Lookup(url)); len(found) != 1 {
		t.Errorf("the coordinator has %+v", found)
	}
	for _, c := range []*Collection{second, coordinator} {
		repeat := must(c.WriteExchange(get(url+"again", sized("body"))))
		if _, body := parse(readAll(c.Open(repeat))); repeat.Type != warc.TypeRevisit || body != "body" {
			t.Errorf("the repeat is a %s of %q", repeat.Type, body)
		}
	}
}

func TestWorkerLearnsOfAStoreOutage(t *testing.T) {
	const url = "http://a.test/"
	location := filepath.Join(t.TempDir(), "store")
	coordinator := newCollection(t, Options{Store: location})
	must(coordinator.WriteExchange(get(url, sized("body"))))
	ok(coordinator.Close())
	// A new coordinator that has not listed the store, and so must ask it.
	worker := newCollection(t, Options{Store: location, Home: func(request []byte) []byte {
		return (&Collection{index: newReader(t, coordinator.Dir()).indexes[0]}).LookupForWorker(request)
	}})

	ok(os.Rename(location, location+".unmounted"))
	if e, err := worker.Latest(url); !errors.Is(err, ErrStore) {
		t.Errorf("got %+v and %v", e, err)
	}
	if e := must(worker.WriteExchange(get(url, sized("body")))); e.Type != warc.TypeResponse {
		t.Errorf("wrote a %s of what cannot be reached", e.Type)
	}
}
