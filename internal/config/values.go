package config

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/copal-archive/copal/internal/format/seeds"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// A UsageError is a wrong setting, as opposed to a failure in carrying one out.
type UsageError struct{ error }

// UsageErrorf makes one.
func UsageErrorf(format string, args ...any) error { return UsageError{fmt.Errorf(format, args...)} }

func (e UsageError) Unwrap() error { return e.error }

// A Viewport is written as 1280x720.
type Viewport struct{ Width, Height int }

func (v *Viewport) UnmarshalText(text []byte) error {
	const largest = 8192
	_, err := fmt.Sscanf(strings.ToLower(string(text))+"\n", "%dx%d\n", &v.Width, &v.Height)
	if err != nil || min(v.Width, v.Height) < 1 || max(v.Width, v.Height) > largest {
		return fmt.Errorf("%q is no size: write it as 1280x720, each side up to %d", text, largest)
	}
	return nil
}

// Bytes are written as 500MB.
type Bytes int64

func (b *Bytes) UnmarshalText(text []byte) error {
	n, err := humanize.ParseBytes(string(text))
	*b = Bytes(n)
	if err != nil || *b < 0 || strings.Contains(string(text), ",") { // 1,5GB would be read as 15
		return fmt.Errorf("%q is no size: write it as 500MB or 1.5GB", text)
	}
	return nil
}

// A Pattern is a regular expression, to be found anywhere in a URL.
type Pattern struct{ *regexp.Regexp }

func (p *Pattern) UnmarshalText(text []byte) (err error) {
	if len(text) == 0 {
		return fmt.Errorf("an empty pattern would match every URL")
	}
	if strings.ContainsAny(string(text), "“”‘’") || strings.Contains(string(text), ", ") {
		return fmt.Errorf("%.60q would match no URL: use 'straight quotes', and give each pattern by itself", text)
	}
	p.Regexp, err = regexp.Compile(string(text))
	if fault, ok := errors.AsType[*syntax.Error](err); ok {
		return fmt.Errorf("%.60q is no regular expression (%s): for the addresses that look like that, write %.200s",
			text, fault.Code, RegexpOfPlain(string(text)))
	}
	return err
}

func regexps(patterns []Pattern) (compiled []*regexp.Regexp) {
	for _, p := range patterns {
		compiled = append(compiled, p.Regexp)
	}
	return compiled
}

// An Address is a URL as people type it.
type Address struct{ *weburl.URL }

func (a *Address) UnmarshalText(text []byte) (err error) {
	if a.URL, err = seeds.Parse(string(text)); err != nil {
		return fmt.Errorf("%.200q: %w", text, err)
	}
	return nil
}
