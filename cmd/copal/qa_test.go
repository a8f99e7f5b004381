package main

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/copal-archive/copal/capture"
	"github.com/copal-archive/copal/internal/fixture"
	"github.com/copal-archive/copal/internal/qa"
)

// externalRecord is a response as another tool would write it, on a day in 2014.
func externalRecord(url, day, response string, fields ...string) string {
	return fmt.Sprintf("WARC/1.0\r\nWARC-Type: response\r\nWARC-Record-ID: <urn:x:%x>\r\nWARC-Date: 2014-%sT12:00:00Z\r\n"+
		"WARC-Target-URI: %s\r\n%sContent-Type: application/http; msgtype=response\r\nContent-Length: %d\r\n\r\n%s\r\n\r\n",
		url+day, day, url, strings.Join(append(fields, ""), "\r\n"), len(response), response)
}

func response(status int, contentType, body string) string {
	return fmt.Sprintf("HTTP/1.1 %d X\r\nContent-Type: %s\r\nContent-Length: %d\r\n\r\n%s", status, contentType, len(body), body)
}

func externalPage(url, markup string) string {
	return externalRecord(url, "01-26", response(200, "text/html", markup))
}

func resultsIn(t *testing.T, lines []byte) map[string]qa.Result {
	t.Helper()
	results := map[string]qa.Result{}
	for line := range bytes.Lines(lines) {
		var r qa.Result
		if err := json.Unmarshal(line, &r); err != nil {
			t.Fatalf("%q: %v", line, err)
		}
		if _, twice := results[r.URL]; twice {
			t.Errorf("%s has two results", r.URL)
		}
		results[r.URL] = r
	}
	return results
}

// results returns what qa --json printed, by URL.
func (in *invocation) results() map[string]qa.Result { return resultsIn(in.t, in.stdout.Bytes()) }

// wantFindings takes each as "KIND PATH".
func wantFindings(t *testing.T, site *fixture.Site, findings []capture.Finding, want ...string) {
	t.Helper()
	var got []string
	for _, f := range findings {
		got = append(got, fmt.Sprint(f.Kind, " ", strings.TrimPrefix(f.URL, site.URL(""))))
	}
	slices.Sort(got)
	if !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		t.Errorf("got %q, want %q: %+v", got, want, findings)
	}
}

func TestQATellsGapsFromFalseAlarmsInAnExternalFile(t *testing.T) {
	u := newUser(t)
	site := fixture.Serve(t, nil)
	const title = `</title><script>alert(1)</script>`
	image := response(200, "image/gif", "GIF89a, and then some")
	u.write("old.warc", externalPage(site.URL("/whole"), "<script src=/decoded.js></script>")+
		externalRecord(site.URL("/decoded.js"), "01-26",
			"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nTransfer-Encoding: chunked\r\n\r\ndocument.title = 'Ran'")+
		externalPage(site.URL("/"), `<img src=/absent.png><img src=/dead.gif><img src=/busy.gif><img src=/cut.gif>
			<img src=/short.gif><img src=/late.gif><img src="/pixel.gif?page=home">
			<script>document.title = "`+strings.ReplaceAll(title, "/", `\/`)+`"; fetch("/feed?_=" + Date.now())</script>
			<script>absent()</script>`)+
		externalRecord(site.URL("/dead.gif"), "01-26", response(404, "text/plain", "No"))+
		externalRecord(site.URL("/busy.gif"), "01-26", response(503, "text/plain", "Later"))+
		externalRecord(site.URL("/cut.gif"), "01-26", image[:len(image)-5], "WARC-Truncated: length")+
		externalRecord(site.URL("/short.gif"), "01-26", image[:len(image)-5])+
		externalRecord(site.URL("/late.gif"), "01-29", image)+
		externalRecord(site.URL("/feed?_=1"), "01-26", response(200, "application/json", "[]")))

	run := u.run(exitIncomplete, "qa", "old.warc", "--json", "--allow-private").says("2 pages replayed: 4 gaps on 1 page.", "up to 3 days")
	r := run.results()[site.URL("/")]
	wantFindings(t, site, r.Findings[:r.Gaps], "missing /absent.png", "error /busy.gif", "truncated /cut.gif", "truncated /short.gif")
	wantText(t, fmt.Sprint(r.Findings[r.Gaps:]), "loose "+site.URL("/feed?_=13907"), "the live site answered so too", "it is a tracker's")
	wantText(t, fmt.Sprint(r.NewScriptErrors), "absent is not defined")
	if r.SpreadSeconds != 3*24*3600 || r.Title != title || len(site.Requests()) > 0 {
		t.Errorf("the spread is %d s and the title %q, and the origin had %+v", r.SpreadSeconds, r.Title, site.Requests())
	}
	if got := run.results()[site.URL("/whole")].Title; got != "Ran" {
		t.Errorf("a script that was stored decoded did not run: the title is %q", got)
	}

	rows, err := csv.NewReader(strings.NewReader(u.read("copal-qa/gaps.csv"))).ReadAll()
	if err != nil || len(rows) != 5 {
		t.Errorf("gaps.csv has %q: %v", rows, err)
	}
	wantText(t, u.read("copal-qa/gaps.csv"), site.URL("/")+",2014-01-26T12:00:00Z,"+site.URL("/busy.gif")+",GET,image,error,503,")
	wantText(t, u.read("copal-qa/results.jsonl"), `{"version":1,`, site.URL("/absent.png"))
	report := u.read("copal-qa/report.html")
	wantText(t, report, "&lt;script&gt;alert(1)", r.Replayed)
	if strings.Contains(report, "<script") || strings.Index(report, site.URL("/absent.png")) > strings.Index(report, site.URL("/whole")) {
		t.Errorf("the report has a script, or the worst page is not first:\n%s", report)
	}
	u.wantNoTemporaryFiles()
}

