package auth

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"
)

// Archived scripts run in replay's origin, so a token's secret must not go there. A ticket stands in for it.

const (
	linkLifetime   = 5 * time.Minute
	replayLifetime = 12 * time.Hour
)

// ErrBadTicket means that a ticket is missing, invalid or expired, or that its user has logged out or lost the token.
var ErrBadTicket = errors.New("no valid ticket for replay")

// A ticket is signed, and good until it expires or its login ends.
type ticket struct {
	token, login   string // their ids; a program has no login
	issued, expiry int64  // in Unix milliseconds
}

// ticketKeyOf returns the key that signs tickets. It is stored, so that a restart logs no one out.
func ticketKeyOf(ctx context.Context, db *sql.DB) (key []byte, err error) {
	const query = "INSERT INTO secrets VALUES ('tickets', ?) ON CONFLICT DO UPDATE SET value = value RETURNING value"
	err = db.QueryRowContext(ctx, query, rand.Text()).Scan(&key)
	return key, err
}

// LinkTicket returns a short-lived ticket for a link to replay, for the user of a request.
func (g *Guard) LinkTicket(ctx context.Context) string {
	login, _ := ctx.Value(loginKey{}).(string)
	now := time.Now()
	return g.sign(ticket{TokenFrom(ctx).ID, login, now.UnixMilli(), now.Add(linkLifetime).UnixMilli()})
}

// EnterReplay exchanges a link's ticket for a cookie that lasts longer.
func (g *Guard) EnterReplay(w http.ResponseWriter, r *http.Request) error {
	t, _, err := g.checkTicket(r.Context(), r.FormValue("ticket"))
	if err != nil {
		return err
	}
	t.expiry = time.Now().Add(replayLifetime).UnixMilli()
	setCookie(w, g.cookieName("replay"), g.sign(t), g.replayURL)
	return nil
}

// AuthorizeReplay returns the token behind the cookie that EnterReplay set, or the one that a program has sent.
func (g *Guard) AuthorizeReplay(r *http.Request) (*Token, error) {
	for _, cookie := range r.CookiesNamed(g.cookieName("replay")) {
		if _, token, err := g.checkTicket(r.Context(), cookie.Value); !errors.Is(err, ErrBadTicket) {
			return token, err
		}
	}
	token, err := g.tokens.BySecret(r.Context(), bearerOf(r))
	if token == nil && err == nil {
		return nil, ErrBadTicket
	}
	return token, err
}

func (g *Guard) sign(t ticket) string {
	claim := fmt.Sprintf("%s.l%s.%d.%d", t.token, t.login, t.issued, t.expiry)
	mac := hmac.New(sha256.New, g.ticketKey)
	mac.Write([]byte(claim))
	return fmt.Sprintf("%s.%x", claim, mac.Sum(nil))
}

func (g *Guard) checkTicket(ctx context.Context, signed string) (t ticket, token *Token, err error) {
	_, _ = fmt.Sscan(strings.ReplaceAll(signed, ".", " "), &t.token, &t.login, &t.issued, &t.expiry) // or the signature differs
	t.login = strings.TrimPrefix(t.login, "l")
	if time.Now().UnixMilli() > t.expiry || !hmac.Equal([]byte(signed), []byte(g.sign(t))) {
		return t, nil, ErrBadTicket
	}
	var hasEnded bool
	const query = "SELECT EXISTS (SELECT 1 FROM logouts WHERE token = ? AND login = ? AND time >= ?)"
	if err := g.tokens.db.QueryRowContext(ctx, query, t.token, t.login, t.issued).Scan(&hasEnded); err != nil {
		return t, nil, err
	}
	if token, err = g.tokens.ByID(ctx, t.token); err == nil && (token == nil || hasEnded) {
		return t, nil, ErrBadTicket
	}
	return t, token, err
}

// endTickets voids those of a request's login. A cookie of replay's host cannot be deleted from the console's.
func (g *Guard) endTickets(ctx context.Context) error {
	login, _ := ctx.Value(loginKey{}).(string)
	now := time.Now()
	if _, err := g.tokens.db.ExecContext(ctx, "DELETE FROM logouts WHERE time < ?", now.Add(-2*replayLifetime).UnixMilli()); err != nil {
		return err
	}
	_, err := g.tokens.db.ExecContext(ctx, "REPLACE INTO logouts VALUES (?, ?, ?)", TokenFrom(ctx).ID, login, now.UnixMilli())
	return err
}
