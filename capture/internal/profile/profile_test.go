package profile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/copal-archive/copal/internal/net/cookies"
	"github.com/copal-archive/copal/internal/net/weburl"
)

func load(t *testing.T, text string) (*Profile, error) {
	path := filepath.Join(t.TempDir(), "cookies.txt")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(path)
}

func TestCookiesAsPeopleSaveThem(t *testing.T) {
	const clean = "# Netscape HTTP Cookie File\n\n.a.test\tTRUE\t/\tFALSE\t0\twide\t1 2\n" +
		"#HttpOnly_www.a.test\tFALSE\t/in\tTRUE\t4102444800\tnarrow\t\na.test\tFALSE\t/\tFALSE\t1\told\t3\n"
	u, _ := weburl.Parse("https://www.a.test/in/")
	for name, text := range map[string]string{
		"clean": clean, "Windows": "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"), "pasted": strings.ReplaceAll(clean, "\t", "    "),
		"lower case":   strings.NewReplacer("TRUE", "true", "FALSE", "False").Replace(clean),
		"wget's":       strings.ReplaceAll(clean, "www.a.test", "www.a.test:8443"),
		"milliseconds": strings.ReplaceAll(clean, "4102444800", "4102444800000.5"), "no expiry": strings.Replace(clean, "\t0\t", "\t\t", 1),
	} {
		p, err := load(t, text)
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got := cookies.New(p.Cookies(nil)).Header(u); got != "narrow=; wide=1 2" || !p.Covers(u) {
			t.Errorf("%s: %q", name, got)
		}
	}
}

func TestOtherFilesAreRefusedWithoutQuotingThem(t *testing.T) {
	for text, want := range map[string]string{
		"\nsession=secret": "line 2", `[{"name": "a", "value": "secret"}]`: "Netscape", `{"copal_profile": 2}`: "upgrade", "": "no cookies",
		"a.test\tFALSE\t/\tFALSE\t1\tname\tsecret": "expired", "a.test\tFALSE\t/\tFALSE\t4,102,444,800\tname\tsecret": "line 1",
	} {
		if _, err := load(t, text); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestALargeItemIsKeptWhereItMayBeTheLogin(t *testing.T) {
	stored := Storage{Local: map[string]string{"token": "t-1", "state": strings.Repeat("x", 9000)}}
	path := filepath.Join(t.TempDir(), "me.json")
	err := File{
		Logins:  []Login{{Site: "wiki.test", Signs: &Signs{Page: "https://wiki.test/"}}, {Site: "app.test"}},
		Storage: map[string]Storage{"https://wiki.test": stored, "https://app.test": stored},
	}.Save(path)
	if err != nil {
		t.Fatal(err)
	}
	p, err := Load(path)
	if err != nil {
		t.Fatal(err)
	}
	wiki, app := p.Storage()["https://wiki.test"].Local, p.Storage()["https://app.test"].Local
	if len(wiki) != 1 || wiki["token"] != "t-1" || len(app) != 2 {
		t.Errorf("the wiki is given %d items, and the app %d", len(wiki), len(app))
	}
}
