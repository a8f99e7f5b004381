package weburl

import (
	"math"
	"net/netip"
	"strconv"
	"strings"
)

// resolveSimple handles the references that need no rewriting, as most do, many
// times faster than the standard's state machine. It returns nil for the rest.
func resolveSimple(base *URL, ref string) *URL {
	if base != nil && strings.HasPrefix(ref, ".") {
		return resolveDots(base, ref)
	}
	if !isSimple(ref) {
		return nil
	}
	ref, fragment, _ := strings.Cut(ref, "#")
	var u URL
	scheme, rest, hasHost := strings.Cut(ref, "://")
	switch {
	case hasHost && (scheme == "http" || scheme == "https"):
		host, target := rest, "/"
		if slash := strings.IndexByte(rest, '/'); slash >= 0 {
			host, target = rest[:slash], rest[slash:]
		}
		host, digits, hasPort := strings.Cut(host, ":")
		port := uint64(defaultPort(scheme))
		if hasPort {
			port, _ = strconv.ParseUint(digits, 10, 16) // 0 if it is none
		}
		if !isSimpleHost(host) || port == 0 || port == math.MaxUint16 || len(digits) > 5 {
			return nil
		}
		u = URL{Scheme: scheme, Host: host, Port: int(port), Target: target}
	case base == nil || strings.HasPrefix(ref, "//") || mayHaveScheme(ref):
		return nil
	default:
		u = *base
		u.Target = mergeTarget(base, ref)
	}
	u.Fragment = fragment
	return &u
}

// resolveDots is resolveSimple for a reference that begins with "./" or "../", as those of generated sites do.
func resolveDots(base *URL, ref string) *URL {
	path := base.Path()
	directory := path[:strings.LastIndexByte(path, '/')] // without its slash
	ref = strings.TrimPrefix(ref, "./")
	for strings.HasPrefix(ref, "../") {
		ref = ref[len("../"):]
		directory = directory[:max(0, strings.LastIndexByte(directory, '/'))]
	}
	if !isSimple(ref) {
		return nil
	}
	u := *base
	ref, u.Fragment, _ = strings.Cut(ref, "#")
	u.Target = directory + "/" + ref
	return &u
}

func mergeTarget(base *URL, ref string) string {
	switch {
	case ref == "":
		return base.Target
	case ref[0] == '/':
		return ref
	case ref[0] == '?':
		return base.Path() + ref
	default:
		path := base.Path()
		return path[:strings.LastIndexByte(path, '/')+1] + ref
	}
}

func mayHaveScheme(ref string) bool {
	i := strings.IndexAny(ref, ":/?")
	return i >= 0 && ref[i] == ':'
}

// isSimple reports whether ref has nothing to escape and nothing like a dot segment.
func isSimple(ref string) bool {
	startsSegment := true
	for i := range len(ref) {
		c := ref[i]
		if !simpleBytes[c] {
			return false
		}
		if startsSegment && (c == '.' || strings.HasPrefix(ref[i:], "%2")) {
			return false
		}
		startsSegment = c == '/'
	}
	return true
}

var simpleBytes = func() (plain [256]bool) {
	for c := '!'; c <= '~'; c++ {
		plain[c] = !strings.ContainsRune("\"'<>\\^`{|}", c)
	}
	return plain
}()

// isSimpleHost reports whether host is a lower-case ASCII name that cannot be an IPv4 address, or is one in its usual form.
func isSimpleHost(host string) bool {
	for i := range len(host) {
		if c := host[i]; !isLetter(c) && (c < '0' || c > '9') && c != '-' && c != '.' {
			return false
		}
	}
	lastLabel := host[strings.LastIndexByte(host, '.')+1:]
	if lastLabel != "" && isLetter(lastLabel[0]) {
		return len(host) < maxAuthority
	}
	_, err := netip.ParseAddr(host)
	return err == nil
}

func isLetter(c byte) bool { return 'a' <= c && c <= 'z' }
