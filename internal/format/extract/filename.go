package extract

import (
	"iter"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/copal-archive/copal/internal/net/weburl"
)

var (
	// What plug-ins load, beyond the images, media and movies that FileKind knows.
	dataExtensions = setOf(".xml .txt .css .json .csv .rss .xspf .srt .dcr .dxr .cct .cst .jar .jnlp .xap .xaml .dae")
	// A program on the server may respond with data or with a page.
	programExtensions = setOf(".php .php3 .asp .aspx .ashx .jsp .cfm .cgi")
	pageExtensions    = setOf(".htm .html .shtml .pdf .doc .ppt .xls .zip")

	// fileVariable matches the names of variables and attributes whose values are to be loaded.
	fileVariable = regexp.MustCompile(`(?i)src|source|file|path|xml|config|playlist|feed|image|img|thumb|photo|movie|video|sound|mp3`)
	// A class or a variable, an address with no scheme, or the end of a name that is put together at run time.
	notFileName = regexp.MustCompile(`(?i)^([-_.][^/]*|(this|flash|fl|mx|com|org|net|haxe)\.[^/]*\.[^/]*|` +
		`(this|flash)\.(xml|txt)|www\..*|.*\.(com|net|org|edu|gov)\.au)$`)
)

// fileNamedBy decides whether an arbitrary value names a file. It returns what to fetch and as what, or no kind.
func fileNamedBy(name, value string) (string, Kind) {
	const longest = 2048
	if len(value) > longest {
		return "", ""
	}
	name = name[:min(len(name), 64)]
	file, query, _ := strings.Cut(value, "?")
	ext := extensionOf(file)
	if scheme, rest, isAbsolute := strings.Cut(file, "://"); isAbsolute {
		if !isAbsoluteURL(scheme, rest) {
			return "", ""
		} else if !strings.Contains(rest, "/") {
			ext = "" // that of a host
		}
	} else if !hasFileExtension(ext) || !isRelativeName(file, ext) {
		return "", ""
	}
	firstWord, _, spaced := strings.Cut(value, " ")
	if spaced && (!hasFileExtension(ext) || !strings.Contains(firstWord, "/") && !fileVariable.MatchString(name)) ||
		notURL.MatchString(strings.ReplaceAll(value, " ", "")) {
		return "", ""
	}
	if file != value && (query == "" || strings.HasSuffix(query, "=") || strings.HasSuffix(query, "&")) {
		// The rest is added at run time. A static file is the same without it.
		if !isLoadable(ext) {
			return "", ""
		}
		value = file
	}
	if isLoadable(ext) || programExtensions[ext] || !pageExtensions[ext] && !strings.HasSuffix(value, "/") && fileVariable.MatchString(name) {
		return value, Plugin
	}
	return value, Link
}

func isLoadable(ext string) bool {
	kind := fileKinds[ext]
	return kind == Image || kind == Media || kind == Plugin || dataExtensions[ext]
}

func hasFileExtension(ext string) bool {
	return isLoadable(ext) || programExtensions[ext] || pageExtensions[ext]
}

func isAbsoluteURL(scheme, rest string) bool {
	scheme = strings.ToLower(scheme)
	host, _, _ := strings.Cut(rest, "/")
	isWhole := host != "" && host != "www" && !strings.HasSuffix(host, ".") && !strings.HasSuffix(host, ":")
	return isWhole && (scheme == "http" || scheme == "https" || contentSchemes[scheme])
}

func isRelativeName(file, ext string) bool {
	file, _, _ = strings.Cut(file, "#")
	return len(path.Base(file)) > len(ext) && !strings.ContainsAny(file, ":;*=@$") && !notFileName.MatchString(file)
}

// listItems splits "a.jpg|b.jpg". Commas occur in URLs too, so they separate only whole file names.
func listItems(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '|' || r == '\n' || r == '\r' }) {
			items := slices.Values([]string{line})
			if first, _, isList := strings.Cut(line, ","); isList && !strings.Contains(first, "?") && hasFileExtension(extensionOf(first)) {
				items = strings.SplitSeq(line, ",")
			}
			for item := range items {
				if !yield(strings.Trim(item, asciiSpace)) {
					return
				}
			}
		}
	}
}

// Namespaces, and the addresses that authoring tools leave in every movie.
var boilerplate = regexp.MustCompile(`(?i)^https?://(` +
	`([\w-]+\.)*(adobe\.com|macromedia\.com|w3\.org|purl\.org|xmlsoap\.org|xspf\.org|example\.com)|` +
	`schemas\.[\w.-]+|search\.yahoo\.com/mrss|www\.itunes\.com/dtds|localhost)([:/?#]|$)`)

// isBoilerplate is false for files of the site that is being archived, even if it is one of those.
func isBoilerplate(value string, base *weburl.URL) bool {
	if !boilerplate.MatchString(value) {
		return false
	}
	u, err := weburl.Parse(value)
	return err != nil || u.Host != base.Host || u.Ext() == ""
}
