package recorder

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/net/httpclient"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// Credentials say what is secret, and to whom it may go.
type Credentials struct {
	Covers        func(*weburl.URL) bool   // the sites on which Copal is logged in
	Authorization func(*weburl.URL) string // that field's value, if Copal has one
	Unmasked      bool                     // keep cookies and tokens as they were sent; passwords are masked anyway
	Insecure      bool                     // send them over a connection whose certificate is broken
}

// A mask keeps each message's length, so that its framing holds.
const mask = '*'

var (
	secretField = regexp.MustCompile(`(?im)^(cookie|set-cookie|authorization)[ \t]*:[ \t]*([^\r\n]*(?:\r?\n[ \t][^\r\n]*)*)`)
	cookiePair  = regexp.MustCompile(`(?:^|;)(?:[^=;]*=)?([^;]*)`)
	credential  = regexp.MustCompile(`^(?:[A-Za-z]+ +)?(?s:(.*))`)
)

// maskFields masks in place the values in a message's head that are credentials, and returns the fields' names.
func maskFields(head []byte, all bool) (names []string) {
	for _, field := range secretField.FindAllSubmatch(head, -1) {
		name, value := http.CanonicalHeaderKey(string(field[1])), field[2]
		var secrets [][][]byte
		switch {
		case name == "Authorization" && (all || bytes.HasPrefix(bytes.ToLower(value), []byte("basic "))):
			secrets = credential.FindAllSubmatch(value, 1)
		case all && name == "Cookie":
			secrets = cookiePair.FindAllSubmatch(value, -1)
		case all && name == "Set-Cookie": // the rest are its attributes
			secrets = cookiePair.FindAllSubmatch(value, 1)
		}
		for _, secret := range secrets {
			names = append(names, name)
			fill(secret[1])
		}
	}
	return names
}

func fill(secret []byte) {
	for i := range secret {
		secret[i] = mask
	}
}

// Passwords are those that a person has typed during a recording. It is safe for concurrent use.
type Passwords struct {
	mu        sync.Mutex
	spellings []string
}

// Add has a password masked from now on, in each spelling that a form or a script gives it.
func (p *Passwords) Add(password string) {
	const shortest, most = 4, 1000 // a shorter one would match all over
	var quoted bytes.Buffer
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(password) // a string always can be
	inForm := strings.NewReplacer("%2A", "*", "~", "%7E").Replace(url.QueryEscape(password))
	asComponent := strings.NewReplacer("+", "%20", "%21", "!", "%27", "'", "%28", "(", "%29", ")", "%2A", "*")
	inComponent := asComponent.Replace(url.QueryEscape(password))
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(password) >= shortest && len(p.spellings) < most && !slices.Contains(p.spellings, password) {
		p.spellings = append(p.spellings, inForm, inComponent, quoted.String()[1:quoted.Len()-2], password)
	}
}

// Mask masks the passwords in text, in place, and reports whether there were any.
func (p *Passwords) Mask(text []byte) (found bool) {
	if p == nil {
		return false
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, spelling := range p.spellings {
		for rest := text; ; found = true {
			at := bytes.Index(rest, []byte(spelling))
			if at < 0 {
				break
			}
			fill(rest[at : at+len(spelling)])
			rest = rest[at+len(spelling):]
		}
	}
	return found
}

// isLoggedIn reports whether the cookies and tokens of u's site are credentials.
func (rec *Recording) isLoggedIn(u *weburl.URL) bool {
	extra := rec.options.ClientHeaders.Extra
	return rec.options.Credentials.Covers(u) || u.Origin() == rec.page.Trusted && extra.Get("Cookie")+extra.Get("Authorization") != ""
}

// addCredentials gives a request the profile's Authorization, and keeps any credential from an impostor.
func (rec *Recording) addCredentials(r *httpclient.Request) {
	if field := rec.options.Credentials.Authorization(r.URL); field != "" && r.Header.Get("Authorization") == "" {
		r.Header = r.Header.With("Authorization", field)
	}
	r.Secret = !rec.options.Credentials.Insecure && rec.isLoggedIn(r.URL) && r.Header.Get("Cookie")+r.Header.Get("Authorization") != ""
}

// maskSecrets changes record, whose request is at hand and whose response starts with head.
func (x *Exchange) maskSecrets(record *archive.Exchange, request []byte, requestHead int, head []byte) {
	rec := x.recording
	if rec.page.Passwords == nil && !rec.isLoggedIn(x.Request.URL) {
		return
	}
	head, target := bytes.Clone(head), []byte(record.URL)
	all := !rec.options.Credentials.Unmasked
	masked := append(maskFields(request[:requestHead], all), maskFields(head, all)...)
	for _, text := range [][]byte{request, head, target} {
		if rec.page.Passwords.Mask(text) {
			masked = append(masked, "password")
		}
	}
	slices.Sort(masked)
	record.URL, record.Masked = string(target), slices.Compact(masked)
	record.Response = io.NewSectionReader(overlay{head, record.Response}, 0, record.Response.Size())
}

// An overlay is a message with another head of the same length.
type overlay struct {
	head    []byte
	message io.ReaderAt
}

func (o overlay) ReadAt(p []byte, offset int64) (int, error) {
	n, err := o.message.ReadAt(p, offset)
	if offset < int64(len(o.head)) {
		copy(p[:n], o.head[offset:])
	}
	return n, err
}
