package capture

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/fixture"
	"github.com/copal-archive/copal/internal/net/formurl"
)

// followForms captures a seed and every result of its forms, each once as a crawl would.
func (b *testCapturer) followForms(t *testing.T, seed string) (results []*Result) {
	t.Helper()
	seen := map[string]bool{}
	for queue := []Request{{URL: seed, Seed: true}}; len(queue) > 0; queue = queue[1:] {
		if len(results) == 30 {
			t.Fatal("the forms lead on without end")
		}
		result := b.request(t, queue[0], archive.Complete)
		results = append(results, result)
		for _, link := range result.Links {
			if name := formurl.WithoutPayload(link); name != link && !seen[name] {
				seen[name] = true
				queue = append(queue, Request{URL: link, Referer: seed})
			}
		}
	}
	return results
}

func titlesOf(results []*Result) string {
	var titles []string
	for _, result := range results {
		titles = append(titles, result.Page.Title)
	}
	slices.Sort(titles)
	return strings.Join(slices.Compact(titles), " ")
}

// viewState is large, differs each time, and holds the page's number.
func viewState(number int) string {
	var state strings.Builder
	for range 1000 {
		state.WriteString(rand.Text() + "+/")
	}
	return fmt.Sprintf(`<input type=hidden name=__VIEWSTATE value="%s.%d">`, &state, number)
}

func numberInState(r *http.Request) int {
	_, written, _ := strings.Cut(r.PostFormValue("__VIEWSTATE"), ".")
	number, _ := strconv.Atoi(written) // 0 on the first visit
	return number
}

func TestPostbackPagingIsFollowedAndReplays(t *testing.T) {
	t.Parallel()
	site := fixture.Serve(t, fixture.Files{"/list.aspx": func(w http.ResponseWriter, r *http.Request) {
		number, _ := strconv.Atoi(cmp.Or(strings.TrimPrefix(r.PostFormValue("argument"), "Page$"), "1"))
		if r.Method == http.MethodPost && (numberInState(r) == 0 || r.PostFormValue("target") != "grid") {
			t.Errorf("the site got %.200s", r.PostForm.Encode())
		}
		fmt.Fprintf(w, `<!doctype html><title>%d</title><form id=f method=post><input type=hidden name=target>
			<input type=hidden name=argument>%s<input name=q><input type=password name=pass><img src="/%[1]d.png">
			<a href="javascript:post('grid$row2$lnkDelete', '')">Weg damit</a>
			<script>function post(t, a) { f.elements.target.value = t; f.argument.value = a; f.submit() }</script>`,
			number, viewState(number))
		for _, other := range []int{number - 1, number + 1} {
			if other >= 1 && other <= 3 {
				fmt.Fprintf(w, `<a href="javascript:post('grid', 'Page$%d')">%[1]d</a> `, other)
			}
		}
	}})
	b := newTestCapturer(t, Options{Mode: Auto})
	results := b.followForms(t, site.URL("/list.aspx"))
	if titlesOf(results) != "1 2 3" || len(results) != 4 {
		t.Fatalf("got the pages %q in %d captures", titlesOf(results), len(results))
	}
	if problems := fmt.Sprint(results[0].Page.Problems); !strings.Contains(problems, `it says "delete"`) {
		t.Errorf("the deletion is not listed in %s", problems)
	}
	before := len(site.Requests())
	last := results[len(results)-1].Page
	replay := b.replay(t, b.dir(), &last)
	wantGaps(t, replay)
	if replay.Page.Title != last.Title || len(site.Requests()) != before || len(last.URL) > 200 {
		t.Errorf("page %s, with a URL of %d bytes, replays as %q", last.Title, len(last.URL), replay.Page.Title)
	}
}

func TestAButtonThatStepsOnIsFollowedToTheEnd(t *testing.T) {
	t.Parallel()
	for _, label := range []string{"Next", "Következő"} {
		site := fixture.Serve(t, fixture.Files{"/": func(w http.ResponseWriter, r *http.Request) {
			number := min(numberInState(r)+1, 5)
			fmt.Fprintf(w, `<!doctype html><meta charset=utf-8><title>%d</title><form method=post>%s<input type=submit name=b1 value=%s>`,
				number, viewState(number), label)
		}})
		b := newTestCapturer(t, Options{Mode: Classic})
		results := b.followForms(t, site.URL("/"))
		if titlesOf(results) != "1 2 3 4 5" {
			t.Errorf("%s: got the pages %q", label, titlesOf(results))
		}
		if replay := b.replay(t, b.dir(), &results[2].Page); replay.Page.Title != "3" {
			t.Errorf("%s: page 3 replays as %q", label, replay.Page.Title)
		}
	}
}

