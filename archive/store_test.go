package archive

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestStoreOutageIsNotAMissingRecord(t *testing.T) {
	location := filepath.Join(t.TempDir(), "store")
	c := newCollection(t, Options{Store: location})
	e := must(c.WriteExchange(get("http://a.test/", sized("body"))))
	ok(c.Close())

	ok(os.Rename(location, location+".unmounted"))
	if _, err := newReader(t, c.Dir()).Open(e); !errors.Is(err, ErrStore) {
		t.Errorf("with no store: got %v", err)
	}
	if err := ExportAll(t.Context(), []string{c.Dir()}, location+".wacz", ReadOptions{}); !errors.Is(err, ErrStore) {
		t.Errorf("an export with no store: got %v", err)
	}
	ok(os.Mkdir(location, 0o700))
	if _, err := newReader(t, c.Dir()).Open(e); err == nil || errors.Is(err, ErrStore) {
		t.Errorf("with no file: got %v", err)
	}
}
