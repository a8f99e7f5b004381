package streams

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// mpd makes a manifest of one representation.
func mpd(mpdAttrs, periodAttrs, addressing string) string {
	return `<MPD ` + mpdAttrs + `><Period ` + periodAttrs + `>` + set(addressing+`<Representation id="r"/>`) + `</Period></MPD>`
}

func set(body string) string  { return `<AdaptationSet>` + body + `</AdaptationSet>` }
func sets(body string) string { return `<MPD><Period>` + body + `</Period></MPD>` }
func rep(file, attrs string) string {
	return `<Representation ` + attrs + `><BaseURL>` + file + `</BaseURL></Representation>`
}

func timeline(attrs, body string) string {
	return `<SegmentTemplate ` + attrs + `><SegmentTimeline>` + body + `</SegmentTimeline></SegmentTemplate>`
}

// urlQuery makes a descriptor with a UrlQueryInfo, or with an ExtUrlQueryInfo if prefix is "Ext".
func urlQuery(prefix, attrs string) string {
	year := "2014"
	if prefix != "" {
		year = "2016"
	}
	return fmt.Sprintf(`<EssentialProperty schemeIdUri="urn:mpeg:dash:urlparam:%s"><up:%sUrlQueryInfo %s/></EssentialProperty>`,
		year, prefix, attrs)
}

func fixedQuery(prefix, query, attrs string) string {
	return urlQuery(prefix, `queryTemplate="$querypart$" queryString="`+query+`" `+attrs)
}

const (
	dynamic  = `type="dynamic" availabilityStartTime="2024-01-01T00:00:00Z" `
	updated  = dynamic + `minimumUpdatePeriod="PT2S" `
	numbered = `<SegmentTemplate media="$Number$" duration="10"/>`
)

var ladder = sets(
	set(rep("small", `width="2" height="2" bandwidth="9"`)+rep("large", `width="4" height="4" bandwidth="5"`)) +
		set(rep("en1", `bandwidth="1"`)+rep("en2", `bandwidth="2"`)) + set(rep("de.vtt", "")) +
		set(rep("thumbs", `mimeType="image/jpeg" width="9" height="9"`)) +
		set(`<EssentialProperty schemeIdUri="http://dashif.org/guidelines/trickmode"/>`+rep("trick", "")))

