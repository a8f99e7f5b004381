package forms

import (
	"strings"
	"testing"

	"github.com/copal-archive/copal/internal/classify/sideeffect"
	"github.com/copal-archive/copal/internal/format/extract"
	"github.com/copal-archive/copal/internal/net/weburl"
)

func submissionsOf(t *testing.T, markup string) []Submission {
	t.Helper()
	u, err := weburl.Parse("http://site.test/a")
	if err != nil {
		t.Fatal(err)
	}
	found, err := extract.PostForms(strings.NewReader(markup), extract.Source{URL: u, ContentType: "text/html; charset=utf-8"})
	if err != nil {
		t.Fatal(err)
	}
	return Page{URL: u}.Submissions(found)
}

func hidden(name, value string) string {
	return "<input type=hidden name=" + name + " value=" + value + ">"
}

func TestVerdicts(t *testing.T) {
	const (
		reads, unclear, held = "reads", "unclear", "held"
		years                = "<select name=year><option>2001<option>2002</select>"
	)
	for form, want := range map[string]string{
		">" + hidden("page", "2") + "<button>2":                                         reads,
		">" + hidden("page", "2") + hidden("order", "date") + "<button>Weiter":          reads,
		">" + hidden("doc", "7") + hidden("csrf", "a8Kq2mZ0") + "<button>View document": reads,
		"action=/search>" + years + "<button>OK":                                        reads,
		">" + years + "<input type=submit>":                                             unclear,
		">" + years + "<input name=q><button>Näytä":                                     unclear,
		">" + hidden("doc", "7") + "<button>Pöytäkirja":                                 unclear,
		">" + hidden("id", "7") + "<button>Delete":                                      held,
		">" + hidden("id", "7") + "<button>➤":                                           held,
		">" + hidden("id", "7") + "<button>Submit":                                      held,
		">" + hidden("id", "7") + "<button>Decline":                                     held,
		">" + hidden("_method", "delete") + "<button>Show":                              held,
		">" + hidden("_method", "patch") + "<button>Show":                               held,
		">" + hidden("action", "approve") + "<button>Hyvä":                              held,
		">" + hidden("rating", "3") + "<button>3":                                       held,
		">" + hidden("add-to-cart", "3") + "<button>Koriin":                             held,
		">" + hidden("lang", "de") + "<button>Deutsch":                                  held,
		"action=/posts/3/archive><button>Arkistoi":                                      held,
		"action=/cart/add>" + hidden("id", "7") + "<button>Koriin":                      held,
		"class=poll>" + years + "<button>Show results":                                  held,
		"><input type=radio name=opt value=1><button>Äänestä":                           held,
		"><button name=btnRemove>Pois":                                                  held,
		`onsubmit="return confirm('?')"><button>Show`:                                   held,
		"><select name=currency><option>EUR<option>USD</select><button>Go":              held,
		"><input type=email name=mail><button>Next":                                     held,
	} {
		submissions := submissionsOf(t, "<form method=post "+form)
		if len(submissions) == 0 {
			t.Errorf("%s: there is no submission", form)
		}
		for _, s := range submissions {
			if got := []string{reads, unclear, held, held}[s.Verdict]; got != want {
				t.Errorf("%s: got %s (%s), want %s", form, got, s.Reason, want)
			}
		}
	}
}

func TestWhatIsNotForAReaderToSendAsItIs(t *testing.T) {
	for _, form := range []string{
		`<form><select name=year><option>1</select><button>Show`,
		`<form method=post><input name=q><button>Search`,
		`<form method=post><textarea name=text></textarea><button>Show`,
		`<form method=post action=//other.test/><button>Show`,
		`<form method=post><button disabled>Show</button><button type=button>Show`,
	} {
		if got := submissionsOf(t, form); len(got) > 0 {
			t.Errorf("%s: got %+v", form, got)
		}
	}
}

func TestIdentity(t *testing.T) {
	id := func(fields string) string { return submissionsOf(t, "<form method=post>"+fields)[0].ID }
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{hidden("__VIEWSTATE", "one") + "<button>Show", hidden("__VIEWSTATE", "two") + "<button>Show", true},
		{hidden("x", "q8Zk20aPw7Lm") + "<button>Show", hidden("x", "7Hs0pQ2xV9bN") + "<button>Show", true},
		{"<button name=grid$ctl03>4", "<button name=grid$ctl04>4", true},
		{"<button name=north>4", "<button name=south>4", false},
		{hidden("state", "OH") + "<button>Show", hidden("state", "NY") + "<button>Show", false},
		{hidden("docId", "q8Zk20aPw7Lm") + "<button>Show", hidden("docId", "7Hs0pQ2xV9bN") + "<button>Show", false},
		{"<li>May <button name=row1>Show", "<li>June <button name=row1>Show", false},
	} {
		if same := id(c.a) == id(c.b); same != c.same {
			t.Errorf("%s and %s: the same is %t", c.a, c.b, same)
		}
	}
}

func TestTheBodyIsABrowsers(t *testing.T) {
	got := submissionsOf(t, `<table><form method=post accept-charset=latin1 id=f><tr><td><input type=hidden name=a value="å b">
		<input type=checkbox name=on checked><input type=checkbox name=off><input type=image name=go alt=Show></form></table>
		<input type=hidden form=f name=z value=1>`)
	if want := "a=%E5+b&on=on&go.x=0&go.y=0&z=1"; len(got) != 1 || got[0].Form.Body() != want || got[0].Verdict != sideeffect.Reads {
		t.Errorf("got %+v, want the body %s", got, want)
	}
}
