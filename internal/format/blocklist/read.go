package blocklist

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/net/idna"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxSize = 100 << 20
	maxLine = 1 << 20
)

var (
	hostName = regexp.MustCompile(`^[\pL\pN_-]+(\.[\pL\pN_-]+)+\.?$`)
	// cosmetic matches the rules that hide or change parts of a page.
	cosmetic = regexp.MustCompile(`^[^/|@"!\s]*#@?[?$%]*#`)

	errNoRule = errors.New("it is neither a line of a hosts file, such as `0.0.0.0 ads.example`, nor a rule, such as `||ads.example^`; " +
		"begin a comment with `#` or `!`")
)

// Read returns the rules of all the files, or nil if there are none. Its errors name the file and the line.
func Read(paths ...string) (*List, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	l := &List{hosts: map[string]Match{}, block: ruleSet{}, except: ruleSet{}, pageExceptions: ruleSet{}}
	for _, path := range paths {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		if err := errors.Join(l.read(path, file), file.Close()); err != nil {
			return nil, err
		}
	}
	return l, nil
}

func (l *List) read(path string, r io.Reader) error {
	limited := &io.LimitedReader{R: r, N: maxSize}
	lines := bufio.NewScanner(transform.NewReader(limited, unicode.BOMOverride(transform.Nop)))
	lines.Split(scanLines)
	lines.Buffer(nil, maxLine)
	name, number, isAdblock, hasLines := filepath.Base(path), 1, false, false
	for ; lines.Scan(); number++ {
		line := strings.TrimSpace(lines.Text())
		switch {
		case line == "", line[0] == '#':
		case line[0] == '[' && strings.HasSuffix(line, "]"):
			isAdblock = true
		case line[0] == '!':
		case cosmetic.MatchString(line):
			hasLines = true
		default:
			hasLines = true
			if err := l.add(Match{name, line}, isAdblock); err != nil {
				return fmt.Errorf("%s:%d: %.60q: %w", path, number, line, err)
			}
		}
	}
	switch {
	case lines.Err() != nil:
		return fmt.Errorf("%s:%d: %w; give a text file with a rule on each line", path, number, lines.Err())
	case limited.N == 0:
		return fmt.Errorf("%s is larger than %d MiB: give a shorter list", path, maxSize>>20)
	case !hasLines:
		return fmt.Errorf("%s has no rules: put a host or an Adblock Plus rule on each line", path)
	}
	return nil
}

// scanLines also ends a line at a bare CR, or a comment would hide the whole list.
func scanLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end := bytes.IndexAny(data, "\r\n")
	if end >= 0 && end+1 < len(data) && data[end] == '\r' && data[end+1] != '\n' {
		return end + 1, data[:end], nil
	}
	return bufio.ScanLines(data, atEOF)
}

// add takes a name by itself for a domain, as lists of domains mean it, unless the list has said that it is Adblock Plus's.
func (l *List) add(line Match, isAdblock bool) error {
	beforeComment, _, _ := strings.Cut(line.Rule, "#")
	fields := strings.Fields(beforeComment)
	if _, notIP := netip.ParseAddr(fields[0]); notIP == nil && len(fields) > 1 {
		return l.addHosts(fields[1:], line.List)
	}
	if !isAdblock && len(fields) == 1 && hostName.MatchString(fields[0]) {
		l.addRule(Match{line.List, fields[0]}, "||"+asciiHost(fields[0])+"^")
		return nil
	}
	pattern, _, _ := strings.Cut(line.Rule, "$")
	if !isAdblock && (strings.ContainsAny(pattern, " \t\r") || pattern != "" && pattern[0] == '<') {
		return errNoRule
	}
	l.addRule(line, line.Rule)
	return nil
}

func (l *List) addHosts(names []string, list string) error {
	for _, name := range names {
		isOwnMachine := !strings.Contains(name, ".") || strings.HasPrefix(name, "localhost.") || name == "0.0.0.0"
		if isOwnMachine {
			continue
		}
		if !hostName.MatchString(name) {
			return fmt.Errorf("%.60q is no host name; write it with no scheme and no path", name)
		}
		l.hosts[asciiHost(name)] = Match{list, name}
	}
	return nil
}

func asciiHost(name string) string {
	ascii, _ := idna.Punycode.ToASCII(strings.ToLower(strings.TrimSuffix(name, "."))) // a name that it cannot spell matches nothing
	return ascii
}
