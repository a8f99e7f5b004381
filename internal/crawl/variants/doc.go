// Package variants learns which of a host's URLs only restate other pages: edit forms, diffs, print views and sort orders.
//
// A URL has a template for each of its parameters, such as "/w/index.php?oldid=*". Where pages add the same
// value or the same piece of path to their own names, that has a template too: "/w/index.php?action=edit", "/*/print".
// Each captured page is a sample of all its templates, so the samples grow with the number of parameters, and not with
// the number of their combinations. A URL is cut if the latest samples of one of its templates restated other pages, none of
// its templates is still untried, and the links to it give no reason to take it for an article.
package variants
