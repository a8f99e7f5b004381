package behaviors

import (
	"cmp"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"
)

//go:embed js
var scriptFiles embed.FS

// baseScripts are those that others need while they load. The rest follow in the order of their names.
var baseScripts = []string{"js/listeners.js", "js/elements.js", "js/changes.js", "js/input.js", "js/labels.js", "js/flashplugin.js"}

// builtIn holds the names that Options.Only takes.
var builtIn = []string{"consent", "scroll", "play", "flash", "explore"}

// Options holds the behaviors' settings. The zero value runs them all.
type Options struct {
	Only    []string      // of consent, scroll, play, flash and explore; or "none"
	Timeout time.Duration // for each behavior on one page; 45 s by default
	Repeats int           // how often one control or one feed is asked for more; 100 by default
	Files   []string      // a curator's own behaviors: rules in YAML, or JavaScript
	Media   MediaLimits   // for the play behavior
}

// A Set is the behaviors that every page gets. It is safe for concurrent use.
type Set struct {
	options Options
	enabled map[string]bool
	scripts []string
	custom  []custom
}

// New checks the options, and returns the behaviors that they choose.
func New(options Options) (*Set, error) {
	options.Timeout = cmp.Or(options.Timeout, DefaultTimeout)
	options.Repeats = cmp.Or(options.Repeats, 100)
	if options.Timeout < 0 || options.Repeats < 0 {
		return nil, errors.New("the behaviors' timeout and repeats must be above zero")
	}
	s := &Set{options: options, enabled: map[string]bool{}}
	if len(options.Only) == 0 {
		options.Only = builtIn
	}
	for _, name := range options.Only {
		name = strings.ToLower(strings.TrimSpace(name))
		switch {
		case slices.Contains(builtIn, name):
			s.enabled[name] = true
		case name != "none":
			return nil, fmt.Errorf("there is no behavior %q: choose among %s, or none", name, strings.Join(builtIn, ", "))
		}
	}
	for _, path := range options.Files {
		read, err := readCustom(path)
		if err != nil {
			return nil, err
		}
		s.custom = append(s.custom, read...)
		s.enabled[customBehavior.name] = true
	}
	if len(s.enabled) == 0 {
		return s, nil
	}
	settings, err := json.Marshal(map[string]any{
		"repeats": options.Repeats, "scroll": s.enabled["scroll"], "flash": s.RunsFlash(), "custom": s.custom, "labels": labelPatterns(),
		"media": options.Media.settings(),
	})
	if err != nil {
		return nil, err
	}
	s.scripts = []string{"const settings = " + string(settings) + ";"}
	others, err := fs.Glob(scriptFiles, "js/*.js")
	if err != nil {
		return nil, err
	}
	others = slices.DeleteFunc(others, func(name string) bool { return slices.Contains(baseScripts, name) })
	for _, name := range slices.Concat(baseScripts, others) {
		script, err := scriptFiles.ReadFile(name)
		if err != nil {
			return nil, err
		}
		s.scripts = append(s.scripts, string(script))
	}
	return s, nil
}

// Scripts returns what a tab must be given, as browser.TabOptions.Scripts, for the behaviors to run in it.
func (s *Set) Scripts() []string { return s.scripts }

// ReaderScripts returns what a tab must be given for Flash movies to play to a person. They try no control.
func ReaderScripts() []string {
	plugin, _ := scriptFiles.ReadFile("js/flashplugin.js") // they are embedded
	start, _ := scriptFiles.ReadFile("js/reader/flash.js")
	return []string{string(plugin), string(start)}
}

// RunsFlash reports whether pages will ask for Ruffle, under /.copal/ruffle/ on their own origin.
func (s *Set) RunsFlash() bool { return s.enabled[flash.name] }

// DefaultTimeout is the time that each behavior has on a page, unless the options give another.
const DefaultTimeout = 45 * time.Second
