package ui

import (
	"net/http"
	"strings"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/server/search"
)

// nextStep says what a curator can do about a page. Where the page itself is missing, the report's advice is for the command line.
func nextStep(p *search.PageDetail) string {
	switch advice := p.Advice.Next; {
	case p.Outcome == archive.Skipped && strings.HasPrefix(p.Reason, "robots.txt forbids"):
		return "If you have the right to, have the crawl ignore robots.txt."
	case !p.Outcome.LacksPage(), strings.HasPrefix(advice, "Check the address"):
		return advice
	case strings.Contains(advice, "--allow-private"):
		return "Only whoever runs the server can allow that, with --allow-private."
	case strings.Contains(advice, "copal login"):
		return "Ask whoever runs the server to give it a profile that is logged in. Then capture the page again."
	case p.Outcome == archive.Blocked && p.Record.Status != http.StatusTooManyRequests:
		return "Ask the site's owner to let your crawler in. Then capture the page again."
	default:
		return "See whether the page opens in your browser. When it does, capture it again."
	}
}
