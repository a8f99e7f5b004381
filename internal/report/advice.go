package report

import (
	"net/http"
	"regexp"
	"strings"

	"github.com/copal-archive/copal/archive"
)

// Advice says in plain words what went wrong with a page, and what to do about it.
type Advice struct {
	What string `json:"what"`
	Next string `json:"next"`
}

const patchLater = "Patch the collection when the site is well again."

// causes are looked for in a problem's reason, in this order.
var causes = []struct {
	reason *regexp.Regexp
	Advice
}{
	{regexp.MustCompile(`its record is lost`), Advice{
		"A WARC file of the collection is gone or damaged.", "Restore it from a backup. If you cannot, resume the crawl, or patch."}},
	{regexp.MustCompile(`--allow-private`), Advice{"The address is on a private network.", "If it is your own site, add --allow-private."}},
	{regexp.MustCompile(`robots\.txt could not`), Advice{
		"The site's robots.txt could not be read, so Copal asked for nothing else.", patchLater}},
	{regexp.MustCompile(`no host named|could not look up`), Advice{
		"The server's name could not be found.", "Check the address. If it is right, the site may be gone."}},
	{regexp.MustCompile(`refused the connection|cannot be reached`), Advice{"The server was down, or could not be reached.", patchLater}},
	{regexp.MustCompile(`response timeout`), Advice{
		"The server took too long to answer.", "Patch the collection, with a longer --response-timeout.",
	}},
	{regexp.MustCompile(`page timeout|behavior's .* ran out`), Advice{
		"The page was still loading things when its time ran out.", "Patch it, with a longer --page-timeout and --behavior-timeout."}},
	{regexp.MustCompile(`its forms`), Advice{
		"The page has forms that lead to other pages.", "Crawl the page, instead of capturing it alone.",
	}},
	{regexp.MustCompile(`--max-|size limit`), Advice{
		"Something was over a limit of size.", "Patch it, with the limit raised that its reason names.",
	}},
	{regexp.MustCompile(`DRM`), Advice{
		"The sound or video is copy-protected, and cannot play from an archive.", "Ask its publisher for the file.",
	}},
	{regexp.MustCompile(`Ruffle`), Advice{"The Flash movies were not run.", "Run copal setup, and capture the page again."}},
	{regexp.MustCompile(`entry gate`), Advice{
		"The site asks a question at its entrance that Copal could not answer.",
		"Answer it once with copal login, and capture with that profile."}},
	{regexp.MustCompile(`redirects`), Advice{
		"The address does not lead to a page.", "Open it in a browser. If it works there, capture it with --interactive."}},
	{regexp.MustCompile(`log ?in|password|session`), Advice{
		"The site wants a login.", "Make a profile with copal login, and patch with it.",
	}},
}

// AdviceOn returns the advice on the first thing that a page lacks. It is empty if the page lacks nothing.
func AdviceOn(page *archive.Page) Advice {
	lacks := page.Lacks()
	if len(lacks) == 0 {
		return Advice{}
	}
	lack := lacks[0]
	if lack.Pattern != "" {
		return Advice{
			"A request was held back, since it might change the site.", "If it only reads, patch with --allow-doubtful and its pattern.",
		}
	}
	reason := generalReason(lack.Reason)
	for _, cause := range causes {
		if cause.reason.MatchString(reason) {
			return cause.Advice
		}
	}
	switch {
	case page.Outcome.LacksPage():
		return adviceOnPage(page)
	case lack.Cause == archive.Unfinished:
		return Advice{"Copal could not finish the page.", "Patch it. If that does not help, capture it with --interactive."}
	case lack.Cause == archive.Missing:
		return Advice{"In replay, the page asks for a file that the archive does not have.", "Patch the collection."}
	case strings.Contains(reason, "answered 4") && !strings.Contains(reason, "answered 429"):
		return Advice{
			"The site would not give a file that the page needs.", "Patch the collection. If that does not help, tell the site's owner.",
		}
	}
	return Advice{"The site failed to deliver a file that the page needs.", patchLater}
}

func adviceOnPage(page *archive.Page) Advice {
	switch {
	case page.Status == http.StatusTooManyRequests:
		return Advice{"The site asked Copal to slow down.", "Patch the collection later, with a longer --delay."}
	case page.Status == http.StatusUnauthorized || page.Status == http.StatusPaymentRequired:
		return Advice{"The site wants a login.", "Make a profile with copal login, and patch with it."}
	case page.Outcome == archive.Blocked:
		return Advice{"The site turned Copal away.", "Ask its owner to let your crawler in, and patch. Or capture the page with --interactive."}
	case page.Status == http.StatusNotFound || page.Status == http.StatusGone:
		return Advice{"The site says that there is no such page.", "Check the address."}
	case page.Status == 0:
		return Advice{"The server did not answer.", patchLater}
	}
	return Advice{"The site answered with an error instead of the page.", patchLater}
}
