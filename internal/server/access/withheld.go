// Package access keeps the addresses that curators withhold from readers.
package access

import (
	"context"
	"database/sql"
	"encoding/json"
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/config"
	"github.com/copal-archive/copal/internal/crawl/scope"
	"github.com/copal-archive/copal/internal/server/auth"
	"github.com/copal-archive/copal/internal/server/database"
	"github.com/copal-archive/copal/internal/server/endpoint"
)

const maxReason = 4000 // bytes

// A Request asks for an address to be withheld.
type Request struct {
	URL    string `json:"url"`
	Prefix bool   `json:"prefix,omitempty" doc:"Withhold every address that starts so. A * at the end of url says the same."`
	Until  string `json:"until,omitempty" doc:"The day, in UTC, on which it opens again, as 2030-01-31. By default, never."`
	Reason string `json:"reason"`
}

// A Rule withholds an address, or did. It is never deleted.
type Rule struct {
	ID string `json:"id"`
	Request
	By       string    `json:"by" doc:"The name of the curator's token."`
	Created  time.Time `json:"created"`
	Lifted   time.Time `json:"lifted,omitzero"`
	LiftedBy string    `json:"lifted_by,omitempty"`
}

// InForce reports whether the rule withholds anything now.
func (r *Rule) InForce() bool {
	return r.Lifted.IsZero() && (r.Until == "" || time.Now().UTC().Format(time.DateOnly) < r.Until)
}

// A keyRange is a rule in the form that lookups need.
type keyRange struct {
	from, to string
	until    int64 // in Unix seconds
}

// Withheld is the list of rules. It is safe for concurrent use.
type Withheld struct {
	db       *sql.DB
	changing sync.Mutex
	ranges   atomic.Pointer[[]keyRange]
	rejected atomic.Pointer[[]string] // the ids of jobs, in order
}

// Open reads the rules in db.
func Open(ctx context.Context, db *sql.DB) (*Withheld, error) {
	w := &Withheld{db: db}
	if err := w.LoadRejected(ctx); err != nil {
		return nil, err
	}
	return w, w.load(ctx)
}

// LoadRejected reads again which jobs curators have rejected.
func (w *Withheld) LoadRejected(ctx context.Context) error {
	w.changing.Lock()
	defer w.changing.Unlock()
	ids, err := database.Texts(ctx, w.db, "SELECT id FROM jobs WHERE rejected ORDER BY id")
	if err == nil {
		w.rejected.Store(&ids)
	}
	return err
}

// CoversJob reports whether a job is rejected, and so withheld as a whole.
func (w *Withheld) CoversJob(id string) bool {
	_, found := slices.BinarySearch(*w.rejected.Load(), id)
	return found
}

func (w *Withheld) load(ctx context.Context) error {
	rows, err := w.db.QueryContext(ctx, "SELECT from_key, to_key, until FROM withheld WHERE until > unixepoch()")
	if err != nil {
		return err
	}
	defer rows.Close()
	var ranges []keyRange
	for rows.Next() {
		var r keyRange
		if err := rows.Scan(&r.from, &r.to, &r.until); err != nil {
			return err
		}
		ranges = append(ranges, r)
	}
	if rows.Err() == nil {
		w.ranges.Store(&ranges)
	}
	return rows.Err()
}

// KeyOf returns what rules are held against. It is the same with and without https, www, a session's id and tracking parameters.
func KeyOf(url string) string {
	var address config.Address
	if address.UnmarshalText([]byte(url)) != nil {
		return archive.KeyOf(url)
	}
	return archive.KeyOf(scope.Canon{}.Key(address.URL))
}

// IsEmpty reports whether nothing at all is withheld.
func (w *Withheld) IsEmpty() bool { return len(*w.ranges.Load()) == 0 }

// Covers reports whether url is withheld now.
func (w *Withheld) Covers(url string) bool {
	if w.IsEmpty() {
		return false
	}
	key, now := KeyOf(url), time.Now().Unix()
	return slices.ContainsFunc(*w.ranges.Load(), func(r keyRange) bool { return key >= r.from && key < r.to && r.until > now })
}

