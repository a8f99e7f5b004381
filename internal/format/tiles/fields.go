package tiles

import (
	"strconv"
	"strings"

	"github.com/copal-archive/copal/internal/format/xmlscan"
)

// A number is a whole number, which descriptors also write in quotes or with a fraction. Invalid text gives 0.
type number int64

func parseNumber(text string) number {
	f, err := strconv.ParseFloat(strings.Trim(text, `" `), 64)
	if err == nil && f > 0 {
		return number(min(f, maxSide+1))
	}
	return 0
}

func (n *number) UnmarshalJSON(text []byte) error {
	*n = parseNumber(string(text))
	return nil
}

func numberAttr(e *xmlscan.Element, name string) number { return parseNumber(e.Attr(name)) }

// parseXML needs no limits beyond the descriptor's size.
func parseXML(text []byte) (*xmlscan.Element, error) {
	return xmlscan.Parse(text, xmlscan.Limits{Elements: maxDescriptor, ValueBytes: maxDescriptor})
}
