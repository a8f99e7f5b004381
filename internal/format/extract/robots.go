package extract

import (
	"strings"
)

// Robots is what a page asks of crawlers, in its meta elements or its X-Robots-Tag fields.
type Robots struct {
	NoIndex, NoFollow bool
}

// These take a value after a colon, and so look like the name of an agent.
var valuedDirectives = setOf("unavailable_after max-snippet max-image-preview max-video-preview")

// WithHeader returns r together with what a response's X-Robots-Tag fields ask of all crawlers, or of Copal.
func (r Robots) WithHeader(values []string) Robots {
	for _, value := range values {
		agent, directives, hasColon := strings.Cut(strings.ToLower(value), ":")
		agent = strings.TrimSpace(agent)
		switch {
		case !hasColon, valuedDirectives[agent], strings.Contains(agent, ","):
			r.add(value)
		case isOurAgent(agent):
			r.add(directives)
		}
	}
	return r
}

func (r *Robots) add(directives string) {
	for directive := range strings.SplitSeq(strings.ToLower(directives), ",") {
		if strings.Contains(directive, ":") { // "max-image-preview: none" is not "none"
			continue
		}
		for word := range strings.FieldsSeq(directive) {
			r.NoIndex = r.NoIndex || word == "noindex" || word == "none"
			r.NoFollow = r.NoFollow || word == "nofollow" || word == "none"
		}
	}
}

func isOurAgent(name string) bool {
	return strings.EqualFold(name, "robots") || strings.EqualFold(name, "copal")
}

func hasRelation(relations, wanted string) bool {
	for relation := range strings.FieldsSeq(relations) {
		if strings.EqualFold(relation, wanted) {
			return true
		}
	}
	return false
}

// noteCanonical takes a link element or a Link field.
func (r resolver) noteCanonical(href, relations string) {
	if r.doc.Canonical != nil || !hasRelation(relations, "canonical") || !r.chargeURL(href) {
		return
	}
	if u, err := r.base.ResolveIn(strings.Trim(href, asciiSpace), r.encoding); err == nil {
		r.doc.Canonical = u
	}
}
