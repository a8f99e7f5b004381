package seeds

import (
	"strings"
	"testing"
)

func FuzzRead(f *testing.F) {
	f.Add("a.example\r\n# note\nhttps://b.example/?q=1,2")
	f.Add("\ufeffsep=;\nTitle\nname;URL\n\"A; \"\"b\"\"\";a.example\n")
	f.Fuzz(func(t *testing.T, text string) {
		for seed, err := range Read(strings.NewReader(text)) {
			if err != nil {
				continue
			}
			if again, err := Parse(seed.URL.String()); err == nil && again.Host != seed.URL.Host {
				t.Errorf("%s is read again as %s", seed.URL, again)
			}
		}
	})
}
