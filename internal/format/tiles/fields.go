package tiles

import (
	"bytes"
	"encoding/xml"
	"io"
	"strconv"
	"strings"
)

// A number is a whole number, which descriptors also write in quotes or with a fraction. Nonsense is 0.
type number int64

func (n *number) UnmarshalText(text []byte) error {
	*n = 0
	if f, err := strconv.ParseFloat(strings.Trim(string(text), `" `), 64); err == nil && f > 0 {
		*n = number(min(f, maxSide+1))
	}
	return nil
}

func (n *number) UnmarshalJSON(text []byte) error { return n.UnmarshalText(text) }

func unmarshalXML(text []byte, into any) error {
	d := xml.NewDecoder(bytes.NewReader(text))
	d.Strict = false
	// What matters in a descriptor is ASCII, whatever it declares.
	d.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	return d.Decode(into)
}
