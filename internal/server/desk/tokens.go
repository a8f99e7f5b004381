package desk

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"errors"
	"net/http"
	"time"
)

// A Role says what a token may do.
type Role string

// The roles.
const (
	Curator Role = "curator" // everything
	Reader  Role = "reader"  // search and replay
)

// A Token gives access. Only a hash of its secret is kept.
type Token struct {
	ID      string    `json:"id"`
	Name    string    `json:"name"`
	Role    Role      `json:"role"`
	Created time.Time `json:"created"`
	Secret  string    `json:"secret,omitempty" doc:"Shown once, when it is made."`
}

// NewToken asks for one.
type NewToken struct {
	Name string `json:"name" doc:"Whom it is for."`
	Role Role   `json:"role" doc:"curator or reader"`
}

func hash(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}

// AddToken makes one.
func (d *Desk) AddToken(ctx context.Context, in NewToken) (*Token, error) {
	if in.Role != Curator && in.Role != Reader || in.Name == "" || len(in.Name) > maxName {
		return nil, invalid("Give the token a name of up to %d letters, and the role curator or reader.", maxName)
	}
	t := &Token{ID: newID(), Name: in.Name, Role: in.Role, Created: time.Now().UTC().Truncate(time.Second), Secret: rand.Text()}
	_, err := d.db.ExecContext(ctx, "INSERT INTO tokens VALUES (?,?,?,?,?)", t.ID, hash(t.Secret), t.Name, t.Role, t.Created.Unix())
	return t, err
}

const selectTokens = "SELECT id, name, role, created, rowid FROM tokens "

func scanToken(rows *sql.Rows) (t Token, after string, err error) {
	var created int64
	err = rows.Scan(&t.ID, &t.Name, &t.Role, &created, &after)
	t.Created = time.Unix(created, 0).UTC()
	return t, after, err
}

// Tokens lists them, newest first.
func (d *Desk) Tokens(ctx context.Context, p Paging) (*List[Token], error) {
	return list(ctx, d.db, p, scanToken, selectTokens+"WHERE rowid < ? ORDER BY rowid DESC", p.below())
}

// Bearer returns the token that has this secret, or nil.
func (d *Desk) Bearer(ctx context.Context, secret string) *Token {
	return d.oneToken(ctx, "WHERE hash = ?", hash(secret))
}

// Token returns the token that has this id, or nil.
func (d *Desk) Token(ctx context.Context, id string) *Token {
	return d.oneToken(ctx, "WHERE id = ?", id)
}

func (d *Desk) oneToken(ctx context.Context, clause string, arg any) *Token {
	if found, err := list(ctx, d.db, Paging{}, scanToken, selectTokens+clause, arg); err == nil && len(found.Items) > 0 {
		return &found.Items[0]
	}
	return nil
}

// Revoke ends a token, unless it is the last of a curator.
func (d *Desk) Revoke(ctx context.Context, in Ref) (*Token, error) {
	t := d.Token(ctx, in.ID)
	if t == nil {
		return nil, missing("token")
	}
	const query = "DELETE FROM tokens WHERE id = ?1 AND EXISTS (SELECT 1 FROM tokens WHERE role = 'curator' AND id != ?1) RETURNING id"
	err := d.db.QueryRowContext(ctx, query, t.ID).Scan(&t.ID)
	if errors.Is(err, sql.ErrNoRows) {
		err = Problemf(http.StatusConflict, "That is the last curator's token. Make another one first.")
	}
	return t, err
}
