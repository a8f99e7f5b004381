package behaviors_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/behaviors"
)

func TestWhatAReaderCouldCauseIsCaptured(t *testing.T) {
	for page, c := range map[string]struct{ want, unwanted string }{
		"scrolling": {want: "side:4 down:4"},
		"listeners": {want: "direct delegated item:2 kept wrapped closed framed"},
		"inputs":    {want: "menu tip twice option:3 stop:3 focus key:3 swipe:3"},
		"views":     {want: "aitem:3 bitem:3 citem:3 aslide:3 bslide:3 cslide:3 adetails bdetails cdetails"},
		"routes":    {want: "item:3 spec:3"},
		"layers":    {want: "photo:4 about colour:3"},
		"pages":     {want: "page:7"},
		"restless":  {want: "calm"},
		"map":       {want: "zoom:2", unwanted: "zoom3 east"},
		"consent":   {want: "accepted", unwanted: "declined"},
		"throwing":  {want: "after"},
		"late":      {want: "second"},
		"tiny":      {want: "dot:5 inner:5"},
		"lightbox":  {want: "small large"},
		"router":    {want: "routercopy routerx alpha beta", unwanted: "routerxx alphax alphacopy betacopy"},
	} {
		t.Run(page, func(t *testing.T) {
			t.Parallel()
			v := visitPage(t, page, behaviors.Options{}, archive.Complete)
			v.wantImages(t, c.want)
			v.wantNoImages(t, c.unwanted)
		})
	}
}

func TestEachRowOfAVirtualListIsSeenAndUsed(t *testing.T) {
	t.Parallel()
	v := visitPage(t, "virtual", behaviors.Options{}, archive.Complete)
	v.wantImages(t, "row:24")
	v.wantLinks(t, "/story/1", "/story/12", "/story/24")
}

func TestWhereAControlLeadsBecomesALink(t *testing.T) {
	t.Parallel()
	v := visitPage(t, "links", behaviors.Options{}, archive.Complete, "/to/opened")
	v.wantLinks(t, "/to/transient", "/to/assigned", "/to/opened")
	v.wantImages(t, "afterwards")
	if v.site.Hits("/to/assigned") > 0 {
		t.Error("the page was left")
	}
}

func TestAPopupOnTheSameSiteIsPartOfThePage(t *testing.T) {
	t.Parallel()
	v := visitPage(t, "splash", behaviors.Options{}, archive.Complete)
	v.wantImages(t, "photos afterwards")
	v.wantLinks(t, "/inner.html", "/to/away")
}

func TestEachUseOfANamedWindowGivesItsLink(t *testing.T) {
	t.Parallel()
	v := visitPage(t, "cards", behaviors.Options{}, archive.Complete)
	for n := range 25 {
		v.wantLinks(t, fmt.Sprint("/plain.html?card=", n+1))
	}
}

func TestOnlyTheChosenBehaviorsRun(t *testing.T) {
	for only, c := range map[string]struct{ want, unwanted string }{
		"none":         {unwanted: "consent scroll play explore"},
		"consent,play": {"consent play", "scroll explore"},
		"scroll":       {"scroll", "consent play explore"},
		"explore":      {"explore", "scroll play"},
	} {
		t.Run(only, func(t *testing.T) {
			t.Parallel()
			v := visitPage(t, "each", behaviors.Options{Only: strings.Split(only, ",")}, archive.Complete)
			v.wantImages(t, c.want)
			v.wantNoImages(t, c.unwanted)
		})
	}
}

func TestAnUnknownBehaviorIsRefused(t *testing.T) {
	if _, err := behaviors.New(behaviors.Options{Only: []string{"dance"}}); err == nil || !strings.Contains(err.Error(), `"dance"`) {
		t.Errorf("got %v, want an error that names it", err)
	}
}
