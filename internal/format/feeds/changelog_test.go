package feeds

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/copal-archive/copal/internal/net/weburl"
)

func TestChangeLogsAsPublishersWriteThem(t *testing.T) {
	base, _ := weburl.Parse("https://a.test/changes")
	for _, text := range []string{
		"2026-12-25T10:00:00Z https://a.test/p?1,2\n", "\ufefftime;url\r\n\r\n2026-12-25 11:00:00+01:00;https://a.test/p?1,2\r\n",
		"/p?1,2\t1798192800", `"1798192800000","updated","https://a.test/p?1,2"`, "# log\n20261225100000 | /p?1,2", "2026-12-25 10:00 UTC /p?1,2",
	} {
		var got []Entry
		err := ReadChangeLog(strings.NewReader(text), base, func(e Entry) { got = append(got, e) })
		want := time.Date(2026, 12, 25, 10, 0, 0, 0, time.UTC)
		if err != nil || len(got) != 1 || got[0].URL.String() != "https://a.test/p?1,2" || !got[0].Modified.Equal(want) {
			t.Errorf("%q: %v, %v", text, got, err)
		}
	}
	if err := ReadChangeLog(strings.NewReader("<html>\n<p>Gone"), base, func(Entry) {}); !errors.Is(err, ErrNoChangeLog) {
		t.Errorf("a page: %v", err)
	}
}
