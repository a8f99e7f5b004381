package capture

import (
	"net/http"
	"time"

	"github.com/copal-archive/copal/archive"
)

// A Request asks for one page.
type Request struct {
	URL     string `json:"url"`
	ID      string `json:"id,omitempty"`      // becomes the page's id; a random one if empty
	Referer string `json:"referer,omitempty"` // the page that linked here
	Seed    bool   `json:"seed,omitempty"`    // a person asked for this URL, so its being a dead link is a failure
	Urgent  bool   `json:"urgent,omitempty"`  // a person is waiting, so it goes ahead of other pages in the browser
	Alone   bool   `json:"alone,omitempty"`   // its links will not be followed, so the results of its forms are missed

	Sitemaps bool `json:"sitemaps,omitempty"` // look for the site's sitemaps, and the page's feeds
	Robots   bool `json:"robots,omitempty"`   // obey robots.txt
	Index    bool `json:"index,omitempty"`    // it is a sitemap or a feed, and wanted only for its links
	Redo     bool `json:"redo,omitempty"`     // it went classic once, and its group has been disproved
	Restore  bool `json:"restore,omitempty"`  // if the collection has the page complete, only its links are wanted, from there

	Expect Expectation `json:"expect,omitempty"`

	Search *Search `json:"search,omitempty"`
	Known  string  `json:"known,omitempty"` // that of an earlier Result for this URL
	Fresh  bool    `json:"fresh,omitempty"` // it is new or may have changed, so other pages' resources are too old for it

	Content int64 `json:"content,omitempty"` // that of an earlier Result for this URL

	// ChangesSince, if set, makes the index a publisher's change log, of which only later lines are wanted.
	ChangesSince *time.Time `json:"changes_since,omitempty"`

	// Probe, if set, is a URL on the same host that has worked before. It is asked for instead of URL, and nothing
	// is recorded. The Result says only whether the host is Unavailable. A robots.txt that is yet to be read goes first.
	Probe string `json:"probe,omitempty"`

	// OnSilence, if set, is called, from any goroutine, if the host lets some seconds pass without an answer.
	// What it returns is called when the wait is over.
	OnSilence func() (ended func()) `json:"-"`

	// OnFetched, if set, is shown the result once the page makes no more requests, and before it is on disk.
	OnFetched func(*Result) `json:"-"`

	// Facts are what earlier Results have learned of the page's site.
	Facts []string `json:"facts,omitempty"`

	// Cookies is what the visitor carries. A Domain with a leading dot covers
	// subdomains; one without is that host alone. Expires is zero for a session cookie.
	Cookies []*http.Cookie `json:"cookies,omitempty"`
}

// A Result is what came of a Request. The page's records are on disk by the time it is returned.
type Result struct {
	Page  archive.Page `json:"page"`
	Links []string     `json:"links,omitempty"` // absolute http and https URLs, each once; that of a form's result has a fragment to keep

	// The fields below are for a crawl.

	Withheld []string `json:"withheld,omitempty"` // links that might change something in the login's name, and are not among Links
	Learned  []string `json:"learned,omitempty"`  // facts about the site, for later Requests; none holds a secret

	Alternates []string `json:"alternates,omitempty"` // those among Links that are its feeds, or its forms for programs
	Resource   bool     `json:"resource,omitempty"`   // it is no page, and has no page record unless it is Broken
	Postponed  bool     `json:"postponed,omitempty"`  // it is a web page, though none was expected, and is yet to be captured

	Fetches  []Fetch              `json:"fetches,omitempty"`
	Indexes  []string             `json:"indexes,omitempty"`  // the sitemaps and feeds that it leads to
	Modified map[string]time.Time `json:"modified,omitempty"` // by link, as a sitemap or a feed says
	Broken   bool                 `json:"broken,omitempty"`   // it is a sitemap or a feed that could not be read, and so has a page record

	Novelty   int    `json:"novelty,omitempty"`   // how much new content it has, in runs of words
	Group     string `json:"group,omitempty"`     // of the pages that auto mode routes alike
	Disproved bool   `json:"disproved,omitempty"` // the group's classic pages should be captured again

	OwnContent int   `json:"own_content,omitempty"` // Novelty, without what a new order of old lines makes
	Words      int   `json:"words,omitempty"`       // in its text, new or not
	Passage    int   `json:"passage,omitempty"`     // the most new runs of words in a row, within one line
	Hints      Hints `json:"hints,omitzero"`

	Known     string `json:"known,omitempty"`     // the payload digest of a page that needs no browser
	Content   int64  `json:"content,omitempty"`   // a fingerprint of its words
	Unchanged bool   `json:"unchanged,omitempty"` // it and its resources are as Known, so it has no new page record

	SessionLost string `json:"session_lost,omitempty"` // why the page shows that the profile is logged out

	Unavailable string `json:"unavailable,omitempty"` // how the page itself failed, if all its host's pages may fail so
	Private     bool   `json:"private,omitempty"`     // that is because its address may not be asked
	Probed      bool   `json:"probed,omitempty"`      // it is the result of a Probe

	Unasked    bool          `json:"unasked,omitempty"`   // robots.txt forbids it, so the host was not troubled
	Retry      bool          `json:"retry,omitempty"`     // another try may do better
	Flawed     bool          `json:"flawed,omitempty"`    // a part of it failed in a way that one more try may fix
	Throttled  bool          `json:"throttled,omitempty"` // the host answered 429 or 503
	RetryAfter time.Duration `json:"retry_after,omitempty"`
	CrawlDelay time.Duration `json:"crawl_delay,omitempty"`

	// Cookies holds those that the visit set or changed and, with a negative MaxAge, those it removed.
	Cookies []*http.Cookie `json:"cookies,omitempty"`
}

// A Fetch is an exchange that was recorded.
type Fetch struct {
	archive.Entry
	Size int64 `json:"size"` // of the body, as it came
}
