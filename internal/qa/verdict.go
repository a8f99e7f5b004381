package qa

import (
	"maps"
	"net/http"
	"slices"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/capture"
)

// findingsOf returns all that the page's verdict says it lacks, and what its replay has found besides. The gaps come first.
func findingsOf(page *archive.Page, replay *capture.Replay) []capture.Finding {
	if page.Outcome == "" && replay.Page.Outcome == archive.Blocked { // another tool did not notice
		page = &replay.Page
	}
	var findings []capture.Finding
	if page.Outcome == "" || page.Outcome.HasPage() { // what a wall or an error page lacks does not matter
		findings = slices.Clone(replay.Findings)
	}
	for _, lack := range page.Lacks() {
		isSame := func(f capture.Finding) bool {
			return f.Gap && f.URL == lack.URL && f.Method == lack.Method && lack.Cause != archive.Unfinished
		}
		if !slices.ContainsFunc(findings, isSame) {
			findings = append(findings, findingOf(lack, page, replay))
		}
	}
	return append(gapsIn(findings), slices.DeleteFunc(findings, func(f capture.Finding) bool { return f.Gap })...)
}

var findingKinds = map[archive.Cause]capture.FindingKind{
	archive.Denied: capture.Denied, archive.Unfinished: capture.Unfinished, archive.HTTPError: capture.Errored,
	archive.Broken: capture.Truncated, archive.Cut: capture.Truncated,
}

func findingOf(lack archive.Problem, page *archive.Page, replay *capture.Replay) capture.Finding {
	f := capture.Finding{
		Kind: capture.Missing, URL: lack.URL, Method: lack.Method, Type: lack.Type, Reason: lack.Reason,
		Gap: true, Patchable: lack.Pattern == "",
	}
	if kind, ok := findingKinds[lack.Cause]; ok {
		f.Kind = kind
	}
	_, isHeld := replay.Served[lack.URL]
	if page.Outcome.LacksPage() {
		f.Status = page.Status
	} else if isHeld && lack.Cause != archive.Unfinished {
		f.Reason += "; the archive has it from another capture, and a patch checks that the page works with it"
	}
	return f
}

func gapsIn(findings []capture.Finding) []capture.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f capture.Finding) bool { return !f.Gap })
}

// revised returns the page's record with what an offline replay has shown: the gaps that are closed, and new ones.
// A shortfall stays unless isFinished, since only a patch goes further than the capture did.
func revised(page *archive.Page, offline *capture.Replay, isFinished bool) *archive.Page {
	if !page.Outcome.HasPage() {
		return page
	}
	p, shortfall, gaps := *page, page.Shortfall(), gapsIn(offline.Findings)
	p.Problems, p.Resources = slices.Clone(p.Problems), maps.Clone(p.Resources)
	isFound := func(problem archive.Problem) bool {
		return slices.ContainsFunc(gaps, func(f capture.Finding) bool { return f.URL == problem.URL && f.Method == problem.Method })
	}
	for i, problem := range p.Problems {
		if entry, ok := offline.Served[problem.URL]; ok && problem.Gap && !isFound(problem) {
			p.Mend(i, entry)
		}
	}
	p.Problems = slices.DeleteFunc(p.Problems, func(problem archive.Problem) bool { return problem.Gap && problem.Cause == archive.Missing })
	for _, f := range gaps {
		isListed := func(problem archive.Problem) bool {
			return problem.Gap && problem.URL == f.URL && problem.Method == f.Method
		}
		if !slices.ContainsFunc(p.Problems, isListed) {
			found := archive.Problem{URL: f.URL, Method: f.Method, Type: f.Type, Cause: archive.Missing, Reason: f.Reason, Gap: true}
			p.Problems = append(p.Problems, found)
		}
	}
	for url, resource := range offline.Page.Resources {
		if held, ok := p.Resources[url]; p.Resources != nil && resource.Status < http.StatusBadRequest && (!ok || held.Status > resource.Status) {
			p.Resources[url] = resource
		}
	}
	if isFinished {
		shortfall = ""
	}
	p.Decide(shortfall)
	return &p
}
