package auth

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// Archived scripts run in replay's origin, so a token's secret must not go there.
// A ticket stands in for it: the token's id and an expiry time, signed.

const (
	linkLifetime   = 5 * time.Minute
	replayLifetime = 12 * time.Hour
)

// ErrBadTicket means that a ticket is missing, invalid or expired, or that its token was revoked.
var ErrBadTicket = errors.New("no valid ticket for replay")

// LinkTicket returns a short-lived ticket for a link to replay.
func (g *Guard) LinkTicket(token *Token) string { return g.issueTicket(token, linkLifetime) }

// EnterReplay exchanges a link's ticket for a cookie that lasts longer.
func (g *Guard) EnterReplay(w http.ResponseWriter, r *http.Request) error {
	token, err := g.checkTicket(r.Context(), r.FormValue("ticket"))
	if err != nil {
		return err
	}
	setCookie(w, g.cookieName("replay"), g.issueTicket(token, replayLifetime), g.replayURL)
	return nil
}

// AuthorizeReplay checks the cookie that EnterReplay set.
func (g *Guard) AuthorizeReplay(r *http.Request) error {
	for _, cookie := range r.CookiesNamed(g.cookieName("replay")) {
		if _, err := g.checkTicket(r.Context(), cookie.Value); !errors.Is(err, ErrBadTicket) {
			return err
		}
	}
	return ErrBadTicket
}

func (g *Guard) issueTicket(token *Token, lifetime time.Duration) string {
	return g.sign(fmt.Sprint(token.ID, ".", time.Now().Add(lifetime).Unix()))
}

func (g *Guard) sign(claim string) string {
	mac := hmac.New(sha256.New, g.ticketKey)
	mac.Write([]byte(claim))
	return fmt.Sprintf("%s.%x", claim, mac.Sum(nil))
}

// checkTicket returns the token that a ticket was issued for.
func (g *Guard) checkTicket(ctx context.Context, ticket string) (*Token, error) {
	id, rest, _ := strings.Cut(ticket, ".")
	expiry, _, _ := strings.Cut(rest, ".")
	until, err := strconv.ParseInt(expiry, 10, 64)
	if err != nil || time.Now().Unix() > until || !hmac.Equal([]byte(ticket), []byte(g.sign(id+"."+expiry))) {
		return nil, ErrBadTicket
	}
	token, err := g.tokens.ByID(ctx, id)
	if err != nil {
		return nil, err
	}
	if token == nil {
		return nil, ErrBadTicket
	}
	return token, nil
}
