package warc

import (
	"bufio"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/copal-archive/copal/internal/net/http1"
)

// maxHeader leaves room for the longest URL that Chrome sends, 2 MiB, and for that of a revisit's original.
const maxHeader = 8 << 20

func readWARCHeader(r *bufio.Reader) (*Record, error) {
	if ahead, _ := r.Peek(len(warcMagic)); !strings.HasPrefix(warcMagic, string(ahead)) {
		return nil, fmt.Errorf("no WARC or ARC record starts here, but %q", ahead)
	}
	var h http1.Header
	var version string
	for budget := maxHeader; ; {
		line, err := readLine(r, &budget)
		if err != nil {
			return nil, err
		}
		if line == "" {
			return newRecord(version, h)
		}
		if version == "" {
			version = line
		}
		name, value, isField := strings.Cut(line, ":")
		if len(h) > 0 && (line[0] == ' ' || line[0] == '\t') {
			h[len(h)-1].Value += " " + strings.TrimSpace(line)
		} else if isField {
			h = append(h, http1.Field{Name: name, Value: strings.Trim(value, " \t")})
		}
	}
}

// arcLine matches version 1 and 2 of ARC's header. URLs and types with spaces occur.
var arcLine = regexp.MustCompile(`^([A-Za-z][\w+.-]*:.*?) (\S+) (\d{14}) (\S*).* (\d+)\r?$`)

func readARCHeader(r *bufio.Reader) (*Record, error) {
	budget := maxHeader
	line, err := readLine(r, &budget)
	if err != nil {
		return nil, err
	}
	m := arcLine.FindStringSubmatch(line)
	if m == nil {
		return nil, fmt.Errorf("no ARC record starts here, but %.40q", line)
	}
	url, address, date, contentType, length := m[1], m[2], m[3], m[4], m[5]
	if t, err := time.Parse("20060102150405", date); err == nil {
		date = t.Format(time.RFC3339)
	}
	recordType := "resource"
	if strings.HasPrefix(url, arcMagic) {
		recordType = "warcinfo"
	} else if strings.HasPrefix(url, "http") {
		recordType, contentType = "response", "application/http; msgtype=response"
	}
	return newRecord("", http1.Header{
		{Name: "WARC-Type", Value: recordType},
		{Name: "WARC-Target-URI", Value: url},
		{Name: "WARC-Date", Value: date},
		{Name: "WARC-IP-Address", Value: address},
		{Name: "Content-Type", Value: contentType},
		{Name: "Content-Length", Value: length},
	})
}

func newRecord(version string, h http1.Header) (*Record, error) {
	size, err := strconv.ParseUint(h.Get("Content-Length"), 10, 63)
	if err != nil {
		return nil, fmt.Errorf("the record's Content-Length is %.40q, which is no length", h.Get("Content-Length"))
	}
	return &Record{Version: version, Header: h, Size: int64(size)}, nil
}

func readLine(r *bufio.Reader, budget *int) (string, error) {
	var line []byte
	for {
		part, err := r.ReadSlice('\n')
		*budget -= len(part)
		if *budget < 0 {
			return "", errors.New("the record's header is over 8 MiB")
		}
		line = append(line, part...)
		if !errors.Is(err, bufio.ErrBufferFull) {
			return strings.TrimRight(string(line), "\r\n"), err
		}
	}
}
