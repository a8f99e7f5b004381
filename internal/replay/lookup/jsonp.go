package lookup

import (
	"bytes"
	"fmt"
	"io"
	"net/url"
	"regexp"
	"strings"

	"github.com/copal-archive/copal/internal/net/http1"
)

var (
	callbackParameter = regexp.MustCompile(`(?i)[?&](?:callback|cb|jsonp\w*)=([^&]+)`)
	functionName      = regexp.MustCompile(`^[A-Za-z_$][\w$.\[\]]*$`)
)

// renameCallback makes a JSONP response call the function that is asked for now.
func (a *Response) renameCallback(asked string) {
	const largest = 16 << 20
	then, now := callbackOf(a.Entry.URL), callbackOf(asked)
	if then == "" || now == "" {
		return
	}
	body, err := a.Open()
	if err != nil {
		return
	}
	defer body.Close()
	script, err := io.ReadAll(io.LimitReader(http1.Decode(body, a.HTTP.Header), largest))
	if err != nil || len(script) == largest {
		return
	}
	name := `(^|[^\w$])` + regexp.QuoteMeta(then)
	call := regexp.MustCompile(name + `\s*\(`).FindIndex(script)
	if call == nil {
		return
	}
	// The call may stand behind a guard: typeof f === "function" && f(
	opening := regexp.MustCompile(name+`([^\w$])`).ReplaceAll(script[:call[1]], []byte("${1}"+strings.ReplaceAll(now, "$", "$$")+"${2}"))
	script = append(opening, script[call[1]:]...)
	a.HTTP.Header = a.HTTP.Header.Without("Content-Encoding", "Transfer-Encoding").With("Content-Length", fmt.Sprint(len(script)))
	a.Open = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(script)), nil }
}

// callbackOf returns "" for a cb that is only a cache buster.
func callbackOf(rawURL string) string {
	match := callbackParameter.FindStringSubmatch(rawURL)
	if match == nil {
		return ""
	}
	name, _ := url.QueryUnescape(match[1]) // "" if it is none
	return functionName.FindString(name)
}