func TestQAReportsRefreshesThatLeadToGapsOrOtherTimes(t *testing.T) {
	u := newUser(t)
	site := fixture.Serve(t, nil)
	refresh := func(to string) string { return `<meta http-equiv=refresh content="` + to + `">` }
	u.write("old.warc", externalPage(site.URL("/slow"), refresh("900; url=/nowhere"))+
		externalPage(site.URL("/quick"), refresh("0; url=/void"))+
		externalPage(site.URL("/jump"), refresh("900; url=/autumn"))+externalPage(site.URL("/leap"), refresh("0; url=/autumn"))+
		externalRecord(site.URL("/header"), "01-26", "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nRefresh: 900; url=/nowhere\r\n\r\nHello")+
		externalRecord(site.URL("/autumn"), "10-01", response(200, "text/html", "Leaves")))
	results := u.run(exitIncomplete, "qa", "old.warc", "--json").says("3 gaps on 3 pages", "A jump in time", "2014-10-01").results()
	for path, want := range map[string]string{
		"/slow": "missing /nowhere", "/header": "missing /nowhere", "/quick": "missing /void",
		"/jump": "time-jump /autumn", "/leap": "time-jump /autumn",
	} {
		findings := slices.DeleteFunc(results[site.URL(path)].Findings, func(f capture.Finding) bool { return f.Excuse != "" })
		wantFindings(t, site, findings, want)
	}
}

func TestQAComparesWithTheCaptureAndOnlyHints(t *testing.T) {
	u := newUser(t)
	site := fixture.Serve(t, fixture.Files{
		"/steady": `<h1>Amber</h1><script>always()</script>`,
		"/varying": `<body><script>if (navigator.language != "en-US") {
			document.body.style.background = "navy"; document.write("Rav"); newError()
		} else document.write("Amber")</script>`,
	})
	u.run(exitOK, "capture", site.URL("/steady"), site.URL("/varying"), "-o", "out")
	results := u.run(exitOK, "qa", "out", "--json", "--language", "nb").results()
	steady, varying := results[site.URL("/steady")], results[site.URL("/varying")]
	if *steady.ScreenshotLikeness != 1 || *steady.TextLikeness != 1 || len(steady.Hints)+len(steady.NewScriptErrors) > 0 {
		t.Errorf("the steady page has %+v", steady)
	}
	wantText(t, fmt.Sprint(varying.Hints, varying.NewScriptErrors), "text differs", "looks different", "newError is not defined")
	wantText(t, u.read("out/qa/report.html"), `src="`+varying.Captured, `src="`+varying.Replayed)
	wantText(t, u.read("out/qa/"+varying.Captured)+u.read("out/qa/"+varying.Replayed), "\xff\xd8")
}

func TestQASamplesAndResumes(t *testing.T) {
	u := newUser(t)
	site := fixture.Serve(t, fixture.Files{"/5.png": hangOnce(fixture.PNG("5"))})
	var file string
	for n := range 6 {
		file += externalPage(site.URL(fmt.Sprint("/", n)), fmt.Sprintf("<img src=/%d.png>", n))
	}
	u.write("old.warc", file)
	sample := u.run(exitIncomplete, "qa", "old.warc", "--mode", "classic", "--sample", "2", "--json").results()
	if len(sample) != 2 || sample[site.URL("/2")].Gaps != 1 || sample[site.URL("/5")].Gaps != 1 {
		t.Errorf("the sample is %+v", sample)
	}

	args := []string{"qa", "old.warc", "--mode", "classic", "--patch", "-o", "out", "--allow-private", "--per-host", "6", "--json"}
	first := u.start(args...)
	fixture.Await(t, "all pages but the last", func() bool {
		results, _ := os.ReadFile(u.path("out/qa/results.jsonl.open"))
		return site.Hits("/5.png") > 0 && bytes.Count(results, []byte("\n")) == 6
	})
	if err := first.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	first.wait(exitInterrupted).says("Stopped at 5 of 6 pages")
	wantText(t, u.read("out/qa/report.html"), "goes on from here")
	u.write("out/qa/results.jsonl.open", u.read("out/qa/results.jsonl.open")+`{"pageid":"cut by a ki`)

	if second := u.run(exitOK, args...).says("6 pages replayed: 0 gaps", "Before patching: 6 gaps").results(); len(second) != 1 {
		t.Errorf("the second run did %+v", second)
	}
	if _, lines, _ := strings.Cut(u.read("out/qa/results.jsonl"), "\n"); len(resultsIn(t, []byte(lines))) != 6 {
		t.Errorf("the results are %s", lines)
	}
}

func TestQASaysWhenItCheckedNothing(t *testing.T) {
	u := newUser(t)
	u.write("old.warc", externalRecord(fixture.Serve(t, nil).URL("/a.txt"), "01-26", response(200, "text/plain", "Text")))
	u.write("notes.txt", "No archive")
	u.run(exitOK, "qa", "old.warc", "--mode", "classic").says("No page was found")
	u.run(exitCouldNotRun, "qa", "notes.txt", "--mode", "classic").says("no WARC")
	u.run(exitCouldNotRun, "qa", "absent.warc").says("absent.warc")
	u.run(exitUsage, "qa", "old.warc", "--sample=-1").says("--sample")
}
