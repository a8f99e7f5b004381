package frontier

import (
	"context"
	"database/sql"
	"errors"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/classify/sitefacts"
)

// A Tx is the frontier during an Update.
type Tx struct {
	options      Options
	conn         *sql.Conn // our own, so that statements stay prepared from one transaction to the next
	prepared     map[string]*sql.Stmt
	outcomes     map[archive.Outcome]int
	needsBrowser map[string]bool
	hasFacts     map[string]bool // by site
	factSets     *lru.Cache[string, *sitefacts.Set]
	recent       recentLinks
	listed       recentLinks // the entries that each list has had
	templates    templateCache
}

func (tx *Tx) prepare(ctx context.Context, query string) (*sql.Stmt, error) {
	if stmt := tx.prepared[query]; stmt != nil {
		return stmt, nil
	}
	stmt, err := tx.conn.PrepareContext(ctx, query)
	if err != nil {
		return nil, err
	}
	tx.prepared[query] = stmt
	return stmt, nil
}

func (tx *Tx) exec(ctx context.Context, query string, args ...any) error {
	_, err := tx.result(ctx, query, args...)
	return err
}

func (tx *Tx) result(ctx context.Context, query string, args ...any) (sql.Result, error) {
	ctx = context.WithoutCancel(ctx)
	stmt, err := tx.prepare(ctx, query)
	if err != nil {
		return nil, err
	}
	return stmt.ExecContext(ctx, args...)
}

func (tx *Tx) row(ctx context.Context, query string, args ...any) *sql.Row {
	ctx = context.WithoutCancel(ctx)
	stmt, err := tx.prepare(ctx, query)
	if err != nil {
		return tx.conn.QueryRowContext(ctx, query, args...) // the only way to a Row that carries the error
	}
	return stmt.QueryRowContext(ctx, args...)
}

// queryCounts runs a query whose rows are a name and a number.
func (tx *Tx) queryCounts(ctx context.Context, each func(name string, count int), query string, args ...any) error {
	rows, err := tx.conn.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		var name string
		var count int
		if err := rows.Scan(&name, &count); err != nil {
			return err
		}
		each(name, count)
	}
	return rows.Err()
}

// countBy counts the URLs that meet an SQL condition, by the value of a column.
func (tx *Tx) countBy(ctx context.Context, column, condition string, args ...any) (map[string]int, error) {
	counts := map[string]int{}
	query := `SELECT ` + column + `, count(*) FROM frontier_urls WHERE ` + condition + ` GROUP BY 1`
	err := tx.queryCounts(ctx, func(value string, n int) { counts[value] = n }, query, args...)
	return counts, err
}

func (tx *Tx) close() (err error) {
	for _, stmt := range tx.prepared {
		err = errors.Join(err, stmt.Close())
	}
	if tx.conn != nil {
		err = errors.Join(err, tx.conn.Close())
	}
	return err
}

func nullIfEqual(s, other string) any {
	if s == other {
		return nil
	}
	return s
}
