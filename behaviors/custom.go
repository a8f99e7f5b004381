package behaviors

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/copal-archive/copal/browser"
)

var customBehavior = behavior{name: "custom", function: "nextCustom"}

// A custom is one behavior of a curator's own: see Custom in custom.js.
type custom struct {
	Place  string `json:"place"`
	URL    string `json:"url"`
	Steps  []step `json:"steps"`
	File   string `json:"file"`
	Source string `json:"source"`
}

var urlComment = regexp.MustCompile(`(?m)^\s*//\s*@url\s+(\S+)`)

func readCustom(path string) ([]custom, error) {
	if ext := strings.ToLower(filepath.Ext(path)); ext != ".js" && ext != ".mjs" {
		return readRules(path)
	}
	saved, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	text, _, err := transform.String(unicode.BOMOverride(unicode.UTF8.NewDecoder()), string(saved))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	// On the first line, so that the lines keep their numbers.
	script := custom{Place: path + ":1", File: path, Source: "(async (page) => {" + text + "\n})"}
	if at := urlComment.FindStringSubmatchIndex(text); at != nil {
		script.URL = text[at[2]:at[3]]
		script.Place = fmt.Sprintf("%s:%d", path, 1+strings.Count(text[:at[2]], "\n"))
	}
	return []custom{script}, nil
}

// Check has Chrome read the scripts, selectors and patterns of the curator's own behaviors, and returns the first mistake.
func (s *Set) Check(ctx context.Context, pool *browser.Pool) error {
	if len(s.custom) == 0 {
		return nil
	}
	tab, err := pool.Open(ctx, browser.TabOptions{Proxy: "nowhere.invalid:1", Scripts: s.scripts})
	if err != nil {
		return err
	}
	defer tab.Close()
	frame, err := tab.Blank(ctx)
	if err != nil {
		return err
	}
	for _, c := range s.custom {
		line, problem, err := frame.Compile(ctx, c.Source)
		if err != nil {
			return err
		}
		if problem != "" {
			return fmt.Errorf("%s:%d: %s", c.File, line, problem)
		}
	}
	var mistake string
	if err := frame.Call(ctx, &mistake, "checkCustom"); err != nil || mistake == "" {
		return err
	}
	return errors.New(mistake)
}
