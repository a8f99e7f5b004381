// Package version tells which build of Copal this is.
package version

import (
	"runtime/debug"
	"strings"
)

const module = "github.com/copal-archive/copal"

// String returns the module's version, or "dev" if the build recorded none.
func String() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return "dev"
	}
	for _, m := range append(info.Deps, &info.Main) {
		if v, versioned := strings.CutPrefix(m.Version, "v"); m.Path == module && versioned {
			return v
		}
	}
	return "dev"
}
