//go:build linux

package main

import (
	"regexp"
	"testing"
)

func TestOnlyTheSitesOriginIsLeftUnblocked(t *testing.T) {
	blocked := regexp.MustCompile(notStartingWith("http://127.0.0.1:80/"))
	for url, want := range map[string]bool{
		"http://127.0.0.1:80/": false, "http://127.0.0.1:80/a?http://b.test/": false,
		"http://127.0.0.1:8080/": true, "https://127.0.0.1:80/": true, "http://127a0.0.1:80/": true, "http://b.test/": true,
	} {
		if blocked.MatchString(url) != want {
			t.Errorf("%s: blocked should be %v", url, want)
		}
	}
}