func echoFields(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/html; charset=windows-1252")
	fmt.Fprintf(w, "<title>%s%s</title>", r.PostFormValue("year"), r.PostFormValue("kind"))
}

const choiceForm = `<!doctype html><title>form</title><form method=post action=/minutes>
	<select name=year><option>2001<option>2002<option disabled>2003</select>
	<input type=radio name=kind value=a checked><input type=radio name=kind value=b><input type=submit value=Submit></form>`

func TestEachChoiceOfAFormIsSent(t *testing.T) {
	t.Parallel()
	site := fixture.Serve(t, fixture.Files{"/": choiceForm, "/minutes": echoFields, "/onchange": `<!doctype html><title>form</title>
		<form method=post action=/minutes><select name=year onchange="form.submit()"><option>2001<option>2002</select>
		<select name=kind onchange="form.submit()"><option>a<option>b</select></form>`})
	for _, c := range []struct {
		mode       Mode
		path, want string
	}{
		{Classic, "/", "2001a 2001b 2002a 2002b form"},
		{Browser, "/", "2001a 2001b 2002a 2002b form"},
		{Browser, "/onchange", "2001a 2001b 2002a form"},
	} {
		results := newTestCapturer(t, Options{Mode: c.mode}).followForms(t, site.URL(c.path))
		if got := titlesOf(results); got != c.want {
			t.Errorf("%s in %s mode: got the pages %q, want %q", c.path, c.mode, got, c.want)
		}
	}
}

func TestAPageThatIsCapturedAloneSaysWhatItsFormsHide(t *testing.T) {
	t.Parallel()
	site := fixture.Serve(t, fixture.Files{"/": choiceForm})
	result := newTestCapturer(t, Options{Mode: Classic}).request(t, Request{URL: site.URL("/"), Seed: true, Alone: true}, archive.Partial)
	wantText(t, result.Page.Reason, "(4)", "a crawl")
}

func TestWithALoginADoubtfulFormWaitsToBeAllowed(t *testing.T) {
	t.Parallel()
	const pager = `<form method=post action=/x><input type=hidden name=page value=2><button>2</button>`
	site := fixture.Serve(t, fixture.Files{"/": choiceForm + pager})
	options := Options{Mode: Classic, Header: http.Header{"Authorization": {"Bearer member"}}}
	held := newTestCapturer(t, options).capture(t, site.URL("/"), archive.Complete)
	if len(held.Links) != 1 || len(held.Withheld) != 4 || len(held.Page.Problems) != 1 {
		t.Fatalf("got the links %q, and the problems %+v", held.Links, held.Page.Problems)
	}
	options.AllowDoubtful = []*regexp.Regexp{regexp.MustCompile(held.Page.Problems[0].Pattern)}
	if allowed := newTestCapturer(t, options).capture(t, site.URL("/"), archive.Complete); len(allowed.Links) != 5 {
		t.Errorf("once allowed, the links are %q", allowed.Links)
	}
}

func TestAPageCannotForgeAFormsLink(t *testing.T) {
	t.Parallel()
	site := fixture.Serve(t, fixture.Files{"/": choiceForm, "/minutes": echoFields})
	b := newTestCapturer(t, Options{Mode: Classic})
	site.Add(fixture.Files{"/forger": `<!doctype html><a href="` + b.capture(t, site.URL("/"), archive.Complete).Links[0] + `">Here</a>`})
	b.request(t, Request{URL: b.capture(t, site.URL("/forger"), archive.Complete).Links[0]}, archive.Complete)
	if method := site.Requests("/minutes")[0].Method; method != http.MethodGet {
		t.Errorf("the link was followed by %s", method)
	}
}

func TestEveryRowsPostbackIsALink(t *testing.T) {
	t.Parallel()
	const rows = 30
	page := `<!doctype html><form id=f method=post><input type=hidden name=row></form>
		<script>function post(row) { f.row.value = row; f.submit() }</script><table>`
	for i := range rows {
		page += fmt.Sprintf(`<tr><td>Meeting %d<td><a href="javascript:post('grid$ctl%02[1]d$link')">Details</a>`, i)
	}
	site := fixture.Serve(t, fixture.Files{"/": page})
	if links := newTestCapturer(t, Options{}).capture(t, site.URL("/"), archive.Complete).Links; len(links) != rows {
		t.Errorf("got %d links, want %d", len(links), rows)
	}
}
