package archive

import (
	"testing"
	"time"
)

func TestRenditionBelongsToItsCapture(t *testing.T) {
	const url = "http://a.test/"
	c, start := newCollection(t, Options{}), time.Now()
	for minute, record := range [][2]string{{"1", "old"}, {"1", "new"}, {"2", "other"}, {"", "near"}, {"", "far"}} {
		when := start.Add(time.Duration(minute) * time.Minute)
		must(c.WriteAsset(Asset{URL: "urn:text:" + url, PageID: record[0], Time: when, Body: text(record[1])}))
	}
	ok(c.Sync())
	r := newReader(t, c.Dir())
	for want, page := range map[string]*Page{
		"new":  {ID: "1", URL: url, Time: start},
		"near": {ID: "3", URL: url, Time: start},
		"":     {ID: "3", URL: url, Time: start.Add(time.Hour)},
	} {
		got := ""
		if e := must(r.Rendition(page, "text")); e != nil {
			got = readAll(r.Open(*e))
		}
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
