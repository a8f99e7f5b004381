package verdict

// A FindingKind says what is the matter with a resource in replay.
type FindingKind string

// The kinds of finding.
const (
	Missing   FindingKind = "missing"   // the archive has nothing for it; in a patch, nor has the live web
	Errored   FindingKind = "error"     // it is archived as an error
	Truncated FindingKind = "truncated" // only a part of it is archived
	Fuzzy     FindingKind = "loose"     // it was matched without its cache busters
	TimeJump  FindingKind = "time-jump" // a refresh leads to a capture from a distant time

	Denied     FindingKind = "blocked"    // the site would not show the page
	Unfinished FindingKind = "unfinished" // a limit ended the page's capture
)

// A Finding is a request that a replay could not answer just so.
type Finding struct {
	Kind    FindingKind `json:"kind"`
	URL     string      `json:"url"`
	Method  string      `json:"method,omitempty"` // if not GET
	Type    string      `json:"type,omitempty"`
	AskedBy string      `json:"asked_by,omitempty"` // the document, style sheet or manifest
	Status  int         `json:"status,omitempty"`
	Reason  string      `json:"reason"`

	Gap       bool   `json:"gap,omitempty"`    // a reader would miss it
	Excuse    string `json:"excuse,omitempty"` // why a reader would not
	Patchable bool   `json:"patchable,omitempty"`
	Gone      bool   `json:"-"` // in a patch: the live web has it no more, so another try is of no use
}
