package login

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/copal-archive/copal/capture/internal/pagelog"
	"github.com/copal-archive/copal/capture/internal/profile"
	"github.com/copal-archive/copal/internal/classify/sideeffect"
	"github.com/copal-archive/copal/internal/format/extract"
	"github.com/copal-archive/copal/internal/net/cookies"
	"github.com/copal-archive/copal/internal/net/http1"
	"github.com/copal-archive/copal/internal/net/recorder"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// A Prober asks a site what it shows to whom. It records nothing, for an anonymous visitor's copy would hide the right one.
type Prober struct {
	Recorder *recorder.Recorder
	Timeout  time.Duration
}

// A probeResult is what a site has shown for one URL.
type probeResult struct {
	status int
	markup *extract.Document
}

// credentialsFor returns the header fields with which to ask for a URL. A nil one asks as an anonymous visitor.
type credentialsFor func(*weburl.URL) http1.Header

// probe asks for u, and stores in jar, if there is one, the cookies that it is given.
func (p Prober) probe(ctx context.Context, u *weburl.URL, credentials credentialsFor, jar *cookies.Jar) (probeResult, error) {
	ctx, cancel := context.WithTimeout(ctx, p.Timeout)
	defer cancel()
	var header http1.Header
	if credentials != nil {
		header = credentials(u)
	}
	reply, err := p.Recorder.UnrecordedProxy().Get(ctx, u, header)
	if err != nil {
		return probeResult{}, err
	}
	defer reply.Body.Close()
	if reply.Status >= http.StatusInternalServerError || reply.Status == http.StatusTooManyRequests {
		return probeResult{}, fmt.Errorf("asking for %s: %s", u, pagelog.DescribeStatus(reply.Status))
	}
	if jar != nil {
		jar.Store(u, reply.Header.Values("Set-Cookie"))
	}
	seen := probeResult{status: reply.Status}
	const enough = 4 << 20
	source := extract.Source{URL: u, ContentType: reply.Header.Get("Content-Type"), Controls: true}
	seen.markup, err = extract.From(io.LimitReader(reply.Body, enough), source)
	return seen, err
}

// isOpen reports whether the page was shown, and not a login form in its place.
func (r probeResult) isOpen() bool { return r.status == http.StatusOK && !isBareForm(r.markup) }

// A comparison is how a page differs between one who is logged in and an anonymous visitor.
type comparison struct {
	private bool           // an anonymous visitor is not let in
	signs   *profile.Signs // nil unless the member was shown something else
	facts   []string
}

// compareSessions asks twice as each, so that what changes by itself is not taken for a sign.
func (p Prober) compareSessions(ctx context.Context, u *weburl.URL, member credentialsFor, jar *cookies.Jar) (comparison, error) {
	var members, strangers []probeResult
	for range 2 {
		asStranger, err := p.probe(ctx, u, nil, nil)
		if err != nil {
			return comparison{}, err
		}
		asMember, err := p.probe(ctx, u, member, jar)
		switch {
		case err != nil:
			return comparison{}, err
		case !asMember.isOpen():
			return comparison{private: !asStranger.isOpen()}, nil
		case !asStranger.isOpen():
			return comparison{private: true, signs: &profile.Signs{Page: u.String()}}, nil
		}
		members, strangers = append(members, asMember), append(strangers, asStranger)
	}
	tokens := sideeffect.SessionTokens(anchorsOf(members[0].markup), anchorsOf(members[1].markup), anchorsOf(strangers[0].markup))
	found := comparison{facts: tokens}
	if signs := signsOf(members, strangers); len(signs.Member)+len(signs.Stranger) > 0 {
		signs.Page, found.signs = u.String(), signs
	}
	return found, nil
}

func signsOf(members, strangers []probeResult) *profile.Signs {
	const most = 200 // of each sort
	type sightings struct{ members, strangers int }
	seen := map[string]sightings{}
	for i := range members {
		for label := range labelsOf(members[i].markup) {
			seen[label] = sightings{seen[label].members + 1, seen[label].strangers}
		}
		for label := range labelsOf(strangers[i].markup) {
			seen[label] = sightings{seen[label].members, seen[label].strangers + 1}
		}
	}
	signs, always := new(profile.Signs), len(members)
	sorts := map[sightings]*[]string{
		{always, 0}: &signs.Member, {0, always}: &signs.Stranger, {always, always}: &signs.Common,
	}
	for _, label := range slices.Sorted(maps.Keys(seen)) {
		if sort := sorts[seen[label]]; sort != nil && len(*sort) < most {
			*sort = append(*sort, label)
		}
	}
	return signs
}

func anchorsOf(d *extract.Document) []extract.Anchor {
	if d == nil || d.Controls == nil {
		return nil
	}
	return d.Controls.Anchors
}

func labelsOf(d *extract.Document) map[string]bool {
	labels := map[string]bool{}
	for _, a := range anchorsOf(d) {
		labels[a.Label] = true
	}
	delete(labels, "")
	return labels
}

// shareOf returns how many of the wanted labels d has, from 0 to 1.
func shareOf(wanted []string, labels map[string]bool) float64 {
	found := 0
	for _, label := range wanted {
		if labels[label] {
			found++
		}
	}
	return float64(found) / float64(max(1, len(wanted)))
}
