package behaviors

import (
	"maps"
	"regexp"
	"slices"
	"testing"
)

func TestParseLabels(t *testing.T) {
	got := parseLabels("# comment\r\n[step]\r\nnext\r\n[<>]\r\n\r\n[close]\r\nnot now\r\n")
	if want := map[string]string{"step": "next|[<>]", "close": "not now"}; !maps.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTheScriptUsesExactlyTheListsOfTheLabelFile(t *testing.T) {
	script, err := scriptFiles.ReadFile("js/labels.js")
	if err != nil {
		t.Fatal(err)
	}
	var used []string
	for _, match := range regexp.MustCompile(`settings\.labels\.(\w+)`).FindAllStringSubmatch(string(script), -1) {
		used = append(used, match[1])
	}
	used = append(used, "turn") // by MeaningOf
	slices.Sort(used)
	if lists := slices.Sorted(maps.Keys(labelPatterns())); !slices.Equal(lists, used) {
		t.Errorf("labels.txt has %q, but labels.js uses %q", lists, used)
	}
}
