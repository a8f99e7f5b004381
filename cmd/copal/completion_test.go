package main

import (
	"os/exec"
	"strings"
	"testing"
)

func TestBashCompletesCommandsFlagsAndChoices(t *testing.T) {
	script := newUser(t).run(exitOK, "completion", "bash").stdout.String()
	for typed, want := range map[string]string{
		"cr": "crawl", "crawl x --no-s": "--no-sitemaps", "crawl --scope p": "page prefix", "check fi": "",
	} {
		complete := `COMP_WORDS=(copal ` + typed + `); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _copal; echo "${COMPREPLY[@]}"`
		got, err := exec.Command("bash", "-c", script+complete).CombinedOutput()
		if err != nil || strings.TrimSpace(string(got)) != want {
			t.Errorf("%s: got %q, %v, want %s", typed, got, err, want)
		}
	}
}
