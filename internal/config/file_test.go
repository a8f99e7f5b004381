package config

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/alecthomas/kong"
)

func TestTheManualsExampleIsRead(t *testing.T) {
	manual, err := os.ReadFile("../../docs/job-files.md")
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	_ = os.Mkdir("jobs", 0o700)
	_ = os.WriteFile("jobs/job.yaml", regexp.MustCompile("(?s)```yaml\n(.*?)```").FindSubmatch(manual)[1], 0o600)
	_ = os.WriteFile("jobs/terms.txt", []byte("resin\n"), 0o600)
	var c Crawl
	parser := kong.Must(&c)
	if _, err := parser.Parse(nil); err != nil {
		t.Fatal(err)
	}
	if err := c.Load("jobs/job.yaml", parser.Model.Flags, nil); err != nil {
		t.Fatal(err)
	}
	got := fmt.Sprintln(c.Output, c.File, c.Scope, c.Exclude, c.LinkedFiles, c.Sitemaps, c.Given(),
		*c.Listed[1].Overrides.Depth, c.Forms[0].Terms, c.Metadata["subject"])
	const want = `jobs/elections jobs/more-seeds.csv host [/print/ \?share=] false true ` +
		`[https://example.org/ https://news.example/politics/] 2 [amber copal resin] elections; parties` + "\n"
	if got != want || c.Delay != 2*time.Second || c.Check() != nil {
		t.Errorf("got  %swant %s%v", got, want, c.Check())
	}
}

func TestErrorsNameTheirLineAndTheFix(t *testing.T) {
	for text, want := range map[string]string{
		"depth: 1\nexlude: a": `:2: there is no key "exlude" here: did you mean "exclude"?`,
		"scope: site":         ":1: scope must be one of page, prefix",
		"\ndelay: 5":          ":2: write delay",
		"delay: [1s, 2s]":     ":1: a single value",
		"wacz: perhaps":       ":1: wacz",
		"exclude:\n- a\n- (":  ":3: exclude",
		"exclude: ''":         "every URL",
		"limit-size: 1,5GB":   "1.5GB",
		"limit: 1,000":        "digits alone", "limit-time: 2d": "48h", "exclude: “/print/”": "straight quotes", "exclude: /a/, /b/": "by itself",
		"metadata:\n  title: Report #3": ":2: \"#3\" is taken for a comment", "json: true": `the nearest is`,
		"version: 2":                               "upgrade",
		"seeds:\n- url: a.example\n  deep: 2":      `:3: there is no key "deep" here: the nearest is "depth"`,
		"seeds: [{depth: 2}]":                      "a url is missing",
		"depth: 1\nseeds: {url: a.test, depth: 2}": "raise that",
		"forms: {url: a.example}":                  "nothing to search for",
		"metadata: {titel: A}":                     `did you mean "title"?`,
	} {
		if _, err := Parse("job", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestMetadataKeysBecomeWarcinfoFields(t *testing.T) {
	c, err := Parse("job", []byte("metadata: {is-part-of: Elections}"))
	if err != nil {
		t.Fatal(err)
	}
	if got := c.Metadata["isPartOf"]; got != "Elections" {
		t.Errorf("isPartOf is %q", got)
	}
}
