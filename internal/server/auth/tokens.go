// Package auth decides who may use the server: it has the tokens, the login cookie and the tickets for replay.
package auth

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"errors"
	"net/http"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/copal-archive/copal/internal/server/database"
	"github.com/copal-archive/copal/internal/server/endpoint"
)

// A Role says what a token may do.
type Role string

// The roles.
const (
	Curator   Role = "curator" // everything
	Reader    Role = "reader"  // search and replay
	Anonymous Role = ""        // for a route that needs no token
)

// A Token gives access. Only a hash of its secret is stored.
type Token struct {
	ID      string    `json:"id"`
	Name    string    `json:"name"`
	Role    Role      `json:"role"`
	Created time.Time `json:"created"`
	Secret  string    `json:"secret,omitempty" doc:"Shown once, when it is made."`
}

// A TokenRequest asks for a new token.
type TokenRequest struct {
	Name string `json:"name" doc:"Whom it is for."`
	Role Role   `json:"role" doc:"curator or reader"`
}

// Tokens stores tokens in the server's database.
type Tokens struct{ db *sql.DB }

// NewTokens returns the tokens in db.
func NewTokens(db *sql.DB) *Tokens { return &Tokens{db} }

func hash(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}

// Create makes a token, and returns it with its secret.
func (s *Tokens) Create(ctx context.Context, in TokenRequest) (*Token, error) {
	in.Name = strings.TrimSpace(in.Name)
	if in.Role != Curator && in.Role != Reader || in.Name == "" || utf8.RuneCountInString(in.Name) > endpoint.MaxName {
		return nil, endpoint.Invalid("Give the token a name of up to %d letters, and the role curator or reader.", endpoint.MaxName)
	}
	t := &Token{ID: database.NewID(), Name: in.Name, Role: in.Role, Created: time.Now().UTC().Truncate(time.Second), Secret: rand.Text()}
	_, err := s.db.ExecContext(ctx, "INSERT INTO tokens VALUES (?,?,?,?,?)", t.ID, hash(t.Secret), t.Name, t.Role, t.Created.Unix())
	return t, err
}

const selectTokens = "SELECT id, name, role, created, rowid FROM tokens "

func scanToken(rows *sql.Rows) (t *Token, after string, err error) {
	t = &Token{}
	var created int64
	err = rows.Scan(&t.ID, &t.Name, &t.Role, &created, &after)
	t.Created = time.Unix(created, 0).UTC()
	return t, after, err
}

// List returns tokens, newest first.
func (s *Tokens) List(ctx context.Context, p database.Paging) (*database.List[*Token], error) {
	return database.Query(ctx, s.db, p, scanToken, selectTokens+"WHERE rowid < ? ORDER BY rowid DESC", p.UpperBound())
}

// BySecret returns the token that has this secret, or nil if there is none.
func (s *Tokens) BySecret(ctx context.Context, secret string) (*Token, error) {
	return s.find(ctx, "WHERE hash = ?", hash(secret))
}

// ByID returns the token that has this id, or nil if there is none.
func (s *Tokens) ByID(ctx context.Context, id string) (*Token, error) {
	return s.find(ctx, "WHERE id = ?", id)
}

func (s *Tokens) find(ctx context.Context, where string, arg any) (*Token, error) {
	t, err := database.QueryOne(ctx, s.db, "token", scanToken, selectTokens+where, arg)
	if endpoint.IsNotFound(err) {
		return nil, nil
	}
	return t, err
}

// Revoke deletes a token, unless it is the last one with the curator's role.
func (s *Tokens) Revoke(ctx context.Context, in endpoint.Ref) (*Token, error) {
	t, err := database.QueryOne(ctx, s.db, "token", scanToken, selectTokens+"WHERE id = ?", in.ID)
	if err != nil {
		return nil, err
	}
	const query = "DELETE FROM tokens WHERE id = ?1 AND EXISTS (SELECT 1 FROM tokens WHERE role = 'curator' AND id != ?1) RETURNING id"
	err = s.db.QueryRowContext(ctx, query, t.ID).Scan(&t.ID)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, endpoint.Errorf(http.StatusConflict, "That is the last curator's token. Make another one first.")
	}
	return t, err
}
