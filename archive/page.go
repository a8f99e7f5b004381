package archive

import "time"

// An Outcome says how the capture of a page ended.
type Outcome string

// The outcomes of a page.
const (
	Complete Outcome = "complete" // nothing that a reader would miss is missing
	Partial  Outcome = "partial"  // something that a reader would miss could not be fetched
	Blocked  Outcome = "blocked"  // the site would not show the page
	Failed   Outcome = "failed"   // the page itself could not be fetched
	Skipped  Outcome = "skipped"  // there was no page to capture, or a rule said not to
)

// A Page describes one capture of one URL. It is stored as JSON in the
// record urn:pageinfo:URL, under the names that Browsertrix's tools read.
type Page struct {
	Version  int       `json:"version"` // of this format; set by WritePage
	ID       string    `json:"pageid"`
	URL      string    `json:"url"`
	FinalURL string    `json:"final_url,omitempty"` // where redirects led, if elsewhere
	Time     time.Time `json:"ts"`                  // the WARC-Date of the response to URL, if there is one
	Seconds  float64   `json:"seconds"`
	Seed     bool      `json:"seed,omitempty"`
	Term     string    `json:"term,omitempty"` // that was searched for
	// Anonymous is true of a page that was asked for without the crawl's login, since its link was doubtful.
	Anonymous bool   `json:"anonymous,omitempty"`
	Title     string `json:"title,omitempty"`
	Status    int    `json:"status,omitempty"`
	MIME      string `json:"mime,omitempty"`

	Outcome Outcome  `json:"outcome"`
	Reason  string   `json:"reason,omitempty"` // why the outcome is not Complete
	Notes   []string `json:"notes,omitempty"`

	Route       string `json:"route,omitempty"` // "browser" or "classic"
	RouteReason string `json:"route_reason,omitempty"`
	Emulator    string `json:"emulator,omitempty"` // that ran its Flash movies

	Resources map[string]Resource `json:"urls,omitempty"` // by URL
	Problems  []Problem           `json:"problems,omitempty"`
	Actions   []Action            `json:"actions,omitempty"`

	Form      *FormRequest  `json:"form,omitempty"`       // whose result the page is
	FormLinks []FormRequest `json:"form_links,omitempty"` // that its own forms send

	ScriptErrors []string `json:"script_errors,omitempty"` // uncaught, each once

	// Unchanged is true if the crawl's last capture had the same words, and this one has brought no new picture or file.
	Unchanged bool `json:"unchanged,omitempty"`

	Verified *Verdict `json:"verified,omitempty"`

	// Replaced is true of an incomplete page if a later capture of its URL is no worse. A Reader sets it, and it is not stored.
	Replaced bool `json:"replaced,omitempty"`
}

// A FormRequest is a POST that leads to a page.
type FormRequest struct {
	URL   string `json:"url"`             // of the page
	Body  string `json:"body"`            // as much as an index holds
	Label string `json:"label,omitempty"` // of the control that sends it
}

// A Verdict is what an offline replay of the page has shown.
type Verdict struct {
	Time    time.Time `json:"ts"`
	Gaps    int       `json:"gaps"`              // resources that a reader would still miss
	Patched int       `json:"patched,omitempty"` // resources that were fetched afterwards

	Viewer *ViewerVerdict `json:"viewer,omitempty"` // if the page was opened in the readers' viewer too
}

// A ViewerVerdict says what fails only in the readers' viewer. The archive lacks none of it.
type ViewerVerdict struct {
	Faults []string `json:"faults,omitempty"`
}

// A Resource is something that a page loaded or named, and that the archive holds.
type Resource struct {
	Status int    `json:"status"`
	MIME   string `json:"mime,omitempty"`
	Type   string `json:"type,omitempty"`   // what it is to the page, such as "image"
	Shared bool   `json:"shared,omitempty"` // it was recorded for an earlier page
}

// A Cause is the kind of a Problem.
type Cause string

// The causes of problems.
const (
	Unanswered Cause = "unanswered" // no response came
	Refused    Cause = "refused"    // Copal did not send the request
	Cut        Cause = "cut"        // Copal ended the body on purpose
	Broken     Cause = "broken"     // the body broke off, or cannot be read
	HTTPError  Cause = "http-error" // the server responded with an error
	Anonymous  Cause = "anonymous"  // Copal sent the request without the login
	Missing    Cause = "missing"    // in replay: the archive does not have it
	Denied     Cause = "denied"     // the site would not show the page
	Unfinished Cause = "unfinished" // a limit ended the page's capture
)

// A Problem is a request of a page that did not end in a complete, good response.
type Problem struct {
	URL    string `json:"url"`
	Method string `json:"method,omitempty"` // if not GET
	Type   string `json:"type,omitempty"`
	Cause  Cause  `json:"cause"`
	Reason string `json:"reason"`
	Gap    bool   `json:"gap,omitempty"`   // a reader would miss it
	Guess  bool   `json:"guess,omitempty"` // the URL was only guessed, from a string in a movie
	// Pattern names similar requests, if this one was doubtful under a login. The operator can allow them by it.
	Pattern string `json:"pattern,omitempty"`
	// Mended is the date of the capture that closed the gap, if one has.
	Mended time.Time `json:"mended,omitzero"`
}

// An Action is something that a behavior did on a page, or declined to do.
type Action struct {
	Behavior string `json:"behavior"`
	Verb     string `json:"verb"` // such as "click" or "refuse"
	Target   string `json:"target,omitempty"`
	Result   string `json:"result,omitempty"`
	Control  string `json:"control,omitempty"` // the id by which a replay finds the control again
}
