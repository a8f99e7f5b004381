package behaviors_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/behaviors"
)

func TestNothingThatChangesTheSiteIsSent(t *testing.T) {
	t.Parallel()
	v := visitPage(t, "harm", behaviors.Options{}, archive.Complete)
	for _, r := range v.site.Requests() {
		if strings.HasPrefix(r.Path, "/harm/") {
			t.Errorf("the site got %s %s", r.Method, r.Path)
		}
	}
	v.wantImages(t, "card")
	for _, target := range []string{"Log out", "Add to cart", "Löschen", "削除", "🗑", "Delete", "Remove", "/harm/form"} {
		if v.count("refuse", target) == 0 {
			t.Errorf("no refusal of %s is logged", target)
		}
	}
	for _, name := range []string{"post", "item", "logout", "graphql", "beacon", "late"} {
		isHeld := func(p archive.Problem) bool {
			return p.URL == v.site.URL("/harm/"+name) && strings.Contains(p.Reason, "held back")
		}
		if !slices.ContainsFunc(v.Page.Problems, isHeld) {
			t.Errorf("%s is not listed as held back in %+v", name, v.Page.Problems)
		}
	}
}

func TestAPostThatReadsIsSent(t *testing.T) {
	t.Parallel()
	v := visitPage(t, "posts", behaviors.Options{}, archive.Complete, "/graphql", "/paged", "/opaque")
	v.wantImages(t, "graphql paged opaque")
}