// IsOpenSQL is a condition on a row p of the table pages. One with no key has not been indexed again since an upgrade.
const IsOpenSQL = `p.job NOT IN (SELECT id FROM jobs WHERE rejected) AND NOT EXISTS (SELECT 1 FROM withheld WHERE until > unixepoch() AND
	(p.key = '' OR p.key >= from_key AND p.key < to_key OR p.final_key >= from_key AND p.final_key < to_key))`

// AppliesTo reports whether the user of a request to the console is kept from what is withheld.
func AppliesTo(ctx context.Context) bool {
	token := auth.TokenFrom(ctx)
	return token != nil && token.Role != auth.Curator
}

// Add makes a rule.
func (w *Withheld) Add(ctx context.Context, in Request) (*Rule, error) {
	covered, err := in.parse()
	if err != nil {
		return nil, err
	}
	rule := &Rule{ID: database.NewID(), Request: in, By: auth.TokenFrom(ctx).Name, Created: time.Now().UTC().Truncate(time.Second)}
	body, _ := json.Marshal(rule) // it has only text and today's date
	const query = "INSERT INTO withheld (id, from_key, to_key, until, body) VALUES (?, ?, ?, ?, ?)"
	return rule, w.change(ctx, query, rule.ID, covered.from, covered.to, covered.until, string(body))
}

func (in *Request) parse() (covered keyRange, err error) {
	typed, hasStar := strings.CutSuffix(strings.TrimSpace(in.URL), "*")
	var address config.Address
	if err := address.UnmarshalText([]byte(typed)); err != nil {
		return covered, endpoint.Invalid("Give the address to withhold, as https://example.org/page (%v).", err)
	}
	in.URL, in.Prefix, in.Reason = address.String(), in.Prefix || hasStar, strings.TrimSpace(in.Reason)
	if in.Reason == "" || len(in.Reason) > maxReason {
		return covered, endpoint.Invalid("Give a reason, of up to 1,000 letters. It is kept.")
	}
	key := KeyOf(in.URL)
	covered = keyRange{from: key, to: key + " ", until: math.MaxInt64}
	if in.Prefix {
		covered.to = archive.KeyAfter(key)
	}
	if in.Until == "" {
		return covered, nil
	}
	until, err := time.Parse(time.DateOnly, in.Until)
	if err != nil || until.Before(time.Now()) {
		return covered, endpoint.Invalid("Give until as a day to come, such as %d-01-31, or leave it out.", time.Now().Year()+1)
	}
	covered.until = until.Unix()
	return covered, nil
}

// Lift ends a rule.
func (w *Withheld) Lift(ctx context.Context, in endpoint.Ref) (*Rule, error) {
	rule, err := database.QueryOne(ctx, w.db, "rule", database.ScanJSON[*Rule], "SELECT body, seq FROM withheld WHERE id = ?", in.ID)
	if err != nil || !rule.Lifted.IsZero() {
		return rule, err
	}
	rule.Lifted, rule.LiftedBy = time.Now().UTC().Truncate(time.Second), auth.TokenFrom(ctx).Name
	body, _ := json.Marshal(rule) // as in Add
	return rule, w.change(ctx, "UPDATE withheld SET until = 0, body = ? WHERE id = ?", string(body), rule.ID)
}

func (w *Withheld) change(ctx context.Context, query string, args ...any) error {
	w.changing.Lock()
	defer w.changing.Unlock()
	ctx = context.WithoutCancel(ctx) // a rule that is stored must be in force
	if _, err := w.db.ExecContext(ctx, query, args...); err != nil {
		return err
	}
	return w.load(ctx)
}

// List returns the rules, newest first.
func (w *Withheld) List(ctx context.Context, p database.Paging) (*database.List[*Rule], error) {
	const query = "SELECT body, seq FROM withheld WHERE seq < ? ORDER BY seq DESC"
	return database.Query(ctx, w.db, p, database.ScanJSON[*Rule], query, p.UpperBound())
}
