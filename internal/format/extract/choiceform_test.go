package extract

import (
	"slices"
	"strings"
	"testing"

	"github.com/copal-archive/copal/internal/net/weburl"
)

func TestAChoiceFormKnowsItsOwnLinks(t *testing.T) {
	page, _ := weburl.Parse("http://a.test/shop?old=1")
	forms, err := ChoiceForms(strings.NewReader(`<meta charset=utf-8><form method=POST><select name=no><option>1</select></form>
		<form><input name=q></form><form><input type=hidden name=id value="a b"><input type=submit name=go>
		<select name=by><option>name<option selected>größe<option disabled>no</select><select name=n><option>1<option>2</select></form>`),
		Source{URL: page, ContentType: "text/html"})
	if err != nil || len(forms) != 1 {
		t.Fatalf("%d forms, %v", len(forms), err)
	}
	want := []string{"http://a.test/shop?id=a+b&by=name&n=1", "http://a.test/shop?id=a+b&by=gr%C3%B6%C3%9Fe&n=1"}
	if got := forms[0].Links("by"); !slices.Equal(got, want) {
		t.Errorf("the links are %q", got)
	}
	for target, want := range map[string]string{
		"?id=a+b&by=name&n=2": "by n", "?n=1&by=name&id=a%20b": "by", "?id=a+b&by=gr%C3%B6%C3%9Fe&n=1": "",
		"?id=c&by=name&n=1": "no", "?id=a+b&by=name": "no", "?id=a+b&by=name&n=1&page=2": "no", "/other?id=a+b&by=name&n=1": "no",
	} {
		u, _ := page.Resolve(target)
		got := "no"
		if changed, ok := forms[0].Match(u); ok {
			got = strings.Join(changed, " ")
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", target, got, want)
		}
	}
}