var dashExamples = []example{
	{"best", ladder, Options{}, "large en2 de.vtt thumbs best=16@5"},
	{"all", ladder, Options{All: true}, "small large en1 en2 de.vtt thumbs trick best=16@5"},
	{"replay keeps the first of a tie", sets(set(rep("a", `width="2" height="2" bandwidth="1"`) +
		rep("b", `width="2" height="2" bandwidth="2"`))), Options{}, "a b best=4@2"},
	{"a rare video codec", sets(set(rep("hevc", `codecs="hev1.1" width="4" height="4" bandwidth="9"`) +
		rep("avc", `codecs="avc1.64" width="2" height="2" bandwidth="5"`))), Options{}, "avc best=4@5 limits={4 5}"},
	{"a rare audio codec", sets(set(rep("aac", `codecs="mp4a.40.2" bandwidth="2"`)+rep("dolby", `codecs="ec-3" bandwidth="3"`)) +
		set(rep("de1", `bandwidth="4"`)+rep("de2", `bandwidth="5"`))), Options{}, "aac de1 de2 best=0@5 limits={2147483647 2}"},
	{"a set for each codec", sets(set(rep("hevc", `codecs="hvc1" width="4" height="4"`)) +
		set(rep("avc", `codecs="avc1" width="2" height="2"`))), Options{}, "hevc avc best=16@0"},
	{"the MPD's query", sets(set(urlQuery("", `queryTemplate="$querypart$" useMPDUrlQuery="true" queryString="b=2"`)+
		timeline(`initialization="i" media="$Time$?own"`, `<S d="1"/>`)+`<Representation/>`) + set(rep("other", ""))),
		Options{}, "i?token=a+b%21&b=2 0?own&token=a+b%21&b=2 other"},
	{"query parameters", sets(set(urlQuery("", `queryTemplate="t=$query:t$&amp;n=$query:token$$x$&amp;p=$$" queryString="t=1&amp;t=%26"`) +
		rep("a", ""))), Options{}, "a?t=%26&n=&p=$"},
	{"queries of all levels", `<MPD>` + fixedQuery("", "m", "") + `<Period>` + fixedQuery("Ext", "p", "") + set(fixedQuery("Ext", "s", "")+
		`<Representation>`+fixedQuery("", "r", "")+`<SegmentList><SegmentURL media="a"/></SegmentList></Representation>`) + `</Period></MPD>`,
		Options{}, "a?p&s&r&m"},
	{"queries for some requests", `<MPD>` + fixedQuery("Ext", "m", `includeInRequests="mpd xlink"`) + `<Period>` +
		fixedQuery("Ext", "p", `includeInRequests="init"`) + set(fixedQuery("Ext", "s", `sameOriginOnly="true"`)+`<Representation><SegmentList>
		<Initialization sourceURL="i"/><SegmentURL media="a"/><SegmentURL media="//b.test/b"/></SegmentList></Representation>`) +
		`</Period></MPD>`, Options{}, "i?p&s a?s https://b.test/b"},
	{"inheritance", `<?xml version="1.0" encoding="ISO-8859-1"?><MPD mediaPresentationDuration="PT1M0.5S"><BaseURL>m/</BaseURL>
		<BaseURL>mirror/</BaseURL><Period><BaseURL> p/ </BaseURL><SegmentTemplate timescale="10" duration="300"/>
		<AdaptationSet width="2" height="3">
		<SegmentTemplate initialization="$RepresentationID$-$Bandwidth%03d$" media="$Number%02d$$$?a&b"/>
		<Representation id="r" bandwidth="7"><SegmentTemplate startNumber="0"/></Representation></AdaptationSet></Period></MPD>`,
		Options{}, "m/p/r-007 m/p/00$?a&b m/p/01$?a&b m/p/02$?a&b best=6@7"},
	{"odd identifiers", mpd("", `duration="PT1S"`, `<SegmentTemplate media="$x$Number%03X$" startNumber="255" duration="1"/>`),
		Options{}, "$x0FF"},
	{"endNumber", mpd("", "", `<SegmentTemplate media="$Number$" duration="1" startNumber="4" endNumber="5"/>`), Options{}, "4 5"},
	{"no end", mpd("", "", numbered), Options{}, "1 cut"},
	{"open repeats", mpd("", `duration="PT10S"`, timeline(`media="$Number$-$Time$" presentationTimeOffset="100"`,
		`<S t="100" d="2" r="-1"/><S t="104" d="1"/><S d="3" r="-1"/>`)), Options{}, "1-100 2-102 3-104 4-105 5-108"},
	{"exact large times", mpd("", "", timeline(`media="$Time$"`, `<S t="17000000000000001" d="2" r="1"/>`)),
		Options{}, "17000000000000001 17000000000000003"},
	{"periods", `<MPD mediaPresentationDuration="PT50S"><Period>` + set(numbered+rep("a/", "")) +
		`</Period><Period start="PT20S" duration="PT10S">` + set(numbered+rep("b/", "")) +
		`</Period><Period>` + set(numbered+rep("c/", "")) + `</Period></MPD>`, Options{}, "a/1 a/2 b/1 c/1 c/2 uncut"},
	{"list", mpd("", "", `<SegmentList><Initialization sourceURL="i"/>`+
		`<SegmentURL media="a" index="x"/><SegmentURL media="b"/></SegmentList>`), Options{}, "i x a b"},
	{"ranges", mpd("", "", `<BaseURL>f</BaseURL><SegmentList><Initialization range="0-1"/><SegmentURL mediaRange="2-3"/></SegmentList>`),
		Options{}, "f"},
	{"base", mpd("", "", `<BaseURL>f</BaseURL><SegmentBase><RepresentationIndex sourceURL="x"/></SegmentBase>`), Options{}, "x f"},
	{"DRM", mpd("", "", `<ContentProtection schemeIdUri="urn:mpeg:dash:mp4protection:2011"/>
		<ContentProtection schemeIdUri="urn:uuid:EDEF8BA9-79D6-4ACE-A3C8-27DCD51D21ED"/>`), Options{}, "drm=Widevine"},
	{"live", mpd(updated, "", numbered), Options{Now: now}, "358 359 360 live=2s"},
	{"live, short buffer", mpd(dynamic+`timeShiftBufferDepth="PT4S"`, `start="PT59M"`, `<SegmentTemplate media="$Number$" duration="2"/>`),
		Options{Now: now}, "31 32 live=2s"},
	{"live, not begun", mpd(updated, `start="PT2H"`, numbered), Options{Now: now}, "live=2s"},
	{"live, no clock", mpd(updated, "", numbered), Options{}, "live=2s"},
	{"live, open timeline", mpd(updated, "", timeline(`media="$Time$"`, `<S d="10" r="-1"/>`)), Options{Now: now}, "3570 3580 3590 live=2s"},
	{"live, lagging timeline", mpd(updated, "", timeline(`media="$Time$"`, `<S d="10" r="9"/>`)), Options{Now: now}, "70 80 90 live=2s"},
	{"live list", mpd(updated, "", `<SegmentList duration="15">`+
		`<SegmentURL media="a"/><SegmentURL media="b"/><SegmentURL media="c"/></SegmentList>`),
		Options{Now: now}, "b c live=2s"},
	{"broadcast over", mpd(dynamic+`mediaPresentationDuration="PT40S"`, "", numbered), Options{Now: now}, "1 2 3 4"},
}

func TestDASH(t *testing.T) { check(t, dashExamples) }

// However a timeline abbreviates its segments, it yields the start of each.
func TestTimelineRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		offset := rapid.Uint64Range(0, 1<<60).Draw(t, "offset")
		at, body, open := offset, "", false
		var want []string
		for range rapid.IntRange(1, 6).Draw(t, "runs") {
			d, count := rapid.Uint64Range(1, 9000).Draw(t, "d"), rapid.IntRange(1, 9).Draw(t, "count")
			start, repeat := "", count-1
			if body == "" || open || rapid.Bool().Draw(t, "stated") {
				start = fmt.Sprintf(`t="%d"`, at)
			}
			if open = rapid.Bool().Draw(t, "open"); open {
				repeat = -1
			}
			body += fmt.Sprintf(`<S %s d="%d" r="%d"/>`, start, d, repeat)
			for range count {
				want = append(want, strconv.FormatUint(at, 10))
				at += d
			}
		}
		text := mpd("", fmt.Sprintf(`duration="PT%.3fS"`, float64(at-offset)/1000),
			timeline(fmt.Sprintf(`media="$Time$" timescale="1000" presentationTimeOffset="%d"`, offset), body))
		m, err := Read(strings.NewReader(text), base, Options{})
		if err != nil {
			t.Fatal(err)
		}
		if got := names(m.Files); !slices.Equal(got, want) {
			t.Fatalf("%s\n got %v\nwant %v", text, got, want)
		}
	})
}
