package config

import (
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"github.com/copal-archive/copal/internal/format/yamlfile"
)

const fileVersion = "1"

// Parse returns the crawl that an untrusted user's job file asks for. It refuses the settings that are the operator's.
func Parse(name string, text []byte) (*Crawl, error) {
	c := new(Crawl)
	parser := kong.Must(c, kong.NoDefaultHelp())
	if _, err := parser.Parse(nil); err != nil {
		return nil, err
	}
	root, err := yamlfile.Parse(name, text)
	if err == nil {
		err = (&reader{crawl: c, flags: parser.Model.Flags}).read(root)
	}
	if err != nil {
		return nil, UsageError{err}
	}
	return c, nil
}

// Load adds the operator's job file to c, which the flags have filled. Those that were given on the command line win.
func (c *Crawl) Load(path string, flags []*kong.Flag, given []*kong.Flag) error {
	root, err := yamlfile.Read(path)
	if err == nil {
		err = (&reader{crawl: c, flags: flags, given: given, dir: filepath.Dir(path)}).read(root)
	}
	if err != nil {
		return UsageError{err}
	}
	return nil
}

type reader struct {
	crawl        *Crawl
	flags, given []*kong.Flag
	dir          string // against which paths are resolved; "" for an untrusted user's file
}

func (r *reader) read(root yamlfile.Node) error {
	keys := []string{"seeds", "metadata", "forms", "version"}
	for _, flag := range r.flags {
		keys = append(keys, flag.Name)
	}
	fields, err := root.Fields(keys...)
	if err != nil {
		return err
	}
	if node, ok := fields["version"]; ok {
		if text, _ := node.Text(); text != fileVersion {
			return node.Errorf("this Copal reads job files of version %s: upgrade it, or put that here", fileVersion)
		}
	}
	for _, flag := range r.flags {
		if node, ok := fields[flag.Name]; ok && !slices.Contains(r.given, flag) {
			if err := r.set(flag, node); err != nil {
				return err
			}
		}
	}
	if err := each(fields, "seeds", r.addSeed); err != nil {
		return err
	}
	if err := each(fields, "forms", r.addForm); err != nil {
		return err
	}
	return each(fields, "metadata", r.addMetadata)
}

// each calls use for every member of a list, if the key is there.
func each(fields map[string]yamlfile.Node, key string, use func(yamlfile.Node) error) error {
	if list, ok := fields[key]; ok {
		for _, member := range list.List() {
			if err := use(member); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *reader) set(flag *kong.Flag, node yamlfile.Node) error {
	if flag.Tag.Has("operator") && r.dir == "" {
		return node.Errorf("%s is for whoever runs the server to set: take it out", flag.Name)
	}
	values := []yamlfile.Node{node}
	if flag.IsSlice() {
		values = node.List()
	}
	for _, value := range values {
		text, err := value.Text()
		if err != nil {
			return err
		}
		switch {
		case flag.Enum != "":
			text = strings.ToLower(text)
			if !flag.EnumMap()[text] {
				return value.Errorf("%s must be one of %s, not %.60q", flag.Name, strings.Join(flag.EnumSlice(), ", "), text)
			}
		case flag.IsBool():
			text = strings.NewReplacer("on", "true", "off", "false").Replace(strings.ToLower(text))
		case isCount(flag):
			n, err := strconv.ParseUint(text, 10, 31) // or 010 would be eight
			if err != nil {
				return value.Errorf("write %s in digits alone, as 0 or 1000", flag.Name)
			}
			text = strconv.FormatUint(n, 10)
		case flag.Target.Type() == reflect.TypeFor[time.Duration]():
			if span, err := time.ParseDuration(text); err != nil || span < 0 {
				return value.Errorf("write %s in ms, s, m or h, as 500ms, 1h30m or 48h", flag.Name)
			}
		case flag.Tag.Get("operator") == "path":
			text = r.path(text)
		}
		if err := flag.Parse(kong.ScanAsType(kong.FlagValueToken, text), flag.Target); err != nil {
			return value.Errorf("%s", strings.TrimPrefix(err.Error(), "--"))
		}
	}
	return nil
}

func isCount(flag *kong.Flag) bool {
	return flag.Target.Type() == reflect.TypeFor[int]() || flag.Target.Type() == reflect.TypeFor[*int]()
}

func (r *reader) path(text string) string {
	if strings.HasPrefix(text+"/", "~/") {
		return kong.ExpandPath(text + "/")
	}
	if text == "-" || filepath.IsAbs(text) || strings.Contains(text, "://") {
		return text
	}
	return filepath.Join(r.dir, text)
}
