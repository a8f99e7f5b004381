package behaviors_test

import (
	"strings"
	"testing"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/behaviors"
)

func TestSimilarControlsThatLoadNothingAreSampled(t *testing.T) {
	t.Parallel()
	v := visitPage(t, "alike", behaviors.Options{}, archive.Complete)
	v.wantImages(t, "odd")
	if clicks := v.count("click", "Item"); clicks < 6 || clicks > 30 || v.count("sample", "Item") != 1 {
		t.Errorf("%d of 500 were clicked, want a sample that is logged", clicks)
	}
}

func TestThePartsOfAListeningContainerAreProbedTogether(t *testing.T) {
	t.Parallel()
	v := visitPage(t, "container", behaviors.Options{}, archive.Complete)
	v.wantImages(t, "figure preloaded")
	if actions := v.count("probe", "") + v.count("click", ""); actions > 6 {
		t.Errorf("132 parts took %d actions", actions)
	}
}

func TestAPageThatRunsDryStillHasEachTabTried(t *testing.T) {
	t.Parallel()
	v := visitPage(t, "posts-alike", behaviors.Options{}, archive.Complete)
	v.wantImages(t, "tab")
	if clicks := v.count("click", "p "); clicks > 15 {
		t.Errorf("%d of the posts' 54 buttons were clicked", clicks)
	}
}

func TestAPageWithNothingToExploreIsLeftAlone(t *testing.T) {
	t.Parallel()
	if v := visitPage(t, "plain", behaviors.Options{}, archive.Complete); len(v.Page.Actions) > 0 {
		t.Error("actions were performed")
	}
}

func TestAPageCutShortNamesTheLimit(t *testing.T) {
	for name, c := range map[string]struct {
		page        string
		options     behaviors.Options
		limit, want string
	}{
		"feed":    {"feed", behaviors.Options{Repeats: 4}, "--repeats", "post:4"},
		"control": {"bottomless", behaviors.Options{Repeats: 4}, "--repeats", "post:4"},
		"time":    {"bottomless", behaviors.Options{Repeats: 1e6, Timeout: 500 * time.Millisecond}, "--behavior-timeout", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			v := visitPage(t, c.page, c.options, archive.Partial)
			v.wantImages(t, c.want)
			if !strings.Contains(v.Page.Reason, c.limit) {
				t.Errorf("the reason %q does not name %s", v.Page.Reason, c.limit)
			}
		})
	}
}

func TestALongListStillHasItsLastLinkForMoreTried(t *testing.T) {
	t.Parallel()
	v := visitPage(t, "long-list", behaviors.Options{}, archive.Complete)
	v.wantImages(t, "rest")
	v.wantLinks(t, "/to/999")
	if clicks := v.count("click", `a "Next"`); clicks != 1 {
		t.Errorf("a plain link was clicked %d times", clicks)
	}
}

func TestWhatIsShownAgainIsNotScrolledAgain(t *testing.T) {
	t.Parallel()
	v := visitPage(t, "drawer", behaviors.Options{}, archive.Complete)
	v.wantImages(t, "end")
	if scrolls := v.count("scroll", "window"); scrolls != 1 || v.count("click", "Gamma") == 0 {
		t.Errorf("the drawer was scrolled through %d times", scrolls)
	}
}
