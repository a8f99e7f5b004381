package capture

import (
	"context"
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/fixture"
)

func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", "8") // these tests mostly wait; the command line still has the last word
	os.Exit(m.Run())
}

// A testCapturer is a Capturer, and a reader of its collection.
type testCapturer struct {
	*fixture.Archive
	capturer *Capturer
}

// newTestCapturer opens a Capturer that may reach loopback, unless it has a network of its own.
// When the test ends, the collection must pass its check.
func newTestCapturer(t *testing.T, options Options) *testCapturer {
	t.Helper()
	dir := t.TempDir()
	options.AllowPrivate = options.dial == nil
	capturer, err := Open(t.Context(), dir, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := capturer.Close(); err != nil {
			t.Error(err)
		}
		ctx := context.WithoutCancel(t.Context())
		if _, err := archive.Check(ctx, dir, func(f archive.Fault) { t.Error(f) }); err != nil {
			t.Error(err)
		}
	})
	return &testCapturer{fixture.Open(t, dir), capturer}
}

// capture captures a seed, which must end as wanted.
func (b *testCapturer) capture(t *testing.T, url string, want archive.Outcome) *Result {
	t.Helper()
	return b.request(t, Request{URL: url, Seed: true}, want)
}

func (b *testCapturer) request(t *testing.T, r Request, want archive.Outcome) *Result {
	t.Helper()
	result, err := b.capturer.Capture(t.Context(), r)
	if err != nil {
		t.Fatal(err)
	}
	if p := result.Page; p.Outcome != want {
		t.Errorf("%s is %s (%s), want %s; problems: %+v", r.URL, p.Outcome, p.Reason, want, p.Problems)
	}
	return result
}

// text returns a whole body, which must be there.
func (b *testCapturer) text(t *testing.T, url string) string {
	t.Helper()
	b.WantWhole(t, url)
	body, _ := b.Body(url)
	return string(body)
}

// only returns the one record of url.
func (b *testCapturer) only(t *testing.T, url string) archive.Entry {
	t.Helper()
	entries := b.Entries(url)
	if len(entries) != 1 {
		t.Fatalf("%s has the records %+v, want one", url, entries)
	}
	return entries[0]
}

func wantText(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%q is not in %.2000q", part, got)
		}
	}
}

func wantProblem(t *testing.T, r *Result, url string, cause archive.Cause, reason string) {
	t.Helper()
	if !slices.ContainsFunc(r.Page.Problems, func(p archive.Problem) bool {
		return p.URL == url && p.Cause == cause && strings.Contains(p.Reason, reason)
	}) {
		t.Errorf("%s is not listed as %s with %q in %+v", url, cause, reason, r.Page.Problems)
	}
}

func wantHits(t *testing.T, site *fixture.Site, want int, paths ...string) {
	t.Helper()
	for _, path := range paths {
		if got := site.Hits(path); got != want {
			t.Errorf("%s was asked for %d times, want %d", path, got, want)
		}
	}
}

func notes(r *Result) string { return strings.Join(r.Page.Notes, "\n") }
