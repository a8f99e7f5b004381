package search

import (
	"context"
	"net/url"
	"regexp"
	"strings"

	"github.com/copal-archive/copal/internal/config"
	"github.com/copal-archive/copal/internal/server/database"
	"github.com/copal-archive/copal/internal/server/endpoint"
)

// A Query says which pages are wanted.
type Query struct {
	database.Paging
	Text          string `query:"q" doc:"Words of the page, or the start of its URL."`
	URL           string `query:"url" doc:"Every version of just this URL."`
	Collection    string `query:"collection" doc:"The id of a curator's collection, or of a job."`
	Incomplete    bool   `query:"lacking" doc:"Only those that are partial, blocked or failed, and not replaced."`
	HasScreenshot bool   `query:"pictured" doc:"Only those that have a screenshot."`
}

var (
	looksLikeURL   = regexp.MustCompile(`(?i)^(https?://\S*|[^\s/]+\.[\pL\d-]+(:\d+)?(/\S*)?)$`)
	schemeAndWWW   = regexp.MustCompile(`(?i)^(https?://)?(www\.)?`)
	wordOrPhrase   = regexp.MustCompile(`"[^"]+"|[^\s"]+`)
	otherQuotes    = regexp.MustCompile(`[“”„«»「」]`)
	unspacedLetter = regexp.MustCompile(`[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]`)
)

// Search lists pages newest first or, for the start of a URL, by URL.
func (x *Index) Search(ctx context.Context, q Query) (*database.List[Page], error) {
	const maxLength = 2000
	q.Text = strings.TrimSpace(q.Text)
	if len(q.Text) > maxLength {
		return nil, endpoint.Invalid("Search for no more than %d letters.", maxLength)
	}
	address, err := x.addressMeant(ctx, q.Text)
	if err != nil {
		return nil, err
	}
	jobs, err := x.jobsIn(ctx, q.Collection)
	if err != nil {
		return nil, err
	}
	from, where, order := "pages p", "id < ?", "id DESC"
	args := []any{q.UpperBound()}
	switch {
	case q.URL != "":
		from = "pages p INDEXED BY pages_by_address"
		where += " AND address = ?"
		args = append(args, addressOf(q.URL))
	case address != "":
		from = "pages p INDEXED BY pages_by_address"
		where = "address >= coalesce((SELECT address FROM pages WHERE id = ?1), ?2) AND address < ?2 || char(1114111) AND " +
			"(address, id) > (coalesce((SELECT address FROM pages WHERE id = ?1), ''), ?1)"
		order = "address, id"
		args = append(args, address)
	case q.Text != "":
		from = "words CROSS JOIN pages p ON id = words.rowid"
		where = "words.rowid < ? AND words MATCH ?"
		order = "words.rowid DESC"
		args = append(args, q.matchExpression(jobs))
	}
	if len(jobs) > 1 {
		where += " AND p.job IN (SELECT id FROM jobs WHERE collection = ?)"
		args = append(args, q.Collection)
	} else if q.Collection != "" {
		where += " AND p.job = ?"
		args = append(args, q.Collection)
	}
	if q.HasScreenshot {
		where += " AND pictured"
	}
	if q.Incomplete {
		where += " AND outcome IN ('partial', 'blocked', 'failed') AND NOT replaced"
	}
	return database.Query(ctx, x.db, q.Paging, scanPage, selectPages+from+" WHERE "+where+" AND "+openTo(ctx)+" ORDER BY "+order, args...)
}

// addressMeant returns the start of some page's address that text stands for, or "" if it is to be taken as words, as Node.js is.
func (x *Index) addressMeant(ctx context.Context, text string) (string, error) {
	if !looksLikeURL.MatchString(text) {
		return "", nil
	}
	spellings := []string{addressOf(text)}
	var typed config.Address
	if typed.UnmarshalText([]byte(text)) == nil {
		spellings = append(spellings, addressOf(typed.WithFragment()), addressOf(typed.String()))
	}
	const query = "SELECT EXISTS (SELECT 1 FROM pages WHERE address >= ?1 AND address < ?1 || char(1114111))"
	for _, address := range spellings {
		var exists bool
		if err := x.db.QueryRowContext(ctx, query, address).Scan(&exists); err != nil || exists {
			return address, err
		}
	}
	return "", nil
}

// searchableURL returns a URL with its letters as people type them.
func searchableURL(address string) string {
	if letters, err := url.PathUnescape(address); err == nil && letters != address {
		return address + " " + letters
	}
	return address
}

// matchExpression quotes every word, so that FTS5 reads none as an operator. Quoted phrases stay together.
func (q Query) matchExpression(jobs []string) string {
	const maxJobsNamed = 100 // past which it is quicker to pass over other jobs' pages
	quote := func(text string) string { return `"` + strings.NewReplacer(`"`, "", "\x00", " ").Replace(text) + `"` }
	match := `body:(""`
	for _, phrase := range wordOrPhrase.FindAllString(otherQuotes.ReplaceAllString(q.Text, `"`), 50) {
		if looksLikeURL.MatchString(phrase) {
			phrase, _, _ = strings.Cut(schemeAndWWW.ReplaceAllString(phrase, ""), "#")
		}
		match += " " + quote(splitUnspacedScripts(phrase))
	}
	match += ")"
	if q.Collection != "" && len(jobs) <= maxJobsNamed {
		match += ` AND job:(` + quote(q.Collection)
		for _, job := range jobs {
			match += " OR " + quote(job)
		}
		match += ")"
	}
	return match
}

// splitUnspacedScripts makes a word of each letter in a script that has no spaces. A search for several is then for a phrase.
func splitUnspacedScripts(text string) string { return unspacedLetter.ReplaceAllString(text, " $0 ") }

// addressOf drops the scheme and "www." from a URL, or from the start of one as a person types it.
func addressOf(url string) string {
	host, rest, _ := strings.Cut(schemeAndWWW.ReplaceAllString(url, ""), "/")
	return strings.TrimSuffix(strings.ToLower(host)+"/"+rest, "/")
}
