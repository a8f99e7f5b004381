package frontier

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/copal-archive/copal/internal/net/cookies"
)

// Cookies returns what a visitor to the site carries, the cookies of third parties on its pages included.
func (tx *Tx) Cookies(ctx context.Context, site string) ([]*http.Cookie, error) {
	var data []byte
	var list cookies.List
	err := tx.row(ctx, `SELECT cookies FROM frontier_jars WHERE site = ?`, site).Scan(&data)
	if err == nil {
		err = json.Unmarshal(data, &list)
	}
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return nil, fmt.Errorf("reading the cookies of %s: %w", site, err)
	}
	return cookies.New(list).All(), nil
}

// ApplyCookies merges into the site's jar what a visit changed.
func (tx *Tx) ApplyCookies(ctx context.Context, site string, changes []*http.Cookie) error {
	if len(changes) == 0 {
		return nil
	}
	held, err := tx.Cookies(ctx, site)
	if err != nil {
		return err
	}
	jar := cookies.New(held)
	jar.Apply(changes)
	data, err := json.Marshal(cookies.List(jar.All()))
	if err != nil {
		return fmt.Errorf("storing the cookies of %s: %w", site, err)
	}
	return tx.exec(ctx, `REPLACE INTO frontier_jars VALUES (?, ?)`, site, data)
}
