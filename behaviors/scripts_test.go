package behaviors

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"
)

// The scripts share one closure, in which a later function silently replaces an earlier one of the same name.
func TestNoTwoScriptsDeclareTheSameFunction(t *testing.T) {
	paths, err := filepath.Glob("../*/js/*.js")
	if err != nil || len(paths) == 0 {
		t.Fatalf("found no scripts: %v", err)
	}
	declaration := regexp.MustCompile(`(?m)^(?:async )?function\*? (\w+)`)
	declaredIn := map[string]string{}
	for _, path := range paths {
		source, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range declaration.FindAllStringSubmatch(string(source), -1) {
			if other, taken := declaredIn[match[1]]; taken {
				t.Errorf("%s is declared in %s and in %s", match[1], other, path)
			}
			declaredIn[match[1]] = path
		}
	}
}
