// Package trackers recognises the requests that count readers or sell their
// attention. They are recorded like any other, but no reader misses one.
package trackers

import (
	"regexp"
	"slices"
	"strings"

	"github.com/copal-archive/copal/internal/net/weburl"
)

var domains = strings.Fields(`
	2o7.net adform.net adnxs.com adsafeprotected.com adsrvr.org amazon-adsystem.com amplitude.com
	bat.bing.com casalemedia.com chartbeat.com chartbeat.net clarity.ms cloudflareinsights.com criteo.com criteo.net
	cxense.com demdex.net doubleclick.net doubleverify.com fullstory.com gemius.pl google-analytics.com
	googleadservices.com googlesyndication.com googletagmanager.com googletagservices.com hotjar.com hotjar.io
	imrworldwide.com matomo.cloud mc.yandex.ru mixpanel.com moatads.com nr-data.net omtrdc.net openx.net outbrain.com
	plausible.io pubmatic.com quantserve.com rubiconproject.com scorecardresearch.com segment.io sentry.io
	siteimproveanalytics.com siteimproveanalytics.io sitemeter.com statcounter.com taboola.com
`)

var (
	hostName = regexp.MustCompile(`^(ads?|adserver|analytics|beacons?|counter|metrics|pixel|stats?|telemetry|track|tracker|tracking)\d*\.`)
	fileName = regexp.MustCompile(`(?i)/(__utm|analytics|beacon|collect|counter|matomo|piwik|pixel|telemetry|track|tracker|tracking)(\.(gif|png|js|php|cgi))?$`)
)

// Match reports whether u is a tracker's or an advertiser's, going by its name.
func Match(u *weburl.URL) bool {
	return hostName.MatchString(u.Host) || fileName.MatchString(u.Path()) ||
		slices.ContainsFunc(domains, func(domain string) bool { return u.Host == domain || strings.HasSuffix(u.Host, "."+domain) })
}
