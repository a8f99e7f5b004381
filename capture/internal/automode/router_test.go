package automode

import (
	"fmt"
	"testing"
)

// way routes a page with one hook, to which the browser would add these, and returns "B" or "c".
func way(t *testing.T, r *Router, hook string, additions ...string) (route string, disproved bool) {
	choice := r.Choose(t.Context(), "group", hooks{hook: true})
	if choice.Sample != nil {
		_, disproved = choice.Sample.Report(additions, true)
	}
	if choice.Browser {
		return "B", disproved
	}
	return "c", disproved
}

func TestGroupsAreLearnt(t *testing.T) {
	for name, c := range map[string]struct {
		page func(n int) (hook string, additions []string)
		want string
	}{
		"nothing is added": {func(int) (string, []string) { return "p", nil }, "BBcccccc"},
		"all share one":    {func(int) (string, []string) { return "p", []string{"/menu.json"} }, "BBBccccc"},
		"each has its own": {func(n int) (string, []string) { return "p", []string{fmt.Sprint(n)} }, "BBBBBBBB"},
		"a gallery stands out": {func(n int) (string, []string) {
			if n%3 == 0 && n > 0 {
				return "gallery", []string{fmt.Sprint(n)}
			}
			return "p", nil
		}, "BBcBccBc"},
	} {
		r, got := New(), ""
		for n := range len(c.want) {
			hook, additions := c.page(n)
			route, _ := way(t, r, hook, additions...)
			got += route
		}
		if got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestASpotCheckThatDisagreesDisprovesTheGroup(t *testing.T) {
	r := New()
	for range proof + sampleGaps[0] {
		way(t, r, "p")
	}
	_, disproved := way(t, r, "p", "/late.json")
	if next, _ := way(t, r, "p"); !disproved || next != "B" {
		t.Errorf("disproved: %t, and the next page goes %s", disproved, next)
	}
}
