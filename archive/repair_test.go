package archive

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/copal-archive/copal/archive/internal/index"
	"github.com/copal-archive/copal/archive/internal/writer"
)

// unfinished returns an open collection whose first two entries are in its index.
func unfinished(t *testing.T) (c *Collection, entries []Entry) {
	t.Helper()
	c = newCollection(t, Options{})
	for i := range 6 {
		x := post(fmt.Sprint("http://a.test/", i), "application/x-www-form-urlencoded", "q=1", sized(fmt.Sprint("body ", i%3)))
		if i < 3 {
			x = get(x.URL, sized(fmt.Sprint("body ", i)))
		}
		entries = append(entries, must(c.WriteExchange(x)))
		if i == 1 {
			ok(c.Sync())
		}
	}
	return c, entries
}

func TestOpenRecoversEveryCompleteRecord(t *testing.T) {
	c, entries := unfinished(t)
	ends, requestEnds := []int64{0, 1, 2}, []int64{}
	for _, e := range entries[1:] {
		requestEnds = append(requestEnds, e.Offset)
	}
	requestEnds = append(requestEnds, must(os.Stat(warcPath(c.Dir(), entries[0].File+index.OpenSuffix))).Size())
	for i, e := range entries {
		ends = append(ends, e.Offset, e.Offset+e.Length-1, e.Offset+e.Length, requestEnds[i]-1, requestEnds[i])
	}
	rapid.Check(t, func(rt *rapid.T) {
		cut := rapid.OneOf(rapid.Int64Range(0, slices.Max(ends)), rapid.SampledFrom(ends)).Draw(rt, "cut")
		dir := killedCopy(t, c)
		path := warcPath(dir, entries[0].File+index.OpenSuffix)
		ok(os.Truncate(path, cut))
		// After a power cut, a file may end in zeros. They must not stand in for the high bytes of a gzip member's size.
		if cut >= entries[2].Offset && !slices.ContainsFunc(ends, func(end int64) bool { return end > cut && end-cut <= 2 }) {
			ok(os.Truncate(path, cut+rapid.Int64Range(0, 100).Draw(rt, "zeros")))
		}
		ok(must(Open(dir, Options{})).Close())

		r := must(Read(dir))
		defer func() { ok(r.Close()) }()
		for i, e := range entries {
			found := must(r.Lookup(e.URL))
			whole := e.Offset+e.Length <= cut && e.Method == "GET" || requestEnds[i] <= cut // a POST is nothing without its request
			if whole != slices.Equal(found, []Entry{e}) || !whole && len(found) > 0 {
				rt.Fatalf("record %d: found %+v", i, found)
			} else if !whole {
				continue
			}
			if _, body := parse(readAll(r.Open(e))); body != fmt.Sprint("body ", i%3) {
				rt.Fatalf("record %d reads as %q", i, body)
			}
		}
		synced := requestEnds[1]
		if faults := faultsOf(dir); len(faults) > 0 != (cut < synced) { // what had been synced is a loss
			rt.Fatal(faults)
		}
	})
}

func TestRepairSetsAsideWhatFollowsDamage(t *testing.T) {
	c, entries := unfinished(t)
	dir, hole := killedCopy(t, c), entries[2]
	path := warcPath(dir, hole.File)
	content := must(os.ReadFile(path + index.OpenSuffix))
	clear(content[hole.Offset+20 : hole.Offset+60])
	ok(os.WriteFile(path+index.OpenSuffix, content, 0o600))

	ok(must(Open(dir, Options{})).Close())
	wantFaults(t, dir) // so no revisit is left without its original
	if string(must(os.ReadFile(path)))+string(must(os.ReadFile(path+writer.CutSuffix))) != string(content) {
		t.Error("bytes were lost")
	}
}

func TestUnfinishedFileIsAFaultOnlyWithNoWriter(t *testing.T) {
	c, entries := unfinished(t)
	file := must(os.OpenFile(warcPath(c.Dir(), entries[0].File+index.OpenSuffix), os.O_WRONLY|os.O_APPEND, 0))
	must(file.WriteString(gzipped(strings.Repeat("WARC/1.1\r\n", 9))[:20]))
	ok(file.Close())
	wantFaults(t, c.Dir())
	wantFaults(t, killedCopy(t, c), entries[0].File+".open: the file was left unfinished", "cut short")
}
