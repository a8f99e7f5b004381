package capture

import "github.com/copal-archive/copal/capture/internal/verdict"

// A Finding is a request that a replay could not answer just so. It has the request's URL, its Kind and a Reason;
// Gap says that a reader would miss it, Excuse why a reader would not, and Patchable that a patch may help.
type Finding = verdict.Finding

// A FindingKind says what is the matter with a resource in replay.
type FindingKind = verdict.FindingKind

// The kinds of finding.
const (
	Missing   = verdict.Missing   // the archive has nothing for it; in a patch, nor has the live web
	Errored   = verdict.Errored   // it is archived as an error
	Truncated = verdict.Truncated // only a part of it is archived
	Fuzzy     = verdict.Fuzzy     // it was matched loosely: without its cache busters or session, or in another size
	TimeJump  = verdict.TimeJump  // a refresh leads to a capture from a distant time

	Denied     = verdict.Denied     // the site would not show the page
	Unfinished = verdict.Unfinished // a limit ended the page's capture
)
