package unpack

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"mime"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/copal-archive/copal/internal/net/weburl"
)

const (
	maxName    = 100 // bytes
	maxFolders = 8
)

var (
	unsafeCharacters = regexp.MustCompile(`[^\pL\pM\pN._+,=@()-]+`)
	windowsDevice    = regexp.MustCompile(`(?i)^(con|prn|aux|nul|com\pN|lpt\pN)(\.|$)`)

	usualExtensions = map[string]string{
		"text/html": ".html", "text/plain": ".txt", "text/xml": ".xml", "application/xml": ".xml", "image/jpeg": ".jpg",
		"text/javascript": ".js", "application/javascript": ".js", "video/mp4": ".mp4", "audio/mpeg": ".mp3",
	}
)

// namesOf returns a file's path, and then others for when that is taken. Each is safe on any system, and in a shell's glob.
func namesOf(u *weburl.URL, mediaType string) []string {
	segments := strings.Split(u.Path()[1:], "/")
	folders := []string{safeName(u.Authority())}
	for _, segment := range segments[:min(len(segments)-1, maxFolders)] {
		folders = append(folders, safeName(segment))
	}
	name := safeName(cmp.Or(segments[len(segments)-1], "index"))
	extension := extensionOf(u.Ext(), mediaType)
	if strings.EqualFold(path.Ext(name), extension) {
		name = name[:len(name)-len(extension)]
	}
	sum := sha256.Sum256([]byte(u.String()))
	unique := fmt.Sprintf("%s-%x%s", name, sum[:6], extension)
	names := []string{path.Join(path.Join(folders...), unique), unique}
	if u.Query() != "" {
		return names
	}
	return append([]string{path.Join(path.Join(folders...), name+extension)}, names...)
}

func safeName(segment string) string {
	if plain, err := url.PathUnescape(segment); err == nil {
		segment = plain
	}
	segment = unsafeCharacters.ReplaceAllString(segment, "_")
	segment = strings.Trim(strings.ToValidUTF8(segment[:min(len(segment), maxName)], ""), "._-")
	if windowsDevice.MatchString(segment) {
		return "_" + segment
	}
	return cmp.Or(segment, "_")
}

// extensionOf keeps the URL's own, unless the media type says that it misleads, as .php does.
func extensionOf(own, mediaType string) string {
	known, _ := mime.ExtensionsByType(mediaType) // there are none for a bad type
	if usual := usualExtensions[mediaType]; usual != "" {
		known = append([]string{usual}, known...)
	}
	isPlain := len(own) > 1 && len(own) <= 8 && !unsafeCharacters.MatchString(own)
	saysNothing := len(known) == 0 || mediaType == "application/octet-stream" || mediaType == "text/plain"
	switch {
	case isPlain && (saysNothing || slices.Contains(known, own)):
		return own
	case len(known) > 0:
		return known[0]
	}
	return ".bin"
}
